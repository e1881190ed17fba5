package packs

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/tools"
)

const maxMeetingURL = 2048

// meetingPath matches a meeting's or a webinar's number, or a personal room.
var meetingPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/(?:(?:[jsw]|wc/join)/\d{9,11}|wc/\d{9,11}/(?:join|start)|my/[A-Za-z][\w.-]{0,60})/?$`)
})

type joinParams struct {
	URL string `json:"url" desc:"The whole link"`
}

func addZoom(box *tools.Box) *Pack {
	var launcher presence
	p := &Pack{
		ID: "meetings", Title: "Meetings", About: "Join Zoom meetings in the browser", Family: "zoom", Hint: "opening a link needs Omarchy",
		on:      func(c config.Packs) bool { return c.Meetings },
		present: func(config.Packs) error { return launcher.find(box.Runner.Find, "omarchy-launch-browser") },
		probe:   func(context.Context) (string, error) { return "opens zoom.us links", nil },
	}
	tools.Add(box, p.tool("join", tools.OpenWorld, "Join a Zoom meeting by its link."), func(ctx context.Context, c *gate.Caller, p joinParams) (*tools.Step, error) {
		link, err := meeting(p.URL)
		if err != nil {
			return nil, err
		}
		// As any address, it asks unless the user gave it.
		step, err := box.Borrow(ctx, c, "omarchy_launch", map[string]any{"what": "browser", "target": link.String()})
		if err == nil {
			step.Summary = "Join the Zoom meeting " + link.Host + link.Path
		}
		return step, err
	})
	return p
}

// meeting accepts only the link to a meeting at Zoom itself.
func meeting(given string) (*url.URL, error) {
	if len(given) > maxMeetingURL {
		return nil, fmt.Errorf("the link is longer than %d characters", maxMeetingURL)
	}
	u, err := tools.Site(given)
	if err != nil {
		return nil, err
	}
	if u.Scheme != "https" || !strings.HasSuffix("."+u.Host, ".zoom.us") || !meetingPath().MatchString(u.EscapedPath()) {
		return nil, fmt.Errorf("%.100q is not a link to a Zoom meeting, such as https://zoom.us/j/1234567890", given)
	}
	return u, nil
}
