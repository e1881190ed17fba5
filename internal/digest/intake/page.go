package intake

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const github = "https://github.com/"

// githubRef admits only what GitHub allows in a name, and so nothing that could leave the path.
var githubRef = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9-]{0,38}/\.?[\w-][\w.-]{0,98})#([1-9]\d{0,8})$`)
})

// page returns the pull request or issue that a notification from GitHub's own site
// is about, and otherwise the address that it has.
func (it *Item) page() string {
	if it.Open.URL != github {
		return it.Open.URL
	}
	var refs [][]string
	for _, e := range it.Entities {
		if m := githubRef().FindStringSubmatch(e.Label); m != nil && strings.HasPrefix(e.Key, "ref:") {
			refs = append(refs, m)
		}
	}
	if len(refs) > 1 {
		refs = slices.DeleteFunc(refs, func(m []string) bool { return !strings.Contains(it.Title, "#"+m[2]) })
	}
	if len(refs) != 1 {
		return github
	}
	// Both share one series of numbers, and GitHub redirects either address to the other.
	kind := "/pull/"
	if it.Intent != Review && strings.Contains(strings.ToLower(it.Title+" "+it.Body), "issue") {
		kind = "/issues/"
	}
	return github + refs[0][1] + kind + refs[0][2]
}
