// Package release learns whether there is a newer Otomo. It installs nothing.
package release

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"otomo/internal/config"
	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	interval  = 24 * time.Hour
	maxAnswer = 2 << 20
)

// A Checker asks the configured address, at most once a day.
type Checker struct {
	Config *config.File
	Public web.Public
	// File keeps what it knows, and Version is the one that is running.
	File, Version string

	mu    sync.Mutex
	known *known
}

// The names are a file format.
type known struct {
	Address string    `json:"address"`
	Checked time.Time `json:"checked"`
	Latest  string    `json:"latest,omitempty"`
	Page    string    `json:"page,omitempty"`
	Problem string    `json:"problem,omitempty"`
	// Dismissed is the last version whose banner was put away.
	Dismissed string `json:"dismissed,omitempty"`
}

// current returns what is known of the configured address. With none it reads nothing.
func (c *Checker) current() known {
	c.mu.Lock()
	defer c.mu.Unlock()
	address := c.Config.Current().Release.URL
	if address == "" {
		return known{}
	}
	if c.known == nil {
		c.known = &known{}
		saved, _ := os.ReadFile(c.File)
		_ = json.Unmarshal(saved, c.known) // what is lost, the next check finds again
	}
	if c.known.Address != address {
		*c.known = known{Address: address}
	}
	return *c.known
}

func (c *Checker) update(address string, change func(*known)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || c.known.Address != address {
		return nil
	}
	change(c.known)
	encoded, err := json.Marshal(c.known)
	if err != nil {
		return err
	}
	return atomicfile.Write(c.File, encoded, 0o600)
}

// Check asks if a day has passed, and returns when to call it again, or zero while there is no address.
func (c *Checker) Check(ctx context.Context, now time.Time) (next time.Time, err error) {
	k := c.current()
	if k.Address == "" {
		return next, nil
	} else if now.Sub(k.Checked).Abs() < interval {
		return k.Checked.Add(interval), nil
	}
	// The attempt is saved first, so that neither a failure nor a crash asks twice.
	if err := c.update(k.Address, func(k *known) { k.Checked = now }); err != nil {
		return now.Add(interval), err
	}
	latest, page, err := c.ask(ctx, k.Address)
	if ctx.Err() != nil { // the daemon is leaving, which is no fault of the address
		return now.Add(interval), ctx.Err()
	}
	return now.Add(interval), c.update(k.Address, func(k *known) {
		if err != nil {
			k.Problem = text.Line(err.Error(), 200)
		} else {
			k.Latest, k.Page, k.Problem = latest, page, ""
		}
	})
}

// ask reads a release as GitHub and Forgejo describe one.
func (c *Checker) ask(ctx context.Context, address string) (latest, page string, err error) {
	u, err := web.ParseHTTPS(address)
	if err != nil {
		return "", "", err
	}
	if path := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/"); web.Site(u) == "github.com" && len(path) >= 2 {
		repository := path[0] + "/" + strings.TrimSuffix(path[1], ".git")
		address, page = "https://api.github.com/repos/"+repository+"/releases/latest", "https://github.com/"+repository+"/releases/latest"
	}
	body, err := c.Public.Get(ctx, address, maxAnswer)
	if err != nil {
		return "", "", err
	}
	var answer struct {
		Tag               string `json:"tag_name"`
		Page              string `json:"html_url"`
		Draft, Prerelease bool
	}
	if json.Unmarshal(body, &answer) != nil || answer.Tag == "" {
		return "", "", errors.New("the answer describes no release; release.url should be a GitHub repository")
	}
	if to, err := web.ParseHTTPS(answer.Page); page == "" && err == nil && to.Host == strings.TrimPrefix(u.Host, "api.") {
		page = to.String()
	} else if page == "" {
		page = address
	}
	if n, stable := parse(answer.Tag); stable && !answer.Draft && !answer.Prerelease {
		latest = fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2])
	}
	return latest, page, nil
}

// parse reads a semantic version, and reports whether it is one and no pre-release.
func parse(version string) (numbers [3]uint64, stable bool) {
	version, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(version), "v"), "+")
	version, _, early := strings.Cut(version, "-")
	for i, part := range strings.SplitN(version, ".", len(numbers)) {
		var err error
		if numbers[i], err = strconv.ParseUint(part, 10, 32); err != nil {
			return numbers, false
		}
	}
	return numbers, !early
}

func (c *Checker) isNewer(version string) bool {
	theirs, valid := parse(version)
	ours, stable := parse(c.Version)
	order := slices.Compare(theirs[:], ours[:])
	return valid && (order > 0 || order == 0 && !stable)
}

// Pending returns the newer version, unless there is none or it was dismissed.
func (c *Checker) Pending() string {
	if k := c.current(); k.Latest != k.Dismissed && c.isNewer(k.Latest) {
		return k.Latest
	}
	return ""
}

// Page returns where the latest release is described.
func (c *Checker) Page() (string, error) {
	if page := c.current().Page; page != "" {
		return page, nil
	}
	return "", errors.New("no release is known")
}

// Dismiss stops announcing a version. A later one is announced again.
func (c *Checker) Dismiss(version string) error {
	return c.update(c.current().Address, func(k *known) { k.Dismissed = text.Line(version, 40) })
}

// Status says what the last check found, or why it failed.
func (c *Checker) Status() (string, error) {
	switch k := c.current(); {
	case k.Address == "":
		return "off, until release.url is set", nil
	case k.Problem != "":
		return "", errors.New("the last check failed: " + k.Problem)
	case c.isNewer(k.Latest):
		return "version " + k.Latest + " is out: " + k.Page, nil
	case k.Page == "":
		return "not checked yet", nil
	}
	return "version " + c.Version + " is the latest", nil
}
