package files

import (
	"bufio"
	"bytes"
	"testing"
)

func FuzzText(f *testing.F) {
	f.Add([]byte("\ufeffone\r\ntwo\nthree\xff\r\n"), "two")
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"), "a\n")
	f.Fuzz(func(t *testing.T, content []byte, old string) {
		last := 0
		_ = eachLine(t.Context(), bufio.NewReaderSize(bytes.NewReader(content), sniffed), false, func(number int, line []byte) bool {
			if last++; number != last || len(line) == 0 {
				t.Fatalf("line %d is %q, as number %d", last, line, number)
			}
			return true
		})
		d, err := decode(content)
		if err != nil || old == "" {
			return
		}
		if edited, err := d.replace(toLF(old), "\x01"); err == nil && len(toLF(edited)) != len(toLF(d.text))-len(toLF(old))+1 {
			t.Errorf("replacing %q in %q gave %q", old, d.text, edited)
		}
	})
}
