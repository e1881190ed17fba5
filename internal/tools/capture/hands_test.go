package capture_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
	"otomo/internal/tools/capture"
	"otomo/internal/tools/toolstest"
)

// A handsBench has the browser focused, and writes all input to $HOME/input.
type handsBench struct {
	*toolstest.Bench
	hands *capture.Hands
	hypr  *hyprtest.Server
}

func newHandsBench(t *testing.T) *handsBench {
	t.Helper()
	b := &handsBench{}
	b.Bench, b.hands = newBenchWithHands(t)
	b.hypr = hyprtest.Start(b.Bin)
	b.hypr.Install("chromium", "Chromium")
	b.hypr.Edit(func(s *hyprtest.State) { s.Focus, s.Windows[0].Recency, s.Windows[1].Recency = hyprtest.Browser, 0, 1 })
	b.User.Answer = api.Once
	b.Write("input", "")

	listener, err := net.Listen("unix", b.Runtime+"/wayland-test")
	testenv.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	b.Env = append(b.Env, "WAYLAND_DISPLAY=wayland-test")
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			b.compose(conn)
		}
	}()
	return b
}

// compose answers as a compositor that offers virtual devices.
func (b *handsBench) compose(conn net.Conn) {
	defer conn.Close()
	log, _ := os.OpenFile(b.Home+"/input", os.O_WRONLY|os.O_APPEND, 0)
	defer log.Close()
	send := func(object int32, body string) {
		_ = binary.Write(conn, binary.NativeEndian, []int32{object, int32(8+len(body)) << 16})
		_, _ = io.WriteString(conn, body)
	}
	const device = 6
	keys := map[int32]string{}
	for data, rights := make([]byte, 1<<16), make([]byte, 64); ; {
		n, rightsSize, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(data, rights)
		if err != nil {
			return
		}
		if messages, _ := syscall.ParseSocketControlMessage(rights[:rightsSize]); len(messages) > 0 {
			files, _ := syscall.ParseUnixRights(&messages[0])
			file := os.NewFile(uintptr(files[0]), "keymap")
			keymap, _ := io.ReadAll(file)
			file.Close()
			symbols := regexp.MustCompile(`\[ (\w+) ]`).FindAllSubmatch(keymap, -1)
			for i, found := range regexp.MustCompile(`> = (\d+)`).FindAllSubmatch(keymap, -1) {
				code, _ := strconv.Atoi(string(found[1]))
				name := string(symbols[i][1])
				if r, err := strconv.ParseInt(name[1:], 16, 32); name[0] == 'U' && err == nil {
					name = string(rune(r))
				}
				keys[int32(code-8)] = name
			}
		}
		for head, r := [2]uint32{}, bytes.NewReader(data[:n]); binary.Read(r, binary.NativeEndian, &head) == nil; {
			args := make([]int32, head[1]>>16/4-2)
			_ = binary.Read(r, binary.NativeEndian, args)
			switch request := [2]uint32{head[0], head[1] & 0xffff}; {
			case request == [2]uint32{1, 0}:
				send(args[0], "\x00\x00\x00\x00")
			case request == [2]uint32{1, 1}:
				send(args[0], "\x01\x00\x00\x00\x08\x00\x00\x00wl_seat\x00\x09\x00\x00\x00")
				send(args[0], "\x02\x00\x00\x00\x20\x00\x00\x00zwlr_virtual_pointer_manager_v1\x00\x02\x00\x00\x00")
				send(args[0], "\x03\x00\x00\x00\x20\x00\x00\x00zwp_virtual_keyboard_manager_v1\x00\x01\x00\x00\x00")
			case request == [2]uint32{device, 1} && args[2] == 1:
				fmt.Fprint(log, keys[args[1]])
			case request == [2]uint32{device, 2} && len(keys) == 0:
				fmt.Fprintf(log, "button %#x %d\n", args[1], args[2])
			case request == [2]uint32{device, 2} && args[0] != 0:
				fmt.Fprintf(log, " modifiers %d ", args[0])
			case request == [2]uint32{device, 7}:
				fmt.Fprintf(log, "axis %d %d\n", args[1], args[3])
			}
		}
	}
}

func (b *handsBench) input() string {
	content, _ := os.ReadFile(b.Home + "/input")
	return string(content)
}

func (b *handsBench) look() any { return b.OK("omarchy_screenshot", `{}`).Fields["frame"] }

func (b *handsBench) act(frame any, tool, args string) toolstest.Reply {
	return b.Call(tool, fmt.Sprintf(`{"frame":%v,%s}`, frame, args))
}

