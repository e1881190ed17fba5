package files

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

type args = map[string]any

// token has the shape of a credential.
var token = "ghp_" + strings.Repeat("a1B2", 9)

func newBench(t *testing.T) *toolstest.Bench {
	b := toolstest.New(t)
	Register(b.Box)
	return b
}

func link(t *testing.T, b *toolstest.Bench, name, target string) {
	t.Helper()
	testenv.Must(t, os.Symlink(target, filepath.Join(b.Home, name)))
}

func wantProblem(t *testing.T, r toolstest.Reply, want string) {
	t.Helper()
	if r.Problem == "" || !strings.Contains(string(r.JSON), want) {
		t.Errorf("got %.300s, want a failure with %q", r.JSON, want)
	}
}

func found(r toolstest.Reply) []string {
	var reply listing
	_ = json.Unmarshal(r.JSON, &reply)
	return reply.Found
}

func TestTheToolsFitTheirBudget(t *testing.T) {
	size := 0
	for _, tool := range newBench(t).Box.All() {
		if schema, _ := json.Marshal(tool.Schema()); tool.Private {
			size += len(tool.Name) + len(tool.Description) + len(schema)
		}
	}
	if t.Log(size, "bytes"); size == 0 || size > 1750 {
		t.Errorf("the tools take %d bytes", size)
	}
}

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	b := newBench(t)
	for _, content := range []string{"é\nb", "é\r\nb", "\ufeffé\r\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		b.Write("a.txt", content)
		if r := b.OK("read_file", args{"path": "a.txt"}); r.Fields["text"] != "é\nb" || r.Fields["untrusted"] == nil {
			t.Errorf("%q reads as %s", content, r.JSON)
		}
		if got := found(b.OK("grep_files", args{"pattern": "^é$"})); !slices.Equal(got, []string{"a.txt:1:é"}) {
			t.Errorf("in %q, grep finds %q", content, got)
		}
	}
}

func TestPagesAddUpToTheFile(t *testing.T) {
	b := newBench(t)
	var want strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&want, i, strings.Repeat("x", i/50))
	}
	b.Write("big", want.String())
	var got strings.Builder
	for offset := any(1); offset != nil; {
		r := b.OK("read_file", args{"path": "big", "offset": offset})
		if got.WriteString(r.Fields["text"].(string)); len(r.JSON) > 2*maxReply {
			t.Fatalf("a page of %d bytes", len(r.JSON))
		}
		offset = r.Fields["next_offset"]
	}
	if got.String() != want.String() {
		t.Error("the pages differ from the file")
	}
	if r := b.OK("read_file", args{"path": "big", "offset": 2, "limit": 2}); r.Fields["text"] != "1 \n2 \n" {
		t.Errorf("got %s", r.JSON)
	}
	b.Write("long", strings.Repeat("x", 3*maxLine)+"\nend\n")
	if r := b.OK("read_file", args{"path": "long"}); len(r.Fields["text"].(string)) != maxReply || r.Fields["next_offset"] != 2.0 {
		t.Errorf("a long line: %v", r.Fields["note"])
	}
}

func TestWhatIsNoTextGetsAClearError(t *testing.T) {
	b := newBench(t)
	b.Write("program", "\x7fELF\x00\x01")
	b.Write("bad.png", "\x89PNG\r\n\x1a\nnothing")
	b.Write("huge.gif", "GIF89a\xff\xff\xff\xff\x00\x00\x00")
	b.Write("notes.txt", "one\n")
	testenv.Must(t, syscall.Mkfifo(b.Home+"/pipe", 0o600))
	for path, want := range map[string]string{
		"program": "binary", "pipe": "pipe", "/dev/null": "device", "~": "folder", "bad.png": "damaged", "huge.gif": "megapixels",
		"ntoes.txt": "notes.txt", b.Own.ConfigFile(): "closed",
	} {
		wantProblem(t, b.Call("read_file", args{"path": path}), want)
	}
	wantProblem(t, b.Call("read_file", args{"path": "notes.txt", "offset": 5}), "only 1 line")
	wantProblem(t, b.Call("grep_files", args{"pattern": "a", "path": "pipe"}), "pipe")
	wantProblem(t, b.Call("write_file", args{"path": "pipe", "content": "a"}), "pipe")
	if got := found(b.OK("grep_files", args{"pattern": "elf|one"})); !slices.Equal(got, []string{"notes.txt:1:one"}) {
		t.Errorf("grep finds %q", got)
	}
}

