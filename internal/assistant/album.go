package assistant

import (
	"slices"
	"sync"
	"time"

	"otomo/internal/model"
)

// Follow-up questions see the pictures of this many earlier ones, for this long.
const (
	albumSize = 4
	albumTime = 15 * time.Minute
)

// An album holds the pictures of the latest questions, which are never saved.
type album struct {
	mu    sync.Mutex
	pages []albumPage
}

type albumPage struct {
	turn   string
	images []model.Image
}

func (a *album) add(turn string, images []model.Image) {
	if len(images) == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.pages) == albumSize {
		a.pages = slices.Delete(a.pages, 0, 1)
	}
	a.pages = append(a.pages, albumPage{turn, images})
	time.AfterFunc(albumTime, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.pages = slices.DeleteFunc(a.pages, func(p albumPage) bool { return p.turn == turn })
	})
}

// of returns the pictures that came with a turn's question, or nil if they are gone.
func (a *album) of(turn string) []model.Image {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.pages, func(p albumPage) bool { return p.turn == turn }); i >= 0 {
		return a.pages[i].images
	}
	return nil
}