func TestAClickLandsWhereThePictureShowed(t *testing.T) {
	for _, tc := range []struct {
		name, picture, percent, pixel string
		want                          image.Point
	}{
		{"at scale 1", `{}`, "100", `"x":100,"y":200`, image.Pt(100, 200)},
		{"at scale 2", `{"max_width":3840}`, "200", `"x":201,"y":400`, image.Pt(100, 200)},
		{"shrunk", `{"max_width":320}`, "200", `"x":25,"y":50`, image.Pt(102, 202)},
		{"in a window's picture", `{"window":"browser"}`, "150", `"x":0,"y":1124`, image.Pt(12, 787)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			b := newHandsBench(t)
			b.Env = append(b.Env, "SCALE="+tc.percent)
			before := b.OK("omarchy_screenshot", tc.picture)
			after := b.act(before.Fields["frame"], "click", tc.pixel)
			b.hypr.Edit(func(s *hyprtest.State) {
				if s.Cursor != tc.want || b.input() != "button 0x110 1\nbutton 0x110 0\n" {
					t.Errorf("at %v: %q, %s", s.Cursor, b.input(), after.JSON)
				}
			})
			if decode(t, after).Bounds() != decode(t, before).Bounds() || after.Fields["frame"] == before.Fields["frame"] {
				t.Errorf("the next picture is %s", after.JSON)
			}
		})
	}
}

func TestOneGrantCoversOneAppForOneTurn(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	b.User.Answer = api.ThisTurn
	frame := b.look()
	for _, step := range [][2]string{
		{"click", `"x":50,"y":50,"button":"right","double":true`},
		{"scroll", `"x":50,"y":50,"direction":"up","notches":2`},
		{"type_text", `"text":"-k $(é)\r\nx"`},
		{"press_key", `"key":"Ctrl + S"`},
	} {
		frame = b.act(frame, step[0], step[1]).Fields["frame"]
	}
	want := strings.Repeat("button 0x111 1\nbutton 0x111 0\n", 2) + "axis 0 -1\naxis 0 -1\n-k $(é)Returnx modifiers 4 s"
	if cards := b.User.Cards(); b.input() != want || len(cards) != 1 || cards[0].Covers != "click and type in Chromium" {
		t.Fatalf("%q\n%+v", b.input(), cards)
	}

	b.User.Answer = api.Once
	b.act(frame, "click", `"x":700,"y":50`)
	if cards := b.User.Cards(); len(cards) != 1 || len(cards[0].Choices) != 1 {
		t.Errorf("a terminal got %+v", cards)
	}
	b.NextTurn()
	if b.act(b.look(), "click", `"x":50,"y":50`); len(b.User.Cards()) != 1 {
		t.Error("the grant outlasted its turn")
	}
}

func TestInputThatIsRefused(t *testing.T) {
	const click, key = `"x":150,"y":150`, `"key":"Enter"`
	layer := func(name string, size int) func(*hyprtest.State) {
		return func(s *hyprtest.State) { s.Layers = []hypr.Layer{{Namespace: name, Width: size, Height: size}} }
	}
	retitle := func(title string) func(*hyprtest.State) {
		return func(s *hyprtest.State) { s.Windows[0].Title = title }
	}
	for _, tc := range []struct {
		name, tool, args, want string
		change                 func(*hyprtest.State)
	}{
		{"the focus moved", "press_key", key, "focus has moved", func(s *hyprtest.State) { s.Open("foot", "new") }},
		{"a window moved", "click", click, "windows have changed", func(s *hyprtest.State) { s.Windows[1].At[0]++ }},
		{"the scale changed", "click", click, "windows have changed", func(s *hyprtest.State) { s.Monitors[0].Scale = 2 }},
		{"the screen locked", "press_key", key, "locked", func(s *hyprtest.State) { s.Locked = true }},
		{"an authentication prompt", "press_key", key, "password", layer("omarchy-polkit", 10)},
		{"a tab of passwords", "click", click, "passwords", retitle("Bitwarden Web vault")},
		{"a notification in the way", "click", click, "in the way", layer("omarchy-notifications", 200)},
		{"our stop button", "click", click, "in the way", layer("otomo-hands-stop", 200)},
		{"our voice card", "click", click, "in the way", layer("otomo-voice", 200)},
		{"our sheet for clips", "press_key", key, "in the way", layer("selection", 800)},
		{"a menu that has the keyboard", "type_text", `"text":"a"`, "in the way", layer("omarchy-menu", 800)},
		{"our own window", "press_key", key, "Otomo's", func(s *hyprtest.State) { s.Windows[0].Class = "org.quickshell" }},
	} {
		for _, when := range []string{"before the call", "while the card is open"} {
			t.Run(tc.name+" "+when, func(t *testing.T) {
				t.Parallel()
				b := newHandsBench(t)
				frame := b.look()
				if b.User.Meanwhile = func() { b.hypr.Edit(tc.change) }; when == "before the call" {
					b.User.Meanwhile()
					b.User.Meanwhile = nil
				}
				if testenv.Contains(t, b.act(frame, tc.tool, tc.args).JSON, tc.want); b.input() != "" {
					t.Errorf("it sent %q", b.input())
				}
			})
		}
	}
}

