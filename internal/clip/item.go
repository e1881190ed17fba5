package clip

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

const (
	thumbnailSide = 240
	maxName       = 120
	maxPreview    = 300
)

// An Item is one attachment, in every form that it has.
type Item struct {
	id, name string
	// source tells the model where the item's text is from.
	source    string
	picture   *screen.Picture
	thumbnail string
	element   string
	// text may be used once read is closed.
	text string
	read chan struct{}
	// stop ends the reading, if there is any.
	stop func()
}

func newItem(name, source string, picture *screen.Picture) *Item {
	item := &Item{id: store.NewID(), name: text.Line(name, maxName), source: text.Line(source, 500), read: make(chan struct{}), stop: func() {}}
	if picture != nil {
		item.picture = picture.Fit(screen.ModelSide)
		item.thumbnail = "data:image/png;base64," + base64.StdEncoding.EncodeToString(item.picture.Fit(thumbnailSide).PNG())
	}
	return item
}

// finish gives the item its text, which may be none.
func (it *Item) finish(words string) *Item {
	it.text = words
	close(it.read)
	return it
}

func (it *Item) reading() bool {
	select {
	case <-it.read:
		return false
	default:
		return true
	}
}

// forms lists the forms that exist so far. The first is the default, and stays the first.
func (it *Item) forms() (forms []api.Form) {
	hasText := !it.reading() && it.text != ""
	if it.element != "" {
		forms = append(forms, api.ElementForm)
	}
	if it.picture != nil {
		forms = append(forms, api.ScreenshotForm)
	}
	if hasText {
		forms = append(forms, api.TextForm)
	}
	if hasText && it.picture != nil {
		forms = append(forms, api.BothForms)
	}
	return forms
}

func (it *Item) check(form api.Form) error {
	switch {
	case slices.Contains(it.forms(), form):
		return nil
	case form == api.ElementForm:
		return fmt.Errorf("%s is no element of a page; that takes `otomo install browser`, and a site that you enabled", it.name)
	case form == api.TextForm || form == api.BothForms && it.picture != nil:
		return fmt.Errorf("no text was found in %s; drag over some, and see that `otomo doctor` finds Tesseract", it.name)
	}
	return fmt.Errorf("%s has no form %q, only %q", it.name, form, it.forms())
}

// in returns what a form sends.
func (it *Item) in(form api.Form) (words string, picture *screen.Picture) {
	switch form {
	case api.ElementForm:
		return it.element, nil
	case api.TextForm:
		return it.text, nil
	case api.BothForms:
		return it.text, it.picture
	}
	return "", it.picture
}

func (it *Item) preview(form api.Form) string {
	words, picture := it.in(form)
	if words == "" {
		return fmt.Sprintf("%d × %d", picture.Width, picture.Height)
	}
	return text.Line(text.Cut(words, 10*maxPreview), maxPreview)
}

// AddTo adds the item in one form, or with "" in its default. It waits for the
// text only if the form needs it.
func (it *Item) AddTo(all *api.Attached, form api.Form) error {
	switch form {
	case "":
		form = it.forms()[0]
	case api.TextForm, api.BothForms:
		<-it.read
	}
	it.stop()
	if err := it.check(form); err != nil {
		return err
	}
	words, picture := it.in(form)
	if picture != nil {
		all.Images = append(all.Images, picture.PNG())
	}
	if words != "" {
		all.Text = strings.TrimLeft(all.Text+"\n\n["+it.source+"]\n"+words, "\n")
	}
	all.Names = append(all.Names, it.name)
	return nil
}
