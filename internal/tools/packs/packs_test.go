package packs_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/tools/files"
	"otomo/internal/tools/packs"
	"otomo/internal/tools/packs/packstest"
	"otomo/internal/tools/toolstest"
)

type bench struct {
	*toolstest.Bench
	packs         []*packs.Pack
	hey, basecamp *packstest.Program
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	b := &bench{Bench: toolstest.New(t)}
	b.hey, b.basecamp = packstest.Install(b.Bin, "hey"), packstest.Install(b.Bin, "basecamp")
	files.Register(b.Box)
	b.packs = packs.Register(b.Box)
	b.basecamp.Answer("projects list", `[{"id":7,"name":"Launch"},{"id":8,"name":"Launch party"},{"id":9,"name":"Twin"},{"id":10,"name":"twin"}]`)
	b.basecamp.Answer("show 70", `{"id":70,"type":"Todolist","title":"Before Friday","bucket":{"id":7,"name":"Launch"}}`)
	b.hey.Answer("reply 5", `{"subject":"Re: Lunch","from":{"email_address":"me@hey.example"},"to":["ann@example.org"],"cc":["bo@example.org"],"bcc":[]}`)
	return b
}

func (b *bench) last() packstest.Call {
	calls := append(b.hey.Calls(), b.basecamp.Calls()...)
	if len(calls) == 0 {
		return packstest.Call{}
	}
	return calls[len(calls)-1]
}

func TestReadsRunUnaskedAndAreOutsideText(t *testing.T) {
	b := newBench(t)
	for _, c := range [][3]string{
		{"email_inbox", `{"box":"feed"}`, "box view feedbox --limit=30"},
		{"email_search", `{"query":"--all"}`, "search --page=1 -- --all"},
		{"email_read", `{"topic_id":"5"}`, "thread read 5 --allow-partial"},
		{"calendar_events", `{"date":"2027-03-01","span":"week"}`, "event week 2027-03-01"},
		{"calendar_todos", `{}`, "todo list --all"},
		{"basecamp_projects", `{}`, "projects list --all"},
		{"basecamp_search", `{"query":"types"}`, `search --limit=20 -- "types"`},
		{"basecamp_todos", `{}`, "assignments list"},
		{"basecamp_todos", `{"project":"launch"}`, "todos list --in=7 --limit=100"},
		{"basecamp_read", `{"id":70}`, "show 70"},
	} {
		b.NextTurn()
		testenv.Contains(t, b.OK(c[0], c[1]).JSON, `"untrusted"`)
		if got := b.last().Args; got != "--json "+c[2] || !b.Caller.Exposed.Load() {
			t.Errorf("%s ran %q, want %q", c[0], got, c[2])
		}
	}
}

