package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// An Import is what the settings of MCP Server for Omarchy add to a config.
// Only what restricts is carried over, so an import never opens anything.
type Import struct {
	From     string   `json:"from"`
	Deny     []string `json:"deny"`
	Disabled []string `json:"disabled"`
	// Left describes the settings that stay behind, and what to do about each.
	Left []string `json:"left"`
}

// ErrNothingToImport says that a folder holds none of that server's files.
var ErrNothingToImport = errors.New("there are no settings of MCP Server for Omarchy")

// ImportDir returns that server's folder, given Otomo's own config folder.
func ImportDir(configDir string) string {
	return filepath.Join(filepath.Dir(configDir), "omarchy", "mcp")
}

// PlanImport reads the settings in dir, and leaves out those that c has.
func (c *Config) PlanImport(dir string) (*Import, error) {
	im := &Import{From: dir, Deny: []string{}, Disabled: []string{}, Left: []string{}}
	found := false
	for _, name := range []string{"config.toml", "permissions.json", "permissions.local.json"} {
		path := filepath.Join(dir, name)
		source, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		found = true
		parse := im.addPermissions
		if name == "config.toml" {
			parse = im.addConfig
		}
		if len(bytes.TrimSpace(source)) > 0 {
			if err := parse(c, source); err != nil {
				return nil, fmt.Errorf("cannot read %s, so nothing is imported: %w", path, err)
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("%w in %s", ErrNothingToImport, dir)
	}
	im.Deny, im.Disabled = missing(im.Deny, c.Policy.Deny), missing(im.Disabled, c.Tools.Disabled)
	return im, nil
}

func (im *Import) addConfig(c *Config, source []byte) error {
	var old struct {
		Server struct{ Port int }
		Tools  struct{ Disabled []string }
		Policy struct {
			Deny, Allow []string
			AllowGroups []string `toml:"allow_groups"`
			Ask         *bool
		}
	}
	if err := toml.Unmarshal(source, &old); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			return fmt.Errorf("line %d: %w", line, err)
		}
		return err
	}
	im.Deny, im.Disabled = append(im.Deny, old.Policy.Deny...), append(im.Disabled, old.Tools.Disabled...)
	im.leave("allow %q: add it to policy.allow to run it unasked", missing(old.Policy.Allow, c.Policy.Allow))
	im.leave("allow the group %q: add it to policy.allow_groups to run it unasked", missing(old.Policy.AllowGroups, c.Policy.AllowGroups))
	if old.Policy.Ask != nil && !*old.Policy.Ask {
		im.leaveRefusing(c)
	}
	if port := old.Server.Port; port != 0 && port != c.Server.Port {
		im.Left = append(im.Left, fmt.Sprintf("port %d: `otomo config set server.port %[1]d`, once the other server is off", port))
	}
	return nil
}

func (im *Import) addPermissions(c *Config, source []byte) error {
	type rule struct{ Matcher string }
	var old struct {
		Permissions struct {
			GuardedDefault   string
			Deny, Ask, Allow []rule
		}
	}
	if err := json.Unmarshal(source, &old); err != nil {
		return err
	}
	matchers := func(rules []rule) (routes []string) {
		for _, r := range rules {
			// Our rules cover all that is under a route as they are.
			routes = append(routes, strings.TrimSuffix(strings.TrimSpace(r.Matcher), " *"))
		}
		return routes
	}
	deny := matchers(old.Permissions.Deny)
	if slices.Contains(deny, "") {
		return errors.New("a deny rule has no matcher")
	}
	im.Deny = append(im.Deny, deny...)
	im.leave("allow %q: add its routes to policy.allow to run them unasked", missing(matchers(old.Permissions.Allow), c.Policy.Allow))
	im.leave("ask for %q: Otomo asks by effect; add it to policy.deny if it must never run unasked", missing(matchers(old.Permissions.Ask), c.Policy.Deny))
	if strings.EqualFold(old.Permissions.GuardedDefault, "deny") {
		im.leaveRefusing(c)
	}
	return nil
}

func (im *Import) leave(format string, rules []string) {
	for _, rule := range rules {
		im.Left = append(im.Left, fmt.Sprintf(format, rule))
	}
}

func (im *Import) leaveRefusing(c *Config) {
	const note = "refuse instead of asking: `otomo config set policy.ask false`, which holds for the assistant too"
	if c.Policy.Ask && !slices.Contains(im.Left, note) {
		im.Left = append(im.Left, note)
	}
}

// missing returns the items that have lacks, each once, whatever their case or spacing.
func missing(items, have []string) []string {
	tidy := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	known, lacking := map[string]bool{"": true}, []string{}
	for i, item := range slices.Concat(have, items) {
		key := strings.ToLower(tidy(item))
		if !known[key] && i >= len(have) {
			lacking = append(lacking, tidy(item))
		}
		known[key] = true
	}
	return lacking
}

// Apply adds the import to the file at path, whose settings are c.
func (im *Import) Apply(path string, c *Config) error {
	if len(im.Deny) > 0 {
		if err := Set(path, "policy.deny", Literal(slices.Concat(c.Policy.Deny, im.Deny))); err != nil {
			return err
		}
	}
	if len(im.Disabled) > 0 {
		return Set(path, "tools.disabled", Literal(slices.Concat(c.Tools.Disabled, im.Disabled)))
	}
	return nil
}
