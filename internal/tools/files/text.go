package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"otomo/internal/sys/redact"
)

var errBinary = errors.New("it is binary, not text")

// sniffed is how many bytes tell text from binary.
const sniffed = 8 << 10

// encodingOf tells a file's encoding by its start. Plain bytes pass unchanged,
// so that an edit spares whatever is not UTF-8.
func encodingOf(head []byte) (encoding.Encoding, error) {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM), nil
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM), nil
	case bytes.HasPrefix(head, []byte("%PDF-")) || bytes.IndexByte(head[:min(len(head), sniffed)], 0) >= 0:
		return nil, errBinary
	case bytes.HasPrefix(head, []byte("\ufeff")):
		return unicode.UTF8BOM, nil
	}
	return encoding.Nop, nil
}

// maxLine is how many bytes of one line are looked at.
const maxLine = 1 << 20

// eachLine calls visit with each line of a text file, in UTF-8 and ending in a
// plain newline if it had any, until visit returns false. Unless reveal is set, it
// hides the body of a private key, which the redactor knows only beside its header.
func eachLine(ctx context.Context, r *bufio.Reader, reveal bool, visit func(number int, line []byte) bool) error {
	head, _ := r.Peek(sniffed) // an error comes again below
	enc, err := encodingOf(head)
	if err != nil {
		return err
	}
	if enc != encoding.Nop {
		r = bufio.NewReader(enc.NewDecoder().Reader(r))
	}
	var line []byte
	inKey := false
	for number := 1; ctx.Err() == nil; {
		piece, err := r.ReadSlice('\n')
		if len(line) < maxLine {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil && err != io.EOF {
			return err
		}
		if bytes.HasSuffix(line, []byte("\r\n")) {
			line = append(line[:len(line)-2], '\n')
		}
		switch body := bytes.TrimSpace(line); {
		case bytes.HasSuffix(body, []byte("PRIVATE KEY-----")) || bytes.HasSuffix(body, []byte("PRIVATE KEY BLOCK-----")):
			inKey = !reveal && bytes.Contains(body, []byte("-----BEGIN"))
		case inKey && isBase64(body):
			line = append(line[:0], redact.Mark+"\n"...)
		case inKey && (len(body) == 0 || bytes.Contains(body, []byte(": "))): // the headers of an OpenPGP or encrypted key
		default:
			inKey = false
		}
		if len(line) == 0 || !visit(number, line) || err != nil {
			return nil
		}
		line, number = line[:0], number+1
	}
	return ctx.Err()
}

func isBase64(line []byte) bool {
	return len(line) > 0 && len(bytes.Trim(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")) == 0
}

// A document is a text file, with how it was saved.
type document struct {
	text     string
	encoding encoding.Encoding
	// crlf is set when most lines end so.
	crlf bool
}

func decode(content []byte) (document, error) {
	enc, err := encodingOf(content)
	if err != nil {
		return document{}, err
	}
	decoded, err := enc.NewDecoder().Bytes(content)
	if err != nil {
		return document{}, err
	}
	d := document{text: string(decoded), encoding: enc}
	d.crlf = 2*strings.Count(d.text, "\r\n") > strings.Count(d.text, "\n")
	if again, err := d.encode(d.text); err != nil || !bytes.Equal(again, content) {
		return document{}, errors.New("its encoding is damaged")
	}
	return d, nil
}

func (d document) encode(text string) ([]byte, error) {
	return d.encoding.NewEncoder().Bytes([]byte(text))
}

// ending gives new text the document's line ends.
func (d document) ending(text string) string {
	if d.crlf {
		return strings.ReplaceAll(toLF(text), "\n", "\r\n")
	}
	return text
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// offset turns an offset in toLF(d.text) into one in d.text.
func (d document) offset(n int) int {
	at := 0
	for range n {
		if strings.HasPrefix(d.text[at:], "\r\n") {
			at++
		}
		at++
	}
	return at
}
