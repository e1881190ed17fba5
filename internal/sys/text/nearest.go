package text

import (
	"cmp"
	"slices"
	"strings"
)

// Nearest returns up to three of the known names that word may have meant,
// the likeliest first. Case does not count.
func Nearest(word string, known []string) []string {
	const enough = 0.6
	word = strings.ToLower(Cut(word, 200))
	score := map[string]float64{}
	var near []string
	for _, name := range known {
		lower := strings.ToLower(name)
		s := similarity(word, lower)
		if len(word) >= 3 && strings.Contains(lower, word) {
			s = max(s, enough)
		}
		if _, seen := score[name]; s >= enough && !seen {
			score[name], near = s, append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(score[b], score[a]) })
	return near[:min(len(near), 3)]
}

// Closest returns the known name with the least distance to word, however far.
func Closest(word string, known []string) string {
	word = strings.ToLower(Cut(word, 200))
	return slices.MaxFunc(known, func(a, b string) int {
		return cmp.Compare(similarity(word, a), similarity(word, b))
	})
}

func similarity(a, b string) float64 {
	return 1 - float64(Distance(a, b))/float64(max(len([]rune(a)), len([]rune(b)), 1))
}

// Distance counts the typos between a and b: a character added, dropped or
// changed, or two neighbours swapped.
func Distance(a, b string) int {
	x, y := []rune(a), []rune(b)
	width := len(y) + 1
	rows := make([]int, 3*width)
	older, old, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range old {
		old[j] = j
	}
	for i := range x {
		row[0] = i + 1
		for j := range y {
			change := old[j]
			if x[i] != y[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && x[i] == y[j-1] && x[i-1] == y[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(y)]
}
