package packs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/tools"
)

type calendar struct{ hey *program }

func addCalendar(box *tools.Box, hey *program) *Pack {
	p := &Pack{
		ID: "calendar", Title: "Calendar", About: "See and add events and to-dos in HEY", Family: "calendar", Hint: heyHint,
		on: func(c config.Packs) bool { return c.Calendar }, present: hey.present, probe: hey.signedIn,
	}
	c := calendar{hey}
	tools.Add(box, p.tool("events", tools.ReadOnly, "List the events of a day, or of its week, in local time."), c.planEvents)
	tools.Add(box, p.tool("add_event", tools.OpenWorld, "Add an event. Without start it lasts all day; without end, an hour."), c.planAddEvent)
	tools.Add(box, p.tool("todos", tools.ReadOnly, "List the user's open personal to-dos."), c.planTodos)
	tools.Add(box, p.tool("add_todo", tools.OpenWorld, "Add a personal to-do."), c.planAddTodo)
	return p
}

type eventsParams struct {
	Date string `json:"date,omitempty" desc:"YYYY-MM-DD. Default: today"`
	Span string `json:"span,omitempty" enum:"day,week" default:"day"`
}

func (c calendar) planEvents(_ context.Context, _ *gate.Caller, p eventsParams) (*tools.Step, error) {
	if err := checkDates(p.Date); err != nil {
		return nil, err
	}
	date := cmp.Or(p.Date, time.Now().Format(time.DateOnly))
	events := shape{keys: "title starts_at ends_at all_day location url description calendar name", longest: 2000}
	// Unlike `event list`, these two expand what repeats.
	return c.hey.reading("Read the calendar for the "+p.Span+" of "+date, events, "event", p.Span, date), nil
}

type addEventParams struct {
	Title   string `json:"title"`
	Date    string `json:"date" desc:"YYYY-MM-DD"`
	Start   string `json:"start,omitempty" desc:"HH:MM, 24 hours"`
	End     string `json:"end,omitempty"`
	EndDate string `json:"end_date,omitempty" desc:"If it ends on a later day"`
}

func (c calendar) planAddEvent(_ context.Context, _ *gate.Caller, p addEventParams) (*tools.Step, error) {
	title, badTitle := line("title", p.Title)
	start, badStart := clock(p.Start)
	end, badEnd := clock(p.End)
	switch err := errors.Join(badTitle, badStart, badEnd, checkDates(p.Date, p.EndDate)); {
	case err != nil:
		return nil, err
	case p.Date == "":
		return nil, errors.New("date is empty")
	case start == "" && end != "":
		return nil, errors.New("an event with an end needs a start")
	case cmp.Or(p.EndDate, p.Date)+cmp.Or(end, "24:00") <= p.Date+start:
		return nil, errors.New("it would end before it starts; past midnight, give end_date")
	}
	ends := strings.TrimSpace(p.EndDate + " " + end)
	if start != "" && ends == "" {
		ends = "an hour later"
	}
	action := review("Add an event to your HEY calendar", p.Date, "",
		field{"Title", title}, field{"Starts", p.Date + " " + cmp.Or(start, "(all day)")}, field{"Ends", ends})
	when := flags("starts-on", p.Date, "start-time", start, "ends-on", p.EndDate, "end-time", end)
	return c.hey.writing(action, "", slices.Concat([]string{"event", "add"}, when, []string{"--", title})...), nil
}

// clock writes a time of day as HH:MM.
func clock(given string) (string, error) {
	if given == "" {
		return "", nil
	}
	for _, layout := range []string{"15:04", "15:04:05", "3:04pm", "3pm"} {
		if at, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(given, " ", ""))); err == nil {
			return at.Format("15:04"), nil
		}
	}
	return "", fmt.Errorf("%.40q is not a time such as 14:30", given)
}

func (c calendar) planTodos(context.Context, *gate.Caller, struct{}) (*tools.Step, error) {
	open := shape{keys: "title starts_at", longest: maxLine, skip: "completed_at", days: true}
	return c.hey.reading("List your to-dos", open, "todo", "list", "--all"), nil
}

type addTodoParams struct {
	Title string `json:"title"`
	Date  string `json:"date,omitempty" desc:"YYYY-MM-DD"`
}

func (c calendar) planAddTodo(_ context.Context, _ *gate.Caller, p addTodoParams) (*tools.Step, error) {
	title, err := line("title", p.Title)
	if err = errors.Join(err, checkDates(p.Date)); err != nil {
		return nil, err
	}
	action := review("Add a to-do in HEY", "", "", field{"Title", title}, field{"Date", p.Date})
	return c.hey.writing(action, title, append([]string{"todo", "add"}, flags("date", p.Date)...)...), nil
}
