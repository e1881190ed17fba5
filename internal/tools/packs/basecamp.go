package packs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// itemKeys are the fields of a project, a to-do, a message or a comment.
const itemKeys = "id type name title subject content description plain_text_content completed due_on created_at app_url " +
	"bucket parent creator assignees priorities non_priorities comments"

type basecamp struct{ cli *program }

func addBasecamp(box *tools.Box, cli *program) *Pack {
	p := &Pack{
		ID: "projects", Title: "Projects", About: "Search Basecamp, add to-dos and comment", Family: "basecamp",
		Hint: "install it with `yay -S basecamp-cli`, then run `basecamp auth login`",
		on:   func(c config.Packs) bool { return c.Projects }, present: cli.present, probe: cli.signedIn,
	}
	b := basecamp{cli}
	tools.Add(box, p.tool("projects", tools.ReadOnly, "List the active Basecamp projects."), b.planProjects)
	tools.Add(box, p.tool("search", tools.ReadOnly, "Search everything in Basecamp."), b.planSearch)
	tools.Add(box, p.tool("todos", tools.ReadOnly, "List a project's open to-dos; without a project, those assigned to the user."), b.planTodos)
	tools.Add(box, p.tool("read", tools.ReadOnly, "Read a Basecamp item with its comments."), b.planRead)
	tools.Add(box, p.tool("add_todo", tools.OpenWorld, "Add a to-do to a project."), b.planAddTodo)
	tools.Add(box, p.tool("comment", tools.OpenWorld, "Comment on a Basecamp item."), b.planComment)
	return p
}

func (b basecamp) planProjects(context.Context, *gate.Caller, struct{}) (*tools.Step, error) {
	return b.cli.reading("List the Basecamp projects", shape{keys: "id name description app_url", longest: 300}, "projects", "list", "--all"), nil
}

type queryParams struct {
	Query string `json:"query"`
}

func (b basecamp) planSearch(_ context.Context, _ *gate.Caller, p queryParams) (*tools.Step, error) {
	query, err := line("query", p.Query)
	if err != nil {
		return nil, err
	}
	summary := "Search Basecamp for " + query
	if query == "types" || query == "metadata" || query == "-" {
		query = `"` + query + `"` // bare, these are commands even after "--"
	}
	return b.cli.reading(summary, shape{keys: itemKeys, longest: 300}, "search", "--limit=20", "--", query), nil
}

// An item is what a card needs to name something in Basecamp.
type item struct {
	ID                int64
	Type, Name, Title string
	Bucket            struct {
		ID   int64
		Name string
	}
}

// project resolves a name or an id. The program itself would settle for part of a name.
func (b basecamp) project(ctx context.Context, c *gate.Caller, given string) (item, error) {
	c.Exposed.Store(true) // others name the projects
	var all []item
	if err := b.cli.ask(ctx, &all, "projects", "list", "--all"); err != nil {
		return item{}, err
	}
	var names []string
	var found []item
	given = strings.TrimSpace(given)
	for _, p := range all {
		if names = append(names, text.Line(p.Name, 100)); strings.EqualFold(strings.TrimSpace(p.Name), given) || fmt.Sprint(p.ID) == given {
			found = append(found, p)
		}
	}
	switch len(found) {
	case 0:
		return item{}, tools.NotFound("project", given, names)
	case 1:
		return found[0], nil
	}
	return item{}, fmt.Errorf("%d projects are named %.100q; give the id from basecamp_projects", len(found), given)
}

func (b basecamp) item(ctx context.Context, c *gate.Caller, name string, n int64) (found item, _ error) {
	number, err := id(name, n)
	if err != nil {
		return item{}, err
	}
	c.Exposed.Store(true)
	err = b.cli.ask(ctx, &found, "show", number, "--no-comments")
	found.ID, found.Title = n, text.Line(cmp.Or(found.Title, found.Name), 200)
	return found, err
}

type todosParams struct {
	Project string `json:"project,omitempty" desc:"Name or id"`
}

func (b basecamp) planTodos(ctx context.Context, c *gate.Caller, p todosParams) (*tools.Step, error) {
	todos := shape{keys: "id content due_on bucket parent assignees name title priorities non_priorities", longest: 300}
	if p.Project == "" {
		return b.cli.reading("List your Basecamp assignments", todos, "assignments", "list"), nil
	}
	project, err := b.project(ctx, c, p.Project)
	if err != nil {
		return nil, err
	}
	return b.cli.reading("List the to-dos of "+project.Name, todos, "todos", "list", fmt.Sprint("--in=", project.ID), fmt.Sprint("--limit=", maxRows)), nil
}

type itemParams struct {
	ID int64 `json:"id"`
}

func (b basecamp) planRead(_ context.Context, _ *gate.Caller, p itemParams) (*tools.Step, error) {
	number, err := id("id", p.ID)
	if err != nil {
		return nil, err
	}
	return b.cli.reading("Read the Basecamp item "+number, shape{keys: itemKeys, longest: maxMessage, latest: true}, "show", number), nil
}

type projectTodoParams struct {
	Project string `json:"project" desc:"Name or id"`
	Title   string `json:"title"`
	Due     string `json:"due,omitempty" desc:"YYYY-MM-DD"`
	ListID  int64  `json:"list_id,omitempty" desc:"The parent id of a to-do in that list. Default: no list"`
}

func (b basecamp) planAddTodo(ctx context.Context, c *gate.Caller, p projectTodoParams) (*tools.Step, error) {
	title, err := line("title", p.Title)
	if err = errors.Join(err, checkDates(p.Due)); err != nil {
		return nil, err
	}
	project, err := b.project(ctx, c, p.Project)
	if err != nil {
		return nil, err
	}
	var list item
	place := "--loose"
	if p.ListID != 0 {
		if list, err = b.item(ctx, c, "list_id", p.ListID); err != nil {
			return nil, err
		} else if list.Type != "Todolist" || list.Bucket.ID != project.ID {
			return nil, fmt.Errorf("%d is not a to-do list of that project", p.ListID)
		}
		place = fmt.Sprint("--list=", list.ID)
	}
	action := review("Add a to-do in Basecamp", fmt.Sprint("project ", project.ID), "",
		field{"Project", project.Name}, field{"List", list.Title}, field{"Title", title}, field{"Due", p.Due})
	args := slices.Concat([]string{"todos", "create", "-", fmt.Sprint("--in=", project.ID), place}, flags("due", p.Due))
	return b.cli.writing(action, title, args...), nil
}

type commentParams struct {
	itemParams
	Text string `json:"text" desc:"Markdown"`
}

func (b basecamp) planComment(ctx context.Context, c *gate.Caller, p commentParams) (*tools.Step, error) {
	body, err := message("text", p.Text)
	if err != nil {
		return nil, err
	}
	// The program uploads any local file that a picture names, and the card could not show that.
	if strings.Contains(body, "![") || strings.Contains(strings.ToLower(body), "<img") {
		return nil, errors.New("a comment cannot hold a picture; leave out ![...] and <img>")
	}
	on, err := b.item(ctx, c, "id", p.ID)
	if err != nil {
		return nil, err
	}
	action := review("Comment in Basecamp", fmt.Sprint("item ", on.ID), body, field{"Project", on.Bucket.Name}, field{"On", on.Title})
	return b.cli.writing(action, body, "comments", "create", fmt.Sprint(on.ID), "-"), nil
}
