package connector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/digest/source"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const maxItemID = 200

type item struct {
	Type      string        `json:"type"`
	ID        string        `json:"id"`
	Category  string        `json:"category"`
	Time      time.Time     `json:"time"`
	Title     string        `json:"title"`
	Body      string        `json:"body"`
	URL       string        `json:"url"`
	Intent    intake.Intent `json:"intent"`
	Starts    time.Time     `json:"starts"`
	Cancelled bool          `json:"cancelled"`
}

func (r *run) item(line []byte) error {
	count := len(r.items) + len(r.cancelled)
	if count == maxItems {
		return fmt.Errorf("it was stopped, since it wrote more than %d items", maxItems)
	}
	var it item
	err := decode(line, &it)
	if err == nil {
		err = r.check(it)
	}
	if err != nil {
		return fmt.Errorf("its item %d is not valid: %w", count+1, err)
	} else if it.Cancelled {
		r.cancelled = append(r.cancelled, it.ID)
		return nil
	}
	if it.Time.After(r.query.Now) { // it would never expire
		it.Time = r.query.Now
	}
	r.items = append(r.items, source.Item{Category: it.Category, Starts: it.Starts, Item: intake.Item{
		ID: it.ID, Time: it.Time, Kind: intake.Work, Intent: it.Intent, Title: it.Title, Body: it.Body, Open: intake.Target{URL: it.URL},
	}})
	return nil
}

func (r *run) check(it item) error {
	switch _, notURL := web.ParseHTTPS(it.URL); {
	case it.ID == "" || it.ID != text.Line(it.ID, maxItemID):
		return fmt.Errorf("id must be one line of up to %d characters", maxItemID)
	case it.Cancelled:
		return nil
	case it.Time.IsZero() || it.Title == "":
		return errors.New("it needs a time and a title")
	case !slices.ContainsFunc(r.Categories, func(c category) bool { return c.ID == it.Category }):
		return errors.New("its category is not in the manifest")
	case it.URL != "" && notURL != nil:
		return errors.New("its url must be https, and percent-encoded")
	}
	return say.OneOf("intent", []string{string(cmp.Or(it.Intent, intake.Update))}, intake.Intents())
}
