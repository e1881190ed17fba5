package hypr

import "fmt"

// Only the dwindle layout takes these. Others refuse them.

// SplitRight makes the next window to be tiled go to the right of the focused one.
func SplitRight() Command { return layout("preselect r") }

// Share sets the part, from 0 to 1, that the left window has of the focused window's split.
func Share(left float64) Command { return layout(fmt.Sprintf("splitratio %.3f exact", 2*left)) }

func layout(message string) Command { return Command{lua: "hl.dsp.layout(" + quote(message) + ")"} }
