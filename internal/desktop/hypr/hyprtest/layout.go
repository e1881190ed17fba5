package hyprtest

import (
	"fmt"

	"otomo/internal/desktop/hypr"
)

// A split is as much of the dwindle layout as is played here: the latest pair
// that was put side by side on request.
type split struct {
	preselected bool
	left, right string
}

func (s *State) layout(message string) (refusal string) {
	var ratio float64
	_, err := fmt.Sscanf(message, "splitratio %f exact", &ratio)
	left, right := s.Window(s.split.left), s.Window(s.split.right)
	switch {
	case s.Scrolling || err != nil && message != "preselect r":
		return "error: no such layoutmsg"
	case err != nil:
		s.split.preselected = true
	case left == nil || right == nil || s.Focus != left.Address && s.Focus != right.Address:
		return "warning: cannot alter split ratio on no / single node"
	default:
		divide(left, right, left.Size[0]+right.Size[0], ratio)
	}
	return ""
}

func (s *State) tileBeside(w *hypr.Window) {
	if left := s.Window(s.Focus); s.split.preselected && left != nil && left != w && !left.Floating && left.Workspace.Is(w.Workspace) {
		s.split = split{left: left.Address, right: w.Address}
		divide(left, w, left.Size[0], 1)
	}
}

func divide(left, right *hypr.Window, width int, ratio float64) {
	left.Size[0] = int(float64(width)*ratio/2 + 0.5)
	right.At, right.Size = [2]int{left.At[0] + left.Size[0], left.At[1]}, [2]int{width - left.Size[0], left.Size[1]}
}
