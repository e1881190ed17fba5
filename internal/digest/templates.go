package digest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"otomo/internal/api"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/consult"
	"otomo/internal/digest/say"
	"otomo/internal/digest/template"
)

func templateView(t *template.Template) api.Template {
	view := api.Template{
		ID: t.ID, Name: t.Name, Description: t.Description, Origin: string(t.Origin), Applies: t.Applies(),
		Sections: t.Sections, Instructions: t.Instructions, Text: t.Text,
	}
	if !t.Usable() {
		view.Applies = "Never."
	}
	id := api.TemplateID{ID: t.ID}
	switch t.Origin {
	case "":
		view.Actions = []api.Row{say.Button("Install", api.DigestInstallTemplate, api.TemplateText{Text: t.Text}, "")}
	case template.Bundled:
		view.Actions = []api.Row{say.Button("Hide", api.DigestRemoveTemplate, id, "")}
	case template.Hidden:
		view.Actions = []api.Row{say.Button("Restore", api.DigestRestoreTemplate, id, "")}
	case template.Edited:
		view.Actions = []api.Row{say.Button("Restore", api.DigestRestoreTemplate, id, "Drop your changes to “"+t.Name+"”?")}
	default:
		view.Actions = []api.Row{say.Button("Delete", api.DigestRemoveTemplate, id, "Delete the template “"+t.Name+"”?")}
	}
	return view
}

// Templates lists every template.
func (s *Service) Templates() (views []api.Template) {
	for _, t := range s.deps.Templates.All() {
		views = append(views, templateView(t))
	}
	return views
}

// CheckTemplate reads a template's file, for review before it is installed.
func (s *Service) CheckTemplate(source string) (api.Template, error) {
	t, err := template.Parse(source)
	if err != nil {
		return api.Template{}, err
	}
	return templateView(t), nil
}

// InstallTemplate installs a template's file.
func (s *Service) InstallTemplate(source string) (view api.Template, err error) {
	err = s.changeTemplates(func(l template.Library) error {
		t, err := l.Install(source)
		if err == nil {
			view = templateView(t)
		}
		return err
	})
	return view, err
}

// RemoveTemplate deletes the user's template or overlay, and hides a bundled one.
func (s *Service) RemoveTemplate(id string) error {
	return s.changeTemplates(func(l template.Library) error { return l.Remove(id) })
}

// RestoreTemplate brings a bundled template back as it came.
func (s *Service) RestoreTemplate(id string) error {
	return s.changeTemplates(func(l template.Library) error { return l.Restore(id) })
}

func (s *Service) changeTemplates(change func(template.Library) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.tell()
	return change(s.deps.Templates)
}

// DraftTemplate has a model draft or revise a template. A request that is about
// something else is offered to the default agent, in the user's own words alone.
func (s *Service) DraftTemplate(ctx context.Context, request api.DraftRequest) (draft api.TemplateDraft, err error) {
	var revise *template.Template
	if err = checkRequest(request.Text); err == nil && request.Revise != "" {
		revise, err = s.deps.Templates.Get(request.Revise)
	}
	if err != nil {
		return draft, err
	}
	m, err := s.draftingModel(ctx, request.Keys.Keys)
	if err != nil {
		return draft, fmt.Errorf("a draft needs a model, and %w; a template can also be edited by hand", err)
	}
	t, err := attention.DraftTemplate(ctx, m, request.Text, revise, func(id string) bool {
		_, err := s.deps.Templates.Get(id)
		return err == nil
	})
	switch {
	case errors.Is(err, consult.ErrUnrelated):
		draft.Text = "That request is not about a digest's template."
		if agent, err := s.handoffs.Agent(ctx); err == nil {
			draft.Handoff = new(s.handoffs.Offer(agent, request.Text, 0))
		}
	case err != nil:
		return draft, fmt.Errorf("%s made no template: %w", m.Name, err)
	default:
		draft.Template = new(templateView(t))
	}
	return draft, nil
}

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
