package gate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"otomo/internal/config"
	"otomo/internal/gate/paths"
	"otomo/internal/sys/text"
)

// raise applies the rules that hold for every tool. They never lower an effect.
func (g *Gate) raise(c *Caller, a Action) Action {
	ask := func(reason string, scope *Scope) {
		if a.Effect.Safe() {
			a.Effect, a.Reason, a.Scope = Consequential, reason, scope
			// An allow rule names the command, not what this call would expose.
			a.exposes = true
		} else {
			a.Reason = strings.TrimPrefix(a.Reason+"; "+reason, "; ")
		}
	}
	if len(a.Reads)+len(a.Touches) > 0 {
		files := g.guard.Now()
		for i, path := range slices.Concat(a.Reads, a.Touches) {
			switch class := files.Classify(path); {
			case class == paths.Own:
				a.Forbidden = Closed(path).Message
				return a
			case class == paths.Secret && i < len(a.Reads) && !a.exposes:
				ask(path+" may hold secrets, which the model would see", nil)
				a.exposes, a.Scope = true, nil
			}
		}
	}
	if a.Query != nil {
		if reason, scope := g.judgeQuery(c, a.Query); reason != "" {
			ask(reason, scope)
		}
	}
	if u := a.Opens; u != nil && (a.Unseen || !c.mayOpen(u)) && !g.Given(c, u) {
		ask("an address can carry data out, and you did not give this one", &Scope{Key: "host:" + u.Host, Words: "open any address on " + u.Host})
	}
	if a.Remembers && !c.Vouches(a.Detail) {
		ask("this may come from outside text, and it would shape later answers", nil)
	}
	if c.ReadOnly && a.Effect != Read {
		a.Forbidden = "the user has made this client read-only, and this does more than read; do not try another way"
	}
	return a
}

// check returns the policy, or the refusal that no answer can lift.
func (g *Gate) check(a Action) (config.Policy, *Refusal) {
	cfg, err := g.config.Policy()
	if err != nil {
		return config.Policy{}, refuse(a, err.Error())
	}
	return cfg.Policy, bar(cfg.Policy, a)
}

func bar(policy config.Policy, a Action) (refusal *Refusal) {
	if rule := denial(policy.Deny, a); rule != "" {
		refusal = refuse(a, fmt.Sprintf("the user's policy denies %q; do not try another way", rule))
		refusal.Rule = rule
	} else if a.Forbidden != "" {
		refusal = refuse(a, a.Forbidden)
	} else if a.Effect == Root {
		refusal = refuse(a, "this needs root, and Otomo never runs anything as root; the user can run it in a terminal")
		refusal.Command = text.Visible(a.Detail)
	}
	return refusal
}

func refuse(a Action, message string) *Refusal {
	return &Refusal{Message: message, Effect: a.Effect, Tier: a.Effect.Tier()}
}

// denial returns the first rule that begins any spelling of the action.
func denial(rules []string, a Action) string {
	if len(rules) == 0 {
		return ""
	}
	spellings := append([]string{a.Tool, a.Route + " " + strings.Join(a.Args, " ")}, a.Spellings...)
	for i, s := range spellings {
		spellings[i] = normal(s)
	}
	for _, rule := range rules {
		prefix := normal(rule)
		if strings.TrimSpace(rule) == "*" {
			return rule
		}
		for _, s := range spellings {
			if prefix != "" && (strings.HasPrefix(s, prefix) || strings.HasPrefix(s, "omarchy "+prefix)) {
				return rule
			}
		}
	}
	return ""
}

// allows reports whether the config spares an action its card. A group's name
// is too broad to vouch for code, or for a route that nobody has reviewed.
func allows(policy config.Policy, a Action) bool {
	if a.Route == "" || a.Effect == Sends || a.exposes {
		return false
	}
	route := normal(a.Route)
	names := func(rule string) bool { return normal(rule) == route || "omarchy "+normal(rule) == route }
	inGroup := func(group string) bool { return strings.EqualFold(group, a.Group) }
	return slices.ContainsFunc(policy.Allow, names) ||
		a.Effect == Consequential && a.Group != "" && slices.ContainsFunc(policy.AllowGroups, inGroup)
}

// normal spells a command as lower-case words, each followed by one space, so
// that "omarchy-theme-set" and "Omarchy theme set *" are the same.
func normal(s string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool {
		return unicode.IsSpace(r) || r == '-' || r == '.' || r == '*'
	}) {
		b.WriteString(word + " ")
	}
	return b.String()
}

// Closed is the refusal of one of Otomo's own files.
func Closed(path string) *Refusal {
	return &Refusal{Message: path + " is Otomo's own, and closed to every tool", Tier: Root.Tier()}
}
