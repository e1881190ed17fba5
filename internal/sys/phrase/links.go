package phrase

import (
	"regexp"
	"strings"
	"sync"
)

var link = sync.OnceValue(func() *regexp.Regexp {
	const rest = `[^\s<>"'\x{3000}-\x{30ff}\x{4e00}-\x{9fff}\x{ac00}-\x{d7af}\x{ff00}-\x{ffef}]`
	return regexp.MustCompile(`(?i)[a-z][a-z0-9+]*://` + rest + `+|\bwww\.` + rest + `+|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?/` + rest + `*`)
})

// Links returns where each link in s starts and ends. A link has a scheme, or
// starts with "www.", or is a host with a path. Punctuation after it is left out.
func Links(s string) [][]int {
	if !strings.Contains(s, "/") && !strings.Contains(s, "www.") {
		return nil
	}
	found := link().FindAllStringIndex(s, -1)
	for _, at := range found {
		at[1] = at[0] + len(strings.TrimRight(s[at[0]:at[1]], ".,;:!?)]»”’…"))
	}
	return found
}
