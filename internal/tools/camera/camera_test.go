package camera

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

// listing is a laptop whose infrared camera comes first, and a second one on USB.
const listing = `Integrated IR (usb-0000:00:14.0-8):
	/dev/video0
	/dev/video1
	/dev/media0

Webcam (HD) C270 (usb-0000:00:14.0-2):
	/dev/video2
	/dev/video3

`

// laptop returns a Bench with those cameras, and the indicator's changes.
func laptop(t *testing.T) (*toolstest.Bench, chan bool) {
	b, indicator := toolstest.New(t), make(chan bool, 16)
	var frame bytes.Buffer
	testenv.Must(t, jpeg.Encode(&frame, image.NewGray(image.Rect(0, 0, 1920, 1080)), nil))
	b.Link("cat")
	b.Script("ffmpeg", `echo "$*" >>"$HOME/shots"; cat `+b.Write("frame.jpg", frame.String()))
	b.Script("v4l2-ctl", `case "$*" in
--list-devices) cat `+b.Write("listing", listing)+` ;;
*video0*) printf "ioctl: VIDIOC_ENUM_FMT\n\tType: Video Capture\n\n\t[0]: 'GREY' (8-bit Greyscale)\n\t[1]: 'Y16 ' (16-bit Greyscale)\n" ;;
*video2*) printf "ioctl: VIDIOC_ENUM_FMT\n\tType: Video Capture\n\n\t[0]: 'MJPG' (Motion-JPEG, compressed)\n" ;;
*) printf "ioctl: VIDIOC_ENUM_FMT\n\tType: Video Capture\n\n" ;;
esac`)
	Register(b.Box, func(on bool) { indicator <- on })
	b.User.Answer = api.Once
	return b, indicator
}

func TestTheListAsksAndPutsColourFirst(t *testing.T) {
	b, indicator := laptop(t)
	const want = `"cameras":[{"device":"/dev/video2","name":"Webcam (HD) C270"},{"device":"/dev/video0","name":"Integrated IR","infrared":true}]`
	if got := string(b.OK("camera_list", `{}`).JSON); !strings.Contains(got, want) || len(b.User.Cards()) != 1 || !<-indicator {
		t.Error(got)
	}
}

func TestEveryPictureAsksAndShowsTheIndicator(t *testing.T) {
	b, indicator := laptop(t)
	b.User.Meanwhile = func() {
		if _, err := os.Stat(b.Home + "/shots"); err == nil || len(indicator) > 0 {
			t.Error("the camera ran before the answer")
		}
	}
	size, err := png.DecodeConfig(bytes.NewReader(b.OK("camera_snapshot", `{}`).PNG))
	if err != nil || size.Width != 1280 || size.Height != 720 || !b.Caller.Exposed.Load() {
		t.Errorf("%+v, %v", size, err)
	}
	if cards := b.User.Cards(); len(cards) != 1 || !slices.Equal(cards[0].Choices, []api.Choice{api.Once}) {
		t.Errorf("%+v", cards)
	}
	if shots, _ := os.ReadFile(b.Home + "/shots"); !strings.Contains(string(shots), "-i /dev/video2 ") {
		t.Errorf("%s", shots)
	}
	if on, later := <-indicator, <-indicator; !on || later {
		t.Errorf("the indicator went %v, then %v", on, later)
	}
}

func TestNoPictureSaysWhy(t *testing.T) {
	for _, c := range []struct {
		want, args string
		spoil      func(*toolstest.Bench)
	}{
		{"declined", `{"camera":"integrated"}`, func(b *toolstest.Bench) { b.User.Answer = api.Decline }},
		{`no camera "/dev/video3"`, `{"camera":"/dev/video3"}`, func(*toolstest.Bench) {}},
		{"no camera is connected", `{}`, func(b *toolstest.Bench) { b.Script("v4l2-ctl", "echo Cannot open device >&2; exit 1") }},
		{"resource busy", `{}`, func(b *toolstest.Bench) { b.Script("ffmpeg", "echo Device or resource busy >&2; exit 1") }},
		{"is damaged", `{}`, func(b *toolstest.Bench) { b.Script("ffmpeg", "") }},
		{"ffmpeg is not installed", `{}`, func(b *toolstest.Bench) { os.Remove(b.Dir + "/ffmpeg") }},
	} {
		b, _ := laptop(t)
		c.spoil(b)
		if r := b.Call("camera_snapshot", c.args); !strings.Contains(string(r.JSON)+r.Problem, c.want) || r.PNG != nil {
			t.Errorf("got %s, want %s", r.JSON, c.want)
		}
	}
}

var videoDevice = regexp.MustCompile(`^/dev/video\d+$`)

func checkDevices(t *testing.T, list string) {
	for _, c := range devices(list) {
		if !videoDevice.MatchString(c.Device) || strings.ContainsAny(c.Name, "\n\x1b") {
			t.Fatalf("%q gave %+v", list, c)
		}
	}
}

func TestADamagedListNamesOnlyVideoDevices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		list := []byte(listing)
		for range 4 {
			list[random.IntN(len(list))] = byte(random.IntN(128))
		}
		checkDevices(t, string(list))
	}
}

func FuzzDevices(f *testing.F) {
	f.Add(listing)
	f.Fuzz(checkDevices)
}
