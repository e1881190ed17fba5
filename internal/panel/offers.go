package panel

import (
	"slices"
	"strings"

	"otomo/internal/api"
)

const (
	maxOffers = 6
	// maxOfKind is how many one kind gets while others have matches too.
	maxOfKind = 3
)

// Offers picks the suggestions that fit under the composer.
func Offers(suggestions []api.Suggestion) []api.Offer {
	mixed := slices.ContainsFunc(suggestions, func(s api.Suggestion) bool { return s.Kind != suggestions[0].Kind })
	offers, ofKind := []api.Offer{}, map[string]int{}
	for _, s := range suggestions {
		if ofKind[s.Kind]++; len(offers) == maxOffers || mixed && ofKind[s.Kind] > maxOfKind {
			continue
		}
		offer := api.Offer{Suggestion: s, Leaves: s.Kind == "app" || s.Kind == "window"}
		// Even optional arguments are worth a look: without them, many a command toggles.
		if strings.TrimSpace(s.Usage) != "" {
			offer.Fill = s.Title + " "
		}
		offers = append(offers, offer)
	}
	return offers
}

// AsideFor says how far the panel must get out of a tool's way.
func AsideFor(tool string) api.Aside {
	switch tool {
	case "omarchy_screenshot", "omarchy_screen_text", "click", "scroll", "type_text", "press_key":
		return api.Hide
	case "window", "workspace", "launch_app", "undo":
		return api.ReleaseKeyboard
	}
	return ""
}
