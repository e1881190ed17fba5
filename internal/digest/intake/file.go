package intake

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine leaves room for a picture written out as numbers.
const maxLine = 32 << 20

// Read yields the notifications of a JSON Lines file of Notify arguments. Each
// has its line's number as its ID. A bad line yields an error that names it,
// and reading goes on; blank lines yield nothing.
func Read(r io.Reader) iter.Seq2[Notification, error] {
	return func(yield func(Notification, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxLine)
		last := map[string]string{}  // each app's latest chain
		named := map[string]string{} // chains by app and replaces_id
		number := 0
		for lines.Scan() {
			number++
			line := bytes.Trim(lines.Bytes(), " \t\r\ufeff")
			if len(line) == 0 {
				continue
			}
			n, replaces, err := parseLine(line)
			n.ID = strconv.Itoa(number)
			if err != nil {
				err = fmt.Errorf("line %d: %w", number, err)
			} else {
				if replaces != "" && replaces != "0" {
					// A file lacks the server's replies, so a new id means the app's latest.
					key := replaces + " " + n.App
					n.Replaces = cmp.Or(named[key], last[n.App])
					named[key] = cmp.Or(n.Replaces, n.ID)
				}
				last[n.App] = cmp.Or(n.Replaces, n.ID)
			}
			if !yield(n, err) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Notification{}, fmt.Errorf("line %d: it is over %d MiB; write one notification a line", number+1, maxLine>>20))
		} else if err != nil {
			yield(Notification{}, err)
		}
	}
}

// A scalar is a JSON string, number or boolean, as text. Anything else is empty.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case '{': // a variant, as busctl prints it
		var variant struct{ Data scalar }
		err := json.Unmarshal(data, &variant)
		*s = variant.Data
		return err
	case '[', 'n':
	default:
		*s = scalar(data)
	}
	return nil
}

// arguments are those of Notify, by the specification's names.
type arguments struct {
	App      *scalar `json:"app_name"`
	Replaces scalar  `json:"replaces_id"`
	Icon     scalar  `json:"app_icon"`
	Summary  *scalar
	Body     *scalar
	Hints    map[string]scalar
	Time     scalar
	// Payload holds them in order, as `busctl monitor --json=short` prints them.
	Payload struct{ Data json.RawMessage }
}

func parseLine(line []byte) (n Notification, replaces string, err error) {
	var args arguments
	if line[0] == '[' {
		if rest := bytes.TrimSpace(line[1:]); len(rest) == 0 || rest[0] == '{' {
			return n, "", errors.New("the file is one JSON array; make JSON Lines of it with `jq -c '.[]'`")
		}
		args.Payload.Data = line
	} else {
		err = json.Unmarshal(line, &args)
	}
	if err == nil && args.Payload.Data != nil {
		err = json.Unmarshal(args.Payload.Data, &[]any{&args.App, &args.Replaces, &args.Icon, &args.Summary, &args.Body, new(scalar), &args.Hints})
	}
	// The decoder's own errors may quote the line, and so a secret.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.EqualFold(wrong.Field, "hints") {
		return n, "", errors.New(`"hints" must be an object, such as {"urgency": 2}`)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return n, "", fmt.Errorf("not valid JSON at byte %d; write one whole object a line", syntax.Offset)
	}
	if err != nil || args.Summary == nil && args.Body == nil {
		return n, "", errors.New(`not a notification; write one JSON object a line, such as {"app_name": "Slack", "summary": "Ada", "body": "Hello"}`)
	}
	get := func(s *scalar) string { return string(*cmp.Or(s, new(scalar))) }
	n = Notification{App: get(args.App), Icon: string(args.Icon), Summary: get(args.Summary), Body: get(args.Body), Hints: map[string]string{}}
	for name, value := range args.Hints {
		n.Hints[strings.ToLower(name)] = string(value)
	}
	n.Time = parseTime(string(args.Time))
	return n, string(args.Replaces), nil
}

// parseTime reads RFC 3339, a local time, or Unix seconds or milliseconds. The time is optional, so anything else is none.
func parseTime(s string) time.Time {
	if n, err := strconv.ParseFloat(s, 64); err == nil && n > 0 && n < 1e14 {
		if n < 1e11 {
			n *= 1000
		}
		return time.UnixMilli(int64(n))
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(s, " ", "T", 1), time.Local); err == nil {
			return t
		}
	}
	return time.Time{}
}
