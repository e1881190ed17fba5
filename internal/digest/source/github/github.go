// Package github reads the user's unread GitHub notifications through gh, which holds their sign-in.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	// pageSize is the most that GitHub gives.
	pageSize = 50
	maxPages = 20
	// overlap is asked for again, since a notification can show some time after its own date.
	overlap = 10 * time.Minute
)

// New returns the source.
func New(runner *proc.Runner) source.Source {
	return source.Source{
		Name: "github", Title: "GitHub", Description: "Your unread notifications, through the signed-in gh.", Group: api.BundledSource,
		Permissions: []string{
			"Runs `gh api` to list unread notifications. It never sees your token, and marks nothing read.",
			"Keeps each one's repository, title, reason, time and link, and no comment or code.",
		},
		Categories: []api.SourceCategory{
			source.Category("reviews", "Reviews", "Pull requests and deployments that wait for you."),
			source.Category("mentions", "Mentions", "Of you or your team."),
			source.Category("assignments", "Assignments", ""),
			source.Category("ci-security", "CI and security", "Workflow runs and security alerts."),
			source.Category("participating", "Participating", "Threads that you opened, joined or subscribed to."),
			source.Category("invitations", "Invitations", ""),
			source.Optional("watching", "Watching", "All else in the repositories that you watch."),
		},
		Every: 5 * time.Minute,
		Read:  client{runner}.read,
	}
}

type client struct{ runner *proc.Runner }

type thread struct {
	ID         string
	Reason     string
	Updated    time.Time `json:"updated_at"`
	Subject    struct{ Title, URL, Type string }
	Repository struct {
		Name string `json:"full_name"`
		URL  string `json:"html_url"`
	}
}

func (c client) read(ctx context.Context, q source.Query) (r source.Reading, err error) {
	if q.Check {
		var user struct{ Login string }
		_, err = c.get(ctx, "user", &user)
		if err == nil { // a fine-grained token may read the first, and not the second
			_, err = c.get(ctx, "notifications?per_page=1", new([]thread))
		}
		return source.Reading{Status: "signed in as " + user.Login}, err
	}
	newest := source.Resume[time.Time](q)
	since := newest.Add(-overlap)
	if newest.IsZero() {
		newest = q.Now.Add(-24 * time.Hour)
		since = newest
	}
	for page, more := 1, true; more; page++ {
		if page > maxPages {
			r.Cursor = newest
			return r, fmt.Errorf("more than %d notifications came at once, and only the newest were read", pageSize*maxPages)
		}
		query := url.Values{"since": {since.UTC().Format(time.RFC3339)}, "per_page": {strconv.Itoa(pageSize)}, "page": {strconv.Itoa(page)}}
		var threads []thread
		if more, err = c.get(ctx, "notifications?"+query.Encode(), &threads); err != nil {
			return r, err // the cursor stays, so the pages that are missing are asked for again
		}
		for _, t := range threads {
			if r.Items = append(r.Items, t.item()); t.Updated.After(newest) {
				newest = t.Updated
			}
		}
	}
	r.Cursor, r.Status = newest, text.Count(len(r.Items), "recent notification")+" unread"
	return r, nil
}

// get reads one page. Only GitHub's Link header says whether there are more.
func (c client) get(ctx context.Context, endpoint string, into any) (more bool, _ error) {
	const signedOut = 4
	res, err := c.runner.Run(ctx, proc.Cmd{
		Argv: []string{"gh", "api", "--include", endpoint}, MaxOutput: 4 << 20,
		Env: []string{"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=0", "GH_DEBUG=0"},
	})
	switch {
	case err != nil:
		return false, err
	case res.TimedOut:
		return false, errors.New("GitHub did not answer in time")
	case res.ExitCode == signedOut || bytes.Contains(res.Stderr, []byte("(HTTP 401)")):
		return false, errors.New("gh is not signed in; run `gh auth login`")
	case res.ExitCode != 0:
		return false, fmt.Errorf("gh failed: %s", cmp.Or(strings.TrimPrefix(string(res.Stderr), "gh: "), "status "+strconv.Itoa(res.ExitCode)))
	}
	// On Omarchy gh is a wrapper, which may say what mise did before the head.
	head, body, _ := bytes.Cut(res.Stdout, []byte("\r\n\r\n"))
	if err := json.Unmarshal(body, into); err != nil {
		return false, fmt.Errorf("cannot read GitHub's answer: %w", err)
	}
	return bytes.Contains(head, []byte(`rel="next"`)), nil
}

func (t thread) item() source.Item {
	category, intent, why := t.reason()
	page, number := t.page()
	it := intake.Item{
		ID: fmt.Sprint(t.ID, ":", t.Updated.Unix()), Time: t.Updated, Kind: intake.Work, Intent: intent,
		Title: t.Subject.Title, Body: why + " in " + t.Repository.Name,
	}
	if number != "" {
		ref := t.Repository.Name + "#" + number
		it.Body, it.Entities = why+" on "+ref, []intake.Entity{{Key: "ref:" + strings.ToLower(ref), Label: ref}}
	}
	if _, err := web.ParseHTTPS(page); err == nil {
		it.Open.URL = page
	}
	return source.Item{Item: it, Category: category}
}

func (t thread) reason() (category string, intent intake.Intent, why string) {
	switch t.Reason {
	case "review_requested":
		return "reviews", intake.Review, "Your review is requested"
	case "approval_requested":
		return "reviews", intake.Review, "A deployment waits for your approval"
	case "mention":
		return "mentions", intake.Mention, "You were mentioned"
	case "team_mention":
		return "mentions", intake.Mention, "Your team was mentioned"
	case "assign":
		return "assignments", intake.Assignment, "You are assigned"
	case "ci_activity":
		if strings.Contains(t.Subject.Title, " failed") {
			return "ci-security", intake.Failure, "A workflow run failed"
		}
		return "ci-security", intake.Update, "A workflow run ended"
	case "security_alert":
		return "ci-security", intake.Failure, "Security alert"
	case "security_advisory_credit":
		return "ci-security", intake.Update, "You were credited for an advisory"
	case "invitation", "member_feature_requested":
		return "invitations", intake.Request, "An invitation or a request"
	case "subscribed":
		return "watching", intake.Update, "New activity"
	}
	return "participating", intake.Update, "New activity"
}

// page returns the subject's page, since GitHub names only its address in the API, and its number if it has one.
func (t thread) page() (page, number string) {
	repository, last := t.Repository.URL, path.Base(t.Subject.URL)
	if part, ok := map[string]string{"PullRequest": "/pull/", "Issue": "/issues/", "Discussion": "/discussions/"}[t.Subject.Type]; ok && t.Subject.URL != "" {
		return repository + part + last, last
	} else if t.Subject.Type == "Commit" && t.Subject.URL != "" {
		return repository + "/commit/" + last, ""
	}
	return repository + map[string]string{
		"Discussion": "/discussions", "Release": "/releases", "CheckSuite": "/actions", "WorkflowRun": "/actions", "RepositoryInvitation": "/invitations",
		"RepositoryVulnerabilityAlert": "/security", "RepositoryDependabotAlertsThread": "/security", "RepositoryAdvisory": "/security",
	}[t.Subject.Type], ""
}