func TestImagesComeBackSmallAndUpright(t *testing.T) {
	b := newBench(t)
	red := color.RGBA{R: 255, A: 255}
	wide := image.NewPaletted(image.Rect(0, 0, 2*screen.ModelSide, 100), color.Palette{color.Black, red})
	draw.Draw(wide, image.Rect(0, 0, 200, 50), image.NewUniform(red), image.Point{}, draw.Src)
	var asPNG, asJPEG, asGIF bytes.Buffer
	testenv.Must(t, png.Encode(&asPNG, wide))
	testenv.Must(t, jpeg.Encode(&asJPEG, wide, nil))
	testenv.Must(t, gif.Encode(&asGIF, wide, nil))
	held := func(orientation string) string {
		return "\xff\xd8\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + orientation + "\x00\x00" + asJPEG.String()[2:]
	}
	flat, tall := image.Pt(screen.ModelSide, 50), image.Pt(50, screen.ModelSide)
	for i, c := range []struct {
		content   string
		size, red image.Point
	}{
		{asPNG.String(), flat, image.Pt(5, 5)},
		{asGIF.String(), flat, image.Pt(5, 5)},
		{asJPEG.String(), flat, image.Pt(5, 5)},
		{held("\x03"), flat, image.Pt(screen.ModelSide-5, 45)},
		{held("\x06"), tall, image.Pt(45, 5)},
		{held("\x08"), tall, image.Pt(5, screen.ModelSide-5)},
	} {
		b.Write("picture", c.content)
		got, err := png.Decode(bytes.NewReader(b.OK("read_file", args{"path": "picture"}).PNG))
		testenv.Must(t, err)
		if r, _, _, _ := got.At(c.red.X, c.red.Y).RGBA(); got.Bounds().Size() != c.size || r < 0xe000 {
			t.Errorf("picture %d has size %v and red %x", i, got.Bounds().Size(), r)
		}
	}
	webp, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	b.Write("dot.webp", string(webp))
	if r := b.OK("read_file", args{"path": "dot.webp"}); r.Fields["size"] != "1x1" || r.PNG == nil {
		t.Errorf("got %s", r.JSON)
	}
}

func TestSecretsAskByAnyName(t *testing.T) {
	b := newBench(t)
	b.Write(".ssh/work", token)
	b.Write("plain", token)
	link(t, b, "note", ".ssh/work")
	link(t, b, ".env", "plain")
	for _, path := range []string{".ssh/work", "note", ".env"} {
		b.User.Answer = ""
		wantProblem(t, b.Call("read_file", args{"path": path}), "approval")
		wantProblem(t, b.Call("grep_files", args{"path": path, "pattern": "g"}), "approval")
		b.User.Answer = api.Once
		if r := b.OK("read_file", args{"path": path}); r.Fields["text"] != token {
			t.Errorf("%s, approved, reads as %s", path, r.JSON)
		}
	}
}

