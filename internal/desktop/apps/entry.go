package apps

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFile is far above the largest entries, which hold a hundred translations.
const maxFile = 1 << 20

// An App is an installed desktop entry.
type App struct {
	// ID is the entry's name without ".desktop".
	ID string
	// Name and About are in the user's language.
	Name, About string
	// Terminal apps need one to run in.
	Terminal bool
	// Dir is the folder to start in, or empty.
	Dir string

	listed      bool
	file, icon  string
	englishName string
	class       string
	exec        []string
	keywords    []string
	categories  []string
}

// readGroup returns the keys of one group of an INI-like file.
func readGroup(path, group string) map[string]string {
	keys := map[string]string{}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return keys
	}
	file, err := os.Open(path)
	if err != nil {
		return keys
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxFile)) // what was read still counts
	inside := false
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inside = line == "["+group+"]"
		} else if key, value, ok := strings.Cut(line, "="); ok && inside && line[0] != '#' {
			keys[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return keys
}

// unescape reads a value's escapes. Its result does not keep the file in memory.
func unescape(value string) string {
	var b strings.Builder
	for i := 0; i < len(value); i++ {
		c := value[i]
		if c == '\\' && i+1 < len(value) {
			if n := strings.IndexByte(`sntr\`, value[i+1]); n >= 0 {
				c, i = " \n\t\r\\"[n], i+1
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}

func splitList(value string) (items []string) {
	for item := range strings.SplitSeq(strings.ReplaceAll(value, `\;`, "\x00"), ";") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, unescape(strings.ReplaceAll(item, "\x00", ";")))
		}
	}
	return items
}

// locales lists the key suffixes that fit a locale such as sr_RS.UTF-8@latin, the best first.
func locales(locale string) []string {
	locale, modifier, modified := strings.Cut(locale, "@")
	locale, _, _ = strings.Cut(locale, ".")
	language, _, _ := strings.Cut(locale, "_")
	var suffixes []string
	for _, name := range slices.Compact([]string{locale, language}) {
		if modified {
			suffixes = append(suffixes, "["+name+"@"+modifier+"]")
		}
		suffixes = append(suffixes, "["+name+"]")
	}
	return suffixes
}

// splitExec splits an Exec line into arguments, or returns nil if a quote is
// left open. Single quotes are not in the specification, but launchers take them.
func splitExec(line string) (argv []string) {
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"`$\\", line[i+1]) >= 0):
			i++
			word.WriteByte(line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if started {
				argv, started = append(argv, word.String()), false
				word.Reset()
			}
			continue
		default:
			word.WriteByte(c)
		}
		started = true
	}
	if quote != 0 {
		return nil
	}
	if started {
		argv = append(argv, word.String())
	}
	return argv
}

// Command returns what starts the app with some arguments. They stay whole
// words, and are never spliced into one, which might be a shell script.
func (a *App) Command(args ...string) (argv []string) {
	for _, word := range a.exec {
		switch word {
		case "%f", "%F", "%u", "%U":
			argv, args = append(argv, args...), nil
		case "%i":
			if a.icon != "" {
				argv = append(argv, "--icon", a.icon)
			}
		default:
			if expanded := a.expand(word); expanded != "" || word == "" {
				argv = append(argv, expanded)
			}
		}
	}
	return append(argv, args...)
}

func (a *App) expand(word string) string {
	var b strings.Builder
	for i := 0; i < len(word); i++ {
		if word[i] != '%' || i+1 == len(word) {
			b.WriteByte(word[i])
			continue
		}
		switch i++; {
		case word[i] == '%':
			b.WriteByte('%')
		case word[i:] == "c":
			b.WriteString(a.Name)
		case word[i:] == "k":
			b.WriteString(a.file)
		case strings.IndexByte("fFuUi", word[i]) < 0 && (len(word) > 2 || strings.IndexByte("dDnNvm", word[i]) < 0):
			b.WriteString(word[i-1 : i+1]) // no field code: entries hold addresses with %20 in them
		}
	}
	return b.String()
}

// names lists what the app may be called, the surest first.
func (a *App) names() []string {
	names := []string{a.ID, a.Name, a.englishName, a.class, a.ID[strings.LastIndex(a.ID, ".")+1:]}
	// With arguments the program may be a launcher that many entries share.
	if argv := a.Command(); len(argv) == 1 {
		names = append(names, filepath.Base(argv[0]))
	}
	return names
}

// TerminalClass is the class of the terminal that a program is started in, as Omarchy names it.
func TerminalClass(program string) string { return "org.omarchy." + filepath.Base(program) }

// Owns reports whether windows of a class are the app's.
func (a *App) Owns(class string) bool {
	is := func(name string) bool { return name != "" && strings.EqualFold(name, class) }
	if slices.ContainsFunc(a.names(), is) || a.Terminal && is(TerminalClass(a.exec[0])) {
		return true
	}
	// A web app's class is browser-host__path-profile.
	_, site, _ := strings.Cut(class, "-")
	host, _, isWebApp := strings.Cut(site, "__")
	hasAddress := false
	for _, word := range a.exec[1:] {
		option, value, _ := strings.Cut(word, "=")
		if (option == "--app-id" || option == "--class") && is(value) {
			return true
		}
		if u, err := url.Parse(strings.TrimPrefix(word, "--app=")); isWebApp && err == nil && u.Host != "" {
			hasAddress = true
			if strings.EqualFold(u.Hostname(), host) {
				return true
			}
		}
	}
	return isWebApp && !hasAddress && strings.Contains(a.exec[0], "webapp") &&
		slices.Contains(strings.Split(host, "."), strings.ToLower(a.englishName))
}
