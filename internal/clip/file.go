package clip

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/text"
)

const (
	// maxFileText leaves room for a full tray of files, with their headings, in one question.
	maxFileText = 250 << 10
	maxOffers   = 8
)

// DecodeText returns the text in a file, however it was saved.
func DecodeText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 || bytes.HasPrefix(data, []byte("%PDF-")) {
		return "", errors.New("it is neither text nor a PNG, JPEG, GIF or WebP picture")
	}
	return strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n "), nil
}

// ReadFile makes an item of a text file or a picture.
func ReadFile(path string) (*Item, error) {
	item, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot attach %s: %w", text.Line(filepath.Base(path), maxName), fspath.Cause(err))
	}
	return item, nil
}

func readFile(path string) (*Item, error) {
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, api.MaxImage+1))
	if err != nil {
		return nil, err
	}
	if screen.IsImage(data) {
		return readImage(filepath.Base(path), data)
	}
	words, err := DecodeText(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; name it in your question instead", err)
	case len(words) > maxFileText || len(data) > api.MaxImage:
		return nil, fmt.Errorf("it has more than %d KiB of text; name it in your question instead", maxFileText>>10)
	case words == "":
		return nil, errors.New("it is empty")
	}
	return newItem(filepath.Base(path), "The file "+path, nil).finish(words), nil
}

func readImage(name string, data []byte) (*Item, error) {
	if len(data) > api.MaxImage {
		return nil, fmt.Errorf("the picture is larger than %d MiB", api.MaxImage>>20)
	}
	picture, _, err := screen.Load(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return newItem(name, name, picture).finish(""), nil
}

// Paste makes items of the files or the picture on the clipboard. There are none
// if it holds text, also where a spreadsheet offers a picture of it.
func Paste(ctx context.Context, display *screen.Screen) ([]*Item, error) {
	// A clipboard that is secret, or cannot be read, has no types; its text is pasted all the same.
	offer, _ := display.Paste(ctx, "text/uri-list")
	if paths := localFiles(string(offer.Data)); paths != nil {
		return readFiles(paths)
	}
	if offer.Types == nil || slices.ContainsFunc(offer.Types, func(t string) bool { return strings.HasPrefix(t, "text/plain") }) {
		return nil, nil
	}
	picture, err := display.PasteUpTo(ctx, api.MaxImage+1, "image/png", "image/jpeg", "image/webp", "image/gif")
	if err != nil || picture.Type == "" {
		return nil, err
	}
	item, err := readImage("Pasted picture", picture.Data)
	if err != nil {
		return nil, fmt.Errorf("cannot attach the clipboard: %w", err)
	}
	return []*Item{item}, nil
}

func localFiles(list string) (paths []string) {
	for line := range strings.Lines(list) {
		if u, err := url.Parse(strings.TrimSpace(line)); err == nil && u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") {
			paths = append(paths, u.Path)
		}
	}
	return paths
}

func readFiles(paths []string) (items []*Item, err error) {
	if len(paths) > MaxItems {
		return nil, fmt.Errorf("a question takes %d attachments, not %d", MaxItems, len(paths))
	}
	items = make([]*Item, len(paths))
	for i, path := range paths {
		if items[i], err = ReadFile(path); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// Expand reads a path as it is typed in the panel, where it starts at home.
func Expand(home, typed string) string {
	if filepath.IsAbs(typed) {
		return typed
	}
	return filepath.Join(home, strings.TrimPrefix(typed, "~/"))
}

// Complete lists the files and folders that a typed path could mean: those that
// start with its last part, then those that hold it, in any case.
func Complete(home, typed string) []api.FileOffer {
	folder, part := filepath.Split(typed)
	entries, _ := os.ReadDir(Expand(home, folder)) // a folder that is not there has nothing to offer
	part = strings.ToLower(part)
	offers := []api.FileOffer{}
	for _, atStart := range []bool{true, false} {
		for _, entry := range entries {
			name := entry.Name()
			at := strings.Index(strings.ToLower(name), part)
			if at < 0 || (at == 0) != atStart || name[0] == '.' && !strings.HasPrefix(part, ".") {
				continue
			}
			if info, err := os.Stat(Expand(home, folder+name)); err == nil && info.IsDir() {
				name += "/"
			}
			if offers = append(offers, api.FileOffer{Path: folder + name, Name: text.Line(name, maxName)}); len(offers) == maxOffers {
				return offers
			}
		}
	}
	return offers
}
