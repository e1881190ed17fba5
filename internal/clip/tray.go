// Package clip attaches things to a question: a part of the screen or of a web
// page that the user points at, a file, or a pasted picture.
//
// A [Pointer] makes an [Item] of what the user points at. A [Tray] holds the
// items of the panel's next question. Nothing is ever written to disk.
package clip

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"otomo/internal/api"
)

// MaxItems is how many things one question can have attached.
const MaxItems = 4

var errFull = fmt.Errorf("a question takes %d attachments; remove one first", MaxItems)

type slot struct {
	*Item
	form api.Form
}

// A Tray holds what is attached to the next question.
type Tray struct {
	changed func()

	mu    sync.Mutex
	slots []slot
}

// NewTray returns an empty Tray, which calls changed whenever its list is another.
func NewTray(changed func()) *Tray { return &Tray{changed: changed} }

// Room returns why no other item would fit, or nil.
func (t *Tray) Room() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.slots) == MaxItems {
		return errFull
	}
	return nil
}

// Add attaches all of the items, or none.
func (t *Tray) Add(items ...*Item) error {
	defer t.changed()
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.slots)+len(items) > MaxItems {
		for _, item := range items {
			item.stop()
		}
		return errFull
	}
	for _, item := range items {
		t.slots = append(t.slots, slot{item, item.forms()[0]})
		if item.reading() {
			go func() {
				<-item.read
				t.changed()
			}()
		}
	}
	return nil
}

// List describes the attachments.
func (t *Tray) List() []api.Attachment {
	t.mu.Lock()
	defer t.mu.Unlock()
	list := []api.Attachment{}
	for _, s := range t.slots {
		list = append(list, api.Attachment{
			ID: s.id, Name: s.name, Preview: s.preview(s.form), Thumbnail: s.thumbnail, Reading: s.reading(), Forms: s.forms(), Form: s.form,
		})
	}
	return list
}

func (t *Tray) change(id string, do func(i int) error) error {
	defer t.changed()
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.slots, func(s slot) bool { return s.id == id })
	if i < 0 {
		return errors.New("that is no longer attached")
	}
	return do(i)
}

// Choose picks the form that an attachment is sent in.
func (t *Tray) Choose(choice api.FormChoice) error {
	return t.change(choice.ID, func(i int) error {
		if err := t.slots[i].check(choice.Form); err != nil {
			return err
		}
		t.slots[i].form = choice.Form
		return nil
	})
}

// Remove deletes an attachment, with its picture.
func (t *Tray) Remove(id string) error {
	return t.change(id, func(i int) error {
		t.slots[i].stop()
		t.slots = slices.Delete(t.slots, i, i+1)
		return nil
	})
}

// Take empties the tray, and returns each attachment in its chosen form alone.
func (t *Tray) Take() (all api.Attached) {
	t.mu.Lock()
	slots := t.slots
	t.slots = nil
	t.mu.Unlock()
	for _, s := range slots {
		_ = s.AddTo(&all, s.form) // a form that was chosen exists
	}
	if slots != nil {
		t.changed()
	}
	return all
}