func TestEveryWriteIsReviewedWholeAndOnlyOnce(t *testing.T) {
	b := newBench(t)
	b.Configure("policy.dangerous_auto_approve = true")
	long := strings.Repeat("word ", 3999) + "end"
	for _, c := range []struct{ tool, args, card, argv, stdin string }{
		{
			"email_send", `{"to":"Ann <ann@example.org>; bo@example.org","bcc":"cy@example.org","subject":"--draft\nHi","body":"` + long + `"}`,
			"To: ann@example.org, bo@example.org\nBcc: cy@example.org\nSubject: --draft Hi\n\n" + long,
			"compose --subject=--draft Hi --to=ann@example.org,bo@example.org --bcc=cy@example.org", long,
		},
		{
			"email_reply", `{"topic_id":5,"body":"Yes\r\nplease\u202e","draft":true}`,
			"From: me@hey.example\nTo: ann@example.org\nCc: bo@example.org\nSubject: Re: Lunch\n\nYes\nplease<U+202E>",
			"reply 5 --replace-recipients --to=ann@example.org --cc=bo@example.org --draft", "Yes\nplease\u202e",
		},
		{
			"calendar_add_event", `{"title":"-1 day","date":"2027-03-01","start":"2 PM"}`,
			"Title: -1 day\nStarts: 2027-03-01 14:00\nEnds: an hour later", "event add --starts-on=2027-03-01 --start-time=14:00 -- -1 day", "",
		},
		{"calendar_add_todo", `{"title":"Milk","date":"2027-03-01"}`, "Title: Milk\nDate: 2027-03-01", "todo add --date=2027-03-01", "Milk"},
		{"basecamp_add_todo", `{"project":"LAUNCH","title":"Ship"}`, "Project: Launch\nTitle: Ship", "todos create - --in=7 --loose", "Ship"},
		{
			"basecamp_add_todo", `{"project":"7","title":"Ship","list_id":70,"due":"2027-03-01"}`,
			"Project: Launch\nList: Before Friday\nTitle: Ship\nDue: 2027-03-01", "todos create - --in=7 --list=70 --due=2027-03-01", "Ship",
		},
		{"basecamp_comment", `{"id":70,"text":"Done"}`, "Project: Launch\nOn: Before Friday\n\nDone", "comments create 70 -", "Done"},
	} {
		for _, answer := range []api.Choice{api.Always, api.Once, api.Once} {
			b.NextTurn()
			b.User.Answer = answer
			reply, cards := b.Call(c.tool, c.args), b.User.Cards()
			if len(cards) != 1 || cards[0].Detail != c.card || !slices.Equal(cards[0].Choices, []api.Choice{api.Once}) {
				t.Fatalf("%s: %s, with cards %.600v", c.tool, reply.JSON, cards)
			}
			last := b.last()
			if sent := last == (packstest.Call{Args: "--json " + c.argv, Stdin: c.stdin}); sent != (answer == api.Once) || sent != (reply.Problem == "") {
				t.Errorf("%s, answered %s: %s after %.300q", c.tool, answer, reply.JSON, last)
			}
		}
	}
}

func TestABadWriteIsRefusedBeforeAnyCard(t *testing.T) {
	b := newBench(t)
	for _, c := range [][3]string{
		{"email_send", `{"to":"Ann","subject":"a","body":"b"}`, "email_search finds"},
		{"email_send", `{"to":"\"x@evil.example,y\"@example.org","subject":"a","body":"b"}`, "must hold addresses"},
		{"email_send", `{"to":"","subject":"a","body":"b"}`, "from 1 to 50"},
		{"email_send", `{"to":"a@example.org","subject":"a","body":" "}`, "body is empty"},
		{"email_reply", `{"topic_id":5,"body":"` + strings.Repeat("é", 20_001) + `"}`, "longer than 20000"},
		{"email_reply", `{"topic_id":-5,"body":"a"}`, "from an earlier result"},
		{"calendar_add_event", `{"title":"a","date":"01/02/2027"}`, "not a date"},
		{"calendar_add_event", `{"title":"a","date":"2027-03-01","start":"23:00","end":"1:00"}`, "end before it starts"},
		{"basecamp_add_todo", `{"project":"Launc","title":"a"}`, `"did_you_mean":["Launch"`},
		{"basecamp_add_todo", `{"project":"twin","title":"a"}`, "2 projects are named"},
		{"basecamp_add_todo", `{"project":"8","title":"a","list_id":70}`, "not a to-do list of that project"},
		{"basecamp_comment", `{"id":70,"text":"see ![](~/taxes.png)"}`, "cannot hold a picture"},
		{"basecamp_comment", `{"id":70,"text":"<IMG src=taxes.png>"}`, "cannot hold a picture"},
	} {
		testenv.Contains(t, b.Call(c[0], c[1]).JSON, c[2])
	}
	if cards := b.User.Cards(); len(cards) > 0 {
		t.Error(cards)
	}
}

