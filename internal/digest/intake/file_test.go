package intake

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"otomo/internal/testenv"
)

func readAll(content string) (got []string) {
	for n, err := range Read(strings.NewReader(content)) {
		if err != nil {
			got = append(got, err.Error())
		} else {
			it := Classify(n)
			got = append(got, fmt.Sprint(it.Source, "|", it.Title, "|", it.Body, "|", it.Urgency))
		}
	}
	return got
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	const line = `{"app_name":"raid","summary":"Défaut","body":"md0","hints":{"urgency":2}}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line + "\r\n")
	testenv.Must(t, err)
	for _, content := range []string{
		line, "\ufeff" + line + "\r\n", "\n \t\r\n  " + line + "  \n\n", wide,
		`{"App_Name":"raid","SUMMARY":"Défaut","Body":"md0","Hints":{"Urgency":"2"},"replaces_id":null,"extra":[1]}`,
		`{"app_name":"raid","summary":"Défaut","body":"md0","hints":{"urgency":2.0}}`,
		`["raid",0,"","Défaut","md0",[],{"urgency":2,"image-data":[1,[2]]},-1]`,
		`{"type":"method_call","member":"Notify","payload":{"type":"susssasa{sv}i","data":["raid",0,"","Défaut","md0",[],{"urgency":{"type":"y","data":2}},-1]}}`,
	} {
		if got := readAll(content); len(got) != 1 || got[0] != "raid|Défaut|md0|critical" {
			t.Errorf("%q gave %q", content, got)
		}
	}
}

func TestABadLineIsNamedWithoutBeingQuoted(t *testing.T) {
	for _, bad := range []string{`{"summary":"hunter2`, `hunter2`, `null`, `{}`, `[]`, `[{"summary":"hunter2"},{},{},{},{}]`, `"hunter2"`, `{"summary":"x","hints":["hunter2"]}`} {
		got := readAll("\n" + bad + "\n" + `{"body":"next"}`)
		if len(got) != 2 || !strings.HasPrefix(got[0], "line 2: ") || strings.Contains(got[0], "hunter2") || got[1] != "unknown||next|normal" {
			t.Errorf("%s gave %q", bad, got)
		}
	}
}

func TestAFileFollowsReplacementsByApp(t *testing.T) {
	var content, ids strings.Builder
	for _, call := range []string{`"a",0`, `"b",0`, `"a",57`, `"a",0`, `"a",57`, `"c",9`} {
		fmt.Fprintln(&content, "[", call, `,"","title","body"]`)
	}
	for n, err := range Read(strings.NewReader(content.String())) {
		testenv.Must(t, err)
		ids.WriteString(Classify(n).ID)
	}
	if ids.String() != "121416" {
		t.Errorf("the ids are %s", &ids)
	}
}

func TestATimeIsReadInSecondsOrMilliseconds(t *testing.T) {
	for _, written := range []string{"1799746200", "1799746200000", "2027-01-12 10:30:00+01:00"} {
		if got := parseTime(written).Unix(); got != 1799746200 {
			t.Errorf("%s is %d", written, got)
		}
	}
}
