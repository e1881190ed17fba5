package ledger

import (
	"io/fs"

	"otomo/internal/sys/text"
)

// A File is a whole file of ours.
type File string

func (f File) claim() record { return claimWhole(content{}.with(string(f))) }

func (f File) byHand() string { return "" }

func (f File) put(now content, r *record, force bool) (edit, error) {
	return putWhole(now, now.with(string(f)), r, force), nil
}

// A Starter is a file for the user to make their own. It is written only where
// there is none, and removed only while it is as we wrote it.
type Starter string

func (s Starter) claim() record {
	r := File(s).claim()
	r.Starter = true
	return r
}

func (s Starter) byHand() string { return "" }

func (s Starter) put(now content, r *record, _ bool) (edit, error) {
	if now.exists() {
		return edit{content: now}, nil
	}
	return File(s).put(now, r, false)
}

// A Link is a symlink of ours, to the path that it holds.
type Link string

func (l Link) content() content { return content{mode: fs.ModeSymlink, text: string(l)} }

func (l Link) claim() record { return claimWhole(l.content()) }

func (l Link) byHand() string { return "" }

func (l Link) put(now content, r *record, force bool) (edit, error) {
	return putWhole(now, l.content(), r, force), nil
}

// identity leaves out permissions, which the user may change freely.
func identity(c content) string { return c.mode.Type().String() + c.text }

func claimWhole(c content) record {
	return record{Kind: wholeKind, Ours: []string{text.Hash(identity(c))}}
}

func putWhole(now, want content, r *record, force bool) edit {
	theirs := now.exists() && now != want && !r.owns(identity(now))
	if theirs && !force {
		switch {
		case len(r.Ours) > 0:
			return edit{content: now, kept: "you changed it; --force replaces it, with a backup"}
		case now.isLink():
			return edit{content: now, kept: "it is a link to " + now.text + "; --force replaces the link, with a backup"}
		}
		return edit{content: now, kept: "Otomo did not write it; --force replaces it, with a backup"}
	}
	r.Ours = claimWhole(want).Ours
	return edit{content: want, lossy: theirs}
}

func takeWhole(now content, r *record, force bool) (edit, error) {
	var before content
	if r.Displaced != "" {
		var err error
		if before, err = load(r.Displaced); err != nil {
			return edit{}, err
		}
	}
	theirs := now.exists() && now != before && !r.owns(identity(now))
	switch {
	case theirs && r.Starter:
		return edit{content: now}, nil
	case theirs && !force:
		return edit{content: now, kept: "you changed it; --force removes it, with a backup"}, nil
	}
	return edit{content: before, lossy: theirs}, nil
}
