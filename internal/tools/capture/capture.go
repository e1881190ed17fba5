// Package capture holds the tools that read the screen and the clipboard, and the
// hands that act on what a screenshot showed.
package capture

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"strings"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
)

type camera struct {
	box    *tools.Box
	hypr   *hypr.Client
	screen *screen.Screen
	apps   *apps.Catalog
	frames frames
}

// Register adds the tools to a box.
func Register(box *tools.Box, compositor *hypr.Client, catalog *apps.Catalog, display *screen.Screen, desk *windows.Desk) *Hands {
	c := &camera{box: box, hypr: compositor, screen: display, apps: catalog}
	tools.Add(box, tools.Tool{
		Name: "omarchy_screenshot",
		Description: "See the focused monitor, a visible window or a region as an image. Password managers are blacked out. " +
			"A point's screen coordinates are origin + pixel / scale.",
		Family: tools.Screen,
		Hints:  tools.ReadOnly,
	}, c.planScreenshot)
	tools.Add(box, tools.Tool{
		Name:        "omarchy_screen_text",
		Description: "Read the text on the focused monitor, in a visible window or in a region, by OCR.",
		Family:      tools.Screen,
		Hints:       tools.ReadOnly,
	}, c.planText)
	tools.Add(box, tools.Tool{
		Name:        "omarchy_clipboard_read",
		Description: "Read the text on the clipboard.",
		Family:      tools.Screen,
		Hints:       tools.ReadOnly | tools.Idempotent,
	}, c.planPaste)
	tools.Add(box, tools.Tool{
		Name:        "omarchy_clipboard_write",
		Description: "Put text on the clipboard.",
		Family:      tools.Screen,
		Hints:       tools.Destructive | tools.Idempotent,
	}, c.planCopy)
	undo.Handle(box.Journal, undoCopy, c.revertCopy)
	return c.addHands(desk)
}

type screenshotParams struct {
	subjectParams
	MaxWidth int `json:"max_width,omitempty" default:"1568" desc:"Bounds the longer side; 64 to 3840"`
}

func (c *camera) planScreenshot(ctx context.Context, caller *gate.Caller, p screenshotParams) (*tools.Step, error) {
	s, err := c.resolve(ctx, p.subjectParams)
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context) (*tools.Result, error) {
		return c.screenshot(ctx, caller, s, min(max(p.MaxWidth, 64), 3840))
	}
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Look at " + s.words, Target: s.words}, Run: run}, nil
}

func (c *camera) screenshot(ctx context.Context, caller *gate.Caller, what subject, side int) (*tools.Result, error) {
	s, err := c.shoot(ctx, what)
	if err != nil {
		return nil, err
	}
	// The height is bounded too, or a provider would shrink a tall picture and spoil the scale.
	picture, reply := s.picture.Fit(side), s.reply
	area := picture.Area
	reply["width"], reply["height"] = picture.Width, picture.Height
	reply["origin"], reply["size"] = [2]int{area.Min.X, area.Min.Y}, [2]int{area.Dx(), area.Dy()}
	reply["scale"] = math.Round(picture.Scale()*1e6) / 1e6
	if !caller.Outside {
		reply["frame"] = c.frames.add(&frame{caller: caller.Name, subject: what, scene: s.scene, area: area, size: image.Pt(picture.Width, picture.Height), side: side})
	}
	return &tools.Result{Data: reply, PNG: picture.PNG(), Outside: true}, nil
}

type textParams struct {
	subjectParams
	Lang string `json:"lang,omitempty" desc:"Tesseract languages, such as eng+deu"`
}

func (c *camera) planText(ctx context.Context, _ *gate.Caller, p textParams) (*tools.Step, error) {
	languages := cmp.Or(p.Lang, c.box.Runner.Getenv("OMARCHY_OCR_LANGS"), "eng")
	if err := screen.CheckLanguages(languages); err != nil {
		return nil, err
	}
	s, err := c.resolve(ctx, p.subjectParams)
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context) (*tools.Result, error) {
		taken, err := c.shoot(ctx, s)
		if err != nil {
			return nil, err
		}
		read, err := c.screen.Read(ctx, taken.picture, languages)
		if err != nil {
			return nil, fmt.Errorf("cannot read the screen in %s: %w", languages, err)
		}
		taken.reply["text"], taken.reply["truncated"] = c.bound(read)
		return &tools.Result{Data: taken.reply, Outside: true}, nil
	}
	return &tools.Step{Action: gate.Action{Effect: gate.Read, Summary: "Read the text of " + s.words, Target: s.words}, Run: run}, nil
}

// bound cuts text to the size that the config allows for output.
func (c *camera) bound(s string) (kept string, cut bool) {
	limit := c.box.Config.Current().Server.MaxOutputB
	return strings.ToValidUTF8(s[:min(len(s), limit)], ""), len(s) > limit
}