func TestCredentialsInOrdinaryFilesStayHidden(t *testing.T) {
	b := newBench(t)
	body := strings.Repeat("QUJD", 16)
	b.Write("deploy", "-----BEGIN RSA PRIVATE KEY-----\n"+body+"\n"+body+"\n-----END RSA PRIVATE KEY-----\nuse "+token+"\n")
	for _, r := range []toolstest.Reply{
		b.OK("read_file", args{"path": "deploy", "offset": 3}),
		b.OK("grep_files", args{"pattern": "."}),
	} {
		if s := string(r.JSON); strings.Contains(s, "QUJD") || strings.Contains(s, "a1B2") || !strings.Contains(s, "use ") {
			t.Errorf("got %s", s)
		}
	}
	b.Write("backup", "-----BEGIN PGP PRIVATE KEY BLOCK-----\nComment: mine\n\n"+body+"\n-----END PGP PRIVATE KEY BLOCK-----\n")
	if got := found(b.OK("grep_files", args{"pattern": "QUJD"})); len(got) > 0 {
		t.Errorf("an OpenPGP key shows: %q", got)
	}
	if got := found(b.OK("grep_files", args{"pattern": "ghp_a1"})); len(got) > 0 {
		t.Errorf("a guess was confirmed: %q", got)
	}
}

func TestSearchesPassOverSecretsLinksAndClutter(t *testing.T) {
	b := newBench(t)
	for _, name := range []string{"app/Main.go", "app/src/deep/b.go", "app/.env", "app/.git/c.go", "app/node_modules/d.go", ".ssh/e.go"} {
		b.Write(name, "first\nNeedle(1\n")
	}
	link(t, b, "app/keys", "../.ssh")
	link(t, b, "app/key.txt", "../.ssh/e.go")
	both := "Main.go:2:Needle(1 src/deep/b.go:2:Needle(1"
	for _, c := range []struct {
		tool    string
		args    args
		want    string
		private any
	}{
		{"find_files", args{"pattern": "*.go"}, "app/Main.go app/src/deep/b.go", 4.0},
		{"find_files", args{"pattern": "main", "path": "app"}, "Main.go", nil},
		{"find_files", args{"pattern": "~/app/src/**/*.{go,c}"}, "deep/b.go", nil},
		{"find_files", args{"pattern": "node_modules/*", "path": "app"}, "node_modules/d.go", nil},
		{"grep_files", args{"pattern": "ne+dle", "path": "app"}, both, 1.0},
		{"grep_files", args{"pattern": "needle(", "path": "app", "glob": "*.go"}, both, nil},
		{"grep_files", args{"pattern": "NEEDLE", "path": "app/src"}, "", nil},
		{"list_files", args{"path": "app/src"}, "deep/", nil},
	} {
		r := b.OK(c.tool, c.args)
		if strings.Join(found(r), " ") != c.want || r.Fields["private_left_out"] != c.private {
			t.Errorf("%s %v gives %s", c.tool, c.args, r.JSON)
		}
	}
	wantProblem(t, b.Call("find_files", args{"pattern": "[a"}), "not a glob")
	if cards := b.User.Cards(); len(cards) > 0 {
		t.Errorf("a search asked: %v", cards)
	}
}

func TestRepliesAreBounded(t *testing.T) {
	b := newBench(t)
	if r := b.Call("find_files", args{"pattern": strings.Repeat("{a,b}", 5)}); !strings.Contains(r.Problem, "4 pairs of braces") {
		t.Errorf("got %s", r.JSON)
	}
	for i := range 600 {
		b.Write(fmt.Sprint("many/", i), "hit\n")
	}
	for tool, a := range map[string]args{"list_files": {"path": "many"}, "find_files": {"pattern": "*"}, "grep_files": {"pattern": "hit"}} {
		if r := b.OK(tool, a); len(found(r)) > 500 || !strings.Contains(fmt.Sprint(r.Fields["note"]), "narrow") {
			t.Errorf("%s gives %d, with the note %v", tool, len(found(r)), r.Fields["note"])
		}
	}
	b.Write("min.js", strings.Repeat("é", 50_000)+"needle"+strings.Repeat("é", 50_000))
	if got := found(b.OK("grep_files", args{"pattern": "needle", "path": "min.js"})); len(got) != 1 || len(got[0]) > 700 || !strings.Contains(got[0], "éneedleé") {
		t.Errorf("a long line gives %.900q", got)
	}
}