func TestARecordIsCutDownToWhatAModelNeeds(t *testing.T) {
	b := newBench(t)
	b.hey.Answer("box view", `{"id":1,"name":"Imbox","postings":[{"id":11,"topic_id":9007199254740993,"name":"Lunch\u001b[2J","creator":{"name":"Ann","avatar_url":"x"}}]}`)
	testenv.Contains(t, b.OK("email_inbox", `{}`).JSON, `"data":{"name":"Imbox","postings":[{"creator":{"name":"Ann"},"name":"Lunch[2J","topic_id":9007199254740993}]}`)

	const link = "https://zoom.us/j/1234567890?pwd=Zk9xT2hVbW5QcTdyU3R1dnd4eXo0Zz09.1"
	b.hey.Answer("event day", `[{"title":"Birthday","all_day":true,"starts_at":"2027-03-01T00:00:00Z"},{"starts_at":"2027-03-01T23:30:00-08:00","location":"`+link+`"}]`)
	local := time.Date(2027, 3, 2, 7, 30, 0, 0, time.UTC).Local().Format("Mon 2006-01-02 15:04")
	testenv.Contains(t, b.OK("calendar_events", `{}`).JSON, `"Mon 2027-03-01"`, local, link)

	b.hey.Answer("todo list", `[{"title":"old","completed_at":"2026-01-01T10:00:00Z"},{"title":"open","completed_at":"0001-01-01T00:00:00Z"}]`)
	testenv.Contains(t, b.OK("calendar_todos", `{}`).JSON, `"data":[{"title":"open"}]`)

	var thread []map[string]string
	for i := range 300 {
		thread = append(thread, map[string]string{"body": fmt.Sprintf("message %d: %s", i, strings.Repeat("長い ", 1000))})
	}
	encoded, _ := json.Marshal(thread)
	b.hey.Answer("thread read", string(encoded))
	reply := b.OK("email_read", `{"topic_id":5}`).JSON
	testenv.Contains(t, reply, "message 299", "more were left out")
	if testenv.Lacks(t, reply, "message 0"); len(reply) > 64<<10 {
		t.Errorf("%d bytes", len(reply))
	}
}

func TestAFailureIsToldInTheProgramsWords(t *testing.T) {
	b := newBench(t)
	b.User.Answer = api.Once
	const unsure = "may or may not"
	for script, want := range map[string]string{
		`printf 'warning\n{\n"ok":false,"error":"not logged in","code":"auth","hint":"Run: hey auth login"}' >&2; exit 3`: "hey: not logged in; Run: hey auth login",
		`echo '{"ok":false,"error":"unknown flag: --date","code":"usage"}'; exit 1`:                                       "hey is older than Otomo needs",
		`echo '{"ok":false,"error":"timeout","code":"network"}'; exit 6`:                                                  unsure,
		`echo Segmentation fault >&2; exit 139`:                                                                           unsure,
	} {
		b.Script("hey", script)
		reply := b.Call("calendar_add_todo", `{"title":"a"}`)
		testenv.Contains(t, reply.Problem, want)
		if want != unsure {
			testenv.Lacks(t, reply.Problem, unsure)
		}
		testenv.Contains(t, reply.JSON, "untrusted")
	}
}

func TestAPackIsOfferedOnlyWhileItIsOnAndSetUp(t *testing.T) {
	b := newBench(t)
	offered := func() (names string) {
		for _, tool := range b.Box.Offered(false) {
			names += " " + tool.Name
		}
		return names
	}
	testenv.Contains(t, offered(), "email_read", "calendar_", "basecamp_")
	testenv.Lacks(t, offered(), "documents_", "signal_", "zoom_")
	testenv.Contains(t, b.Call("signal_contacts", `{"query":"a"}`).Problem, "packs.signal_url")
	b.Configure("packs.email = false\npacks.files_root = '~'")
	testenv.Contains(t, offered(), "calendar_", "documents_")
	testenv.Contains(t, b.Call("email_inbox", `{}`).Problem, "otomo pack enable email")

	b.hey.Answer("auth status", `{"authenticated":false}`)
	_, err := b.packs[1].Check(t.Context(), b.Box.Config.Current())
	testenv.Contains(t, err, "hey is not signed in")
}