func TestInputPassesTheLayersThatDoNotTakeIt(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	b.hypr.Edit(func(s *hyprtest.State) {
		s.Layers = []hypr.Layer{
			{Namespace: "otomo-hands", Width: 1280, Height: 800},
			{Namespace: "omarchy-osd", Width: 1280, Height: 800},
			{Namespace: "otomo-hands-stop", Width: 100, Height: 100},
			{Namespace: "otomo-voice", Width: 100, Height: 100},
		}
	})
	b.act(b.look(), "click", `"x":150,"y":150`)
	if r := b.act(b.look(), "type_text", `"text":"a"`); b.input() != "button 0x110 1\nbutton 0x110 0\na" {
		t.Errorf("it sent %q: %s", b.input(), r.JSON)
	}
}

func TestBadCallsRaiseNoCard(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	b.hypr.Edit(func(s *hyprtest.State) {
		vault(s)
		s.Focus = hyprtest.Browser
	})
	frame := b.look()
	for _, tc := range [][3]string{
		{"click", `"x":150,"y":150`, "passwords"},
		{"click", `"x":1280,"y":0`, "outside the screenshot"},
		{"click", `"x":2,"y":2`, "no window"},
		{"scroll", `"x":50,"y":50,"direction":"down","notches":31`, "1 to 30"},
		{"type_text", `"text":"\u001b[A"`, "control character"},
		{"type_text", `"text":"` + strings.Repeat("é", 10_001) + `"`, "10000"},
		{"press_key", `"key":"super+Return"`, "the desktop's"},
	} {
		testenv.Contains(t, b.act(frame, tc[0], tc[1]).JSON, tc[2])
	}
	testenv.Contains(t, b.act(99, "click", `"x":50,"y":50`).JSON, "not current")
	b.Caller.Name = "another"
	testenv.Contains(t, b.act(frame, "click", `"x":50,"y":50`).JSON, "not current")
	if cards := b.User.Cards(); len(cards) != 0 || b.input() != "" {
		t.Errorf("%+v, %q", cards, b.input())
	}
}

func TestAFrameAllowsOneAction(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	older, frame := b.look(), b.look()
	b.act(frame, "press_key", `"key":"Tab"`)
	testenv.Contains(t, b.act(frame, "press_key", `"key":"Enter"`).JSON, "not current")
	testenv.Contains(t, b.act(older, "press_key", `"key":"Enter"`).JSON, "not current")
}

func TestKeysReturnToTheAppAfterACardInATerminal(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	b.hypr.Edit(func(s *hyprtest.State) { s.Layers = []hypr.Layer{{Namespace: "otomo-hands", Width: 1280, Height: 800}} })
	b.User.Meanwhile = func() { b.hypr.Edit(func(s *hyprtest.State) { s.Focus = hyprtest.Terminal }) }
	r := b.act(b.look(), "type_text", `"text":"hello"`)
	b.hypr.Edit(func(s *hyprtest.State) {
		if s.Focus != hyprtest.Browser || b.input() != "hello" {
			t.Errorf("%s got %q: %s", s.Focus, b.input(), r.JSON)
		}
	})
}

func TestTypingStopsWhenAnotherWindowOpens(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	b.hypr.Before(func(_ string, s *hyprtest.State) {
		if b.input() != "" {
			s.Focus = hyprtest.Terminal
		}
	})
	if testenv.Contains(t, b.act(b.look(), "type_text", `"text":"one\ntwo"`).JSON, "stopped after 4 of 7"); b.input() != "oneReturn" {
		t.Errorf("it typed %q", b.input())
	}
}

func TestTheHandsShowUntilTheirTurnEnds(t *testing.T) {
	t.Parallel()
	b := newHandsBench(t)
	states := make(chan bool, 2)
	b.hands.Changed = func() { states <- b.hands.Active() }
	turn, stop := context.WithCancel(t.Context())
	defer stop()
	r := b.Box.Call(turn, b.Caller, "press_key", json.RawMessage(fmt.Sprintf(`{"frame":%v,"key":"a"}`, b.look())), nil)
	if r.Problem != "" || !<-states || !b.hands.Active() {
		t.Fatalf("the hands are not shown: %s", r.JSON)
	}
	if stop(); <-states {
		t.Error("the hands are still shown")
	}
}
