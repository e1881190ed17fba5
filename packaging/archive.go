package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"otomo"
	"otomo/internal/cli"
)

// sharedFiles returns what is the same for every architecture, laid out as under /usr.
func sharedFiles(date time.Time) (files, error) {
	tree := files{"share/man/man1/otomo.1": manual(cli.Commands(), date)}
	for dir, patterns := range map[string][]string{
		"share/omarchy-plugins/" + otomo.PluginID: {"manifest.json", "bin", "qml", "LICENSE"},
		"share/doc/otomo":                         {"README.md", "SECURITY.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs"},
		"share/licenses/otomo":                    {"LICENSE"},
	} {
		listed, err := run(nil, append([]string{"git", "ls-files", "-z", "--"}, patterns...)...)
		if err != nil {
			return nil, err
		}
		for name := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }) {
			if tree[path.Join(dir, name)], err = os.ReadFile(name); err != nil {
				return nil, err
			}
		}
	}
	root := cli.Commands()
	for name, write := range map[string]func(io.Writer) error{
		"share/bash-completion/completions/otomo":    func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"share/fish/vendor_completions.d/otomo.fish": func(w io.Writer) error { return root.GenFishCompletion(w, true) },
		"share/zsh/site-functions/_otomo":            root.GenZshCompletion,
	} {
		var script bytes.Buffer
		if err := write(&script); err != nil {
			return nil, err
		}
		tree[name] = script.Bytes()
	}
	return tree, nil
}

// archive packs a tree under one folder. It has no entries for folders, so that
// unpacking it over ~/.local leaves the modes of the user's own as they are.
func archive(folder string, tree files, date time.Time) ([]byte, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	w := tar.NewWriter(zip)
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		header := &tar.Header{Name: path.Join(folder, name), Size: int64(len(tree[name])), Mode: 0o644, ModTime: date}
		if path.Base(path.Dir(name)) == "bin" {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(tree[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zip.Close())
	return packed.Bytes(), err
}