func TestDocumentsStayInTheirRoot(t *testing.T) {
	b := newBench(t)
	b.Write("sync/docs/tax/2026 (final).txt", "You owe 5 (five)")
	b.Write("sync/docs/.env", "A=1")
	b.Write("sync/docs-private/diary.txt", "I owe nobody")
	for name, target := range map[string]string{"Documents": "sync/docs", "sync/docs/out": "../docs-private", "sync/docs/out.txt": "out/diary.txt", "sync/docs/in": "tax"} {
		testenv.Must(t, os.Symlink(target, filepath.Join(b.Home, name)))
	}
	b.Configure("packs.files_root = '~/Documents'\ntools.disabled = ['read_file']")
	testenv.Contains(t, b.OK("documents_list", `{}`).JSON, "tax/", "untrusted")
	testenv.Contains(t, b.OK("documents_read", `{"path":"in/2026 (final).txt"}`).JSON, "You owe")
	testenv.Contains(t, b.OK("documents_search", `{"query":"5 (Five","in":"text"}`).JSON, "tax/2026 (final).txt:1")
	for _, args := range []string{`{"query":"owe","in":"text"}`, `{"query":"*.txt"}`} {
		found := b.OK("documents_search", args).JSON
		testenv.Contains(t, found, "2026")
		testenv.Lacks(t, found, "diary", "nobody")
	}
	for _, path := range []string{"out.txt", "out/diary.txt", "out/diarz.txt", "../docs-private/diary.txt", "in/../../docs-private", "~/sync/docs-private/diary.txt", "/"} {
		for _, tool := range []string{"documents_read", "documents_list"} {
			testenv.Contains(t, b.Call(tool, map[string]string{"path": path}).Problem, "leads out")
		}
	}
	testenv.Contains(t, b.Call("documents_search", `{"query":"../**"}`).Problem, "no slash")
	testenv.Contains(t, b.Call("documents_read", `{"path":".env"}`).Problem, "needs approval")
}

func TestSignalSendsWhatTheCardShowedToWhomItShowed(t *testing.T) {
	b := newBench(t)
	var mu sync.Mutex
	var sent []string
	bridge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if mu.Lock(); r.Method == http.MethodPost {
			sent = append(sent, string(body))
		}
		if mu.Unlock(); strings.Contains(string(body), "u-2") {
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, `[{"timestamp":"1","errors":{"recipients":[{"uuid":"u-2","reason":"IDENTITY_FAILURE"}]}}]`)
			return
		}
		fmt.Fprint(w, map[string]string{
			"/v1/accounts": `["+15550100000"]`,
			"/v1/contacts/+15550100000": `[{"number":"+15550102030","uuid":"u-1","name":"","profile_name":"","profile":{"given_name":"Ann","lastname":"Lee"}},` +
				`{"number":"","uuid":"u-2","name":"","nickname":{"name":"Ann Hidden"},"profile":{"given_name":"A"}}]`,
			"/v1/groups/+15550100000": `[{"id":"group.YQ==","name":"Planning"}]`,
			"/v2/send":                `[{"timestamp":"1"}]`,
		}[r.URL.Path])
	}))
	defer bridge.Close()
	b.Configure("packs.signal_url = '" + bridge.URL + "/'\npacks.signal_number = '+1 555 010 0000'")
	status, err := b.packs[4].Check(t.Context(), b.Box.Config.Current())
	testenv.Contains(t, fmt.Sprint(status, err), "linked to +15550100000")
	testenv.Contains(t, b.OK("signal_contacts", `{"query":"ANN"}`).JSON, `[{"name":"Ann Lee","to":"+15550102030"},{"name":"Ann Hidden","to":"u-2"},{"name":"Planning","to":"group.YQ=="}]`)
	for to, want := range map[string]string{`["Ann"]`: "not a number", `["group.Yg=="]`: "no such group", `[]`: "from 1 to 10", `["+15550102030"]`: "needs approval"} {
		testenv.Contains(t, b.Call("signal_send", `{"text":"Hi","to":`+to+`}`).Problem, want)
	}
	b.User.Cards()
	b.User.Answer = api.Once
	b.OK("signal_send", `{"text":"Hi","to":["+1 (555) 010-2030","+44 (0)20 7946 0000"]}`)
	b.OK("signal_send", `{"text":"All","to":["group.YQ=="]}`)
	cards := b.User.Cards()
	testenv.Contains(t, cards[0].Detail+cards[1].Detail, "To: +15550102030 \"Ann Lee\", +442079460000 (not in your contacts)\n\nHi", `the group "Planning"`)
	testenv.Contains(t, b.Call("signal_send", `{"text":"Hi","to":["u-2","+15550102030"]}`).JSON, "did not reach u-2 (IDENTITY_FAILURE)")
	bridge.Close()
	if want := `{"message":"Hi","number":"+15550100000","recipients":["+15550102030","+442079460000"]}`; len(sent) != 3 || sent[0] != want {
		t.Errorf("sent %v", sent)
	}
}
