package source

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"otomo/internal/sys/text"
)

// maxStatus bounds what is shown of a status or an error.
const maxStatus = 400

func keyName(source, id string) string { return "source/" + source + "/" + id }

// query gathers what a read needs, its secrets too.
func (h *Hub) query(ctx context.Context, source Source, s setup) (Query, error) {
	q := Query{Now: h.deps.Now(), Cursor: s.Cursor, Values: s.Values, Categories: []string{}}
	for _, c := range categories(source, s) {
		if c.On {
			q.Categories = append(q.Categories, c.ID)
		}
	}
	// An unlock prompt that nobody answers must not hold the source's turn for ever.
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for _, f := range source.Fields {
		if !f.Secret || !s.has(f) {
			continue
		}
		value, err := h.deps.Keys.Get(ctx, keyName(source.Name, f.ID))
		if err != nil || value == "" {
			return q, cmp.Or(err, fmt.Errorf("the keyring no longer holds %s; set it again", f.Label))
		}
		q.Values[f.ID] = value
	}
	for _, a := range s.Addresses {
		location := a.Where
		if slices.Contains(s.Secrets, a.ID) {
			var err error
			if location, err = h.deps.Keys.Get(ctx, keyName(source.Name, a.ID)); err != nil {
				return q, err
			}
		}
		q.Addresses = append(q.Addresses, Address{a, location})
	}
	return q, nil
}

// putSecret saves a secret. The setup names it first, so that none is ever left behind unlisted.
func (h *Hub) putSecret(ctx context.Context, e *entry, s *setup, id, secret string) error {
	before := s.clone()
	if !slices.Contains(s.Secrets, id) {
		s.Secrets = append(s.Secrets, id)
	}
	if err := h.save(ctx, e, *s); err != nil {
		return err
	}
	if _, err := h.deps.Keys.Set(ctx, keyName(e.name, id), secret); err != nil {
		return errors.Join(err, h.save(context.WithoutCancel(ctx), e, before))
	}
	return nil
}

func (h *Hub) dropSecrets(ctx context.Context, e *entry, s *setup, ids ...string) error {
	for _, id := range slices.Clone(ids) {
		if i := slices.Index(s.Secrets, id); i >= 0 {
			if err := h.deps.Keys.Delete(ctx, keyName(e.name, id)); err != nil {
				return err
			}
			s.Secrets = slices.Delete(s.Secrets, i, i+1)
		}
	}
	return nil
}

// Secrets returns those that have been used, for erasing from what tools return.
func (h *Hub) Secrets() (secrets []string) {
	for _, key := range h.deps.Keys.Known() {
		if u, err := url.Parse(key); err == nil && u.Host != "" {
			secrets = append(secrets, tokensIn(u)...) // most addresses are public, and pages link to them
		} else {
			secrets = append(secrets, key)
		}
	}
	return secrets
}

// tokensIn returns the parts of an address that let its holder in.
func tokensIn(u *url.URL) (tokens []string) {
	const shortest = 16
	if password, ok := u.User.Password(); ok && password != "" {
		tokens = append(tokens, password)
	}
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for part := range strings.FieldsFuncSeq(u.Path+"?"+u.RawQuery, isBreak) {
		if len(part) >= shortest && strings.ContainsFunc(part, unicode.IsDigit) {
			tokens = append(tokens, part)
		}
	}
	for name, values := range u.Query() {
		for _, v := range values {
			if len(v) >= shortest && (namesSecret(name) || looksRandom(v)) {
				tokens = append(tokens, v)
			}
		}
	}
	return tokens
}

func namesSecret(parameter string) bool {
	name := strings.ToLower(parameter)
	return slices.ContainsFunc([]string{"token", "key", "secret", "auth", "pass", "password", "sig", "signature"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// looksRandom tells a token from the words of a search or a category, which a feed's entries repeat.
func looksRandom(value string) bool {
	changes, last := 0, 0
	for _, r := range value {
		kind := slices.IndexFunc([]func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit}, func(is func(rune) bool) bool { return is(r) })
		if kind > 0 && last >= 0 && kind != last {
			changes++
		}
		last = kind
	}
	return changes >= 4
}

func secretsOf(source Source, q Query) (secrets []string) {
	for _, f := range source.Fields {
		if value := q.Values[f.ID]; f.Secret && value != "" {
			secrets = append(secrets, value, url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)))
		}
	}
	for _, a := range q.Addresses {
		if u, err := url.Parse(a.Location); err == nil && u.Host != "" {
			secrets = append(secrets, tokensIn(u)...)
		}
	}
	return secrets
}

// conceal takes secrets out of everything that a read brought back.
func conceal(secrets []string, found Reading, err error) (Reading, error) {
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, "[secret]")
	}
	erase := strings.NewReplacer(pairs...).Replace
	for i := range found.Items {
		it := &found.Items[i]
		it.Name, it.Title, it.Body = erase(it.Name), erase(it.Title), erase(it.Body)
		if erase(it.Open.URL) != it.Open.URL {
			it.Open.URL = ""
		}
	}
	for id, title := range found.Titles {
		found.Titles[id] = erase(title)
	}
	if found.Status = text.Line(erase(found.Status), maxStatus); err != nil {
		err = errors.New(text.Line(strings.ReplaceAll(strings.TrimSpace(erase(err.Error())), "\n", "; "), maxStatus))
	}
	return found, err
}
