package digest

import (
	"strings"

	"otomo/internal/digest/attention"
)

// TemplateBrief asks a coding agent to draft a template, or to revise the one with
// an id. It holds the user's words and that template, and nothing from a notification.
func (s *Service) TemplateBrief(request, revise string) (string, error) {
	if err := checkRequest(request); err != nil {
		return "", err
	}
	parts := []string{
		"Write a template for Otomo's digests of desktop notifications. Show it to the user, and once they agree, " +
			"save it to a file and run `otomo digest template install FILE`, which checks it. `otomo digest template list` shows the ids that are taken.",
		"The user asks: " + request,
		"A template's file looks like this:\n\n" + attention.TemplateFormat(),
	}
	if revise != "" {
		t, err := s.deps.Templates.Get(revise)
		if err != nil {
			return "", err
		}
		parts = append(parts, "Revise this one, and keep its id:\n\n"+t.Text)
	}
	return strings.Join(parts, "\n\n"), nil
}
