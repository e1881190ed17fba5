package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

// BenchmarkBudgetsVoice times Otomo alone: the recogniser, the model and the speech
// engine answer at once, and PipeWire's programs are pipes to the benchmark.
func BenchmarkBudgetsVoice(b *testing.B) {
	for _, seconds := range []int{3, 30} {
		bin := testenv.NewBin(b)
		bin.Link("cat", "espeak-ng")
		bin.Script("pw-dump", `echo '[{"type":"PipeWire:Interface:Node","info":{"props":{"media.class":"Audio/Source","node.name":"in"}}},
			{"type":"PipeWire:Interface:Node","info":{"props":{"media.class":"Audio/Sink","node.name":"out"}}}]'`)
		bin.Script("pw-record", `[ "$1" = --help ] || exec cat "$HOME/microphone"`)
		bin.Script("pw-play", `[ "$1" = --help ] || exec cat >"$HOME/speaker"`)
		microphone, speaker := fifo(b, bin, "microphone"), fifo(b, bin, "speaker")
		question := pcm.Encode(nil, slices.Concat(audiotest.Voice(b, bin.Runner(), "What time is it?"), make([]int16, pcm.Rate)))

		// Piper's rate, which has to be converted.
		answer := pcm.EncodeWAV(slices.Repeat([]int16{8000, 8000, 8000, 8000, -8000, -8000, -8000, -8000}, seconds*22050/8), 22050)
		transcribed := make(chan time.Time, 1)
		engines := http.NewServeMux()
		engines.Handle("/", modeltest.Handler())
		engines.HandleFunc("/v1/audio/speech", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(answer) })
		engines.HandleFunc("/v1/audio/transcriptions", func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseMultipartForm(1 << 20)
			transcribed <- time.Now()
			fmt.Fprint(w, `{"text":"What time is it?"}`)
		})
		server := httptest.NewServer(engines)
		b.Cleanup(server.Close)
		o := product.New(b, binary(b), bin.Env)
		o.UseModel(server.URL+"/v1", "voice = { enabled = true, echo_cancel = false, cues = false, effect = true, "+
			"dictation = { engine = 'openai', provider = 'local' }, speech = { engine = 'openai', provider = 'local' } }")
		panel := o.Connect(api.Panel, nil)

		median(fmt.Sprintf("transcript to first sound, a sentence of %d s", seconds), 30, 21, func(int) time.Duration {
			mustCall(b, panel, api.NewVoiceChat, api.Keys{})
			_, err := microphone.Write(question)
			testenv.Must(b, err)
			buf := make([]byte, 1<<20)
			_, err = speaker.Read(buf)
			testenv.Must(b, err)
			took := time.Since(<-transcribed)

			mustCall(b, panel, api.CancelVoice, api.None{})
			product.Eventually(b, "it ends", func() bool { return mustCall(b, panel, api.GetVoice, api.VoiceCursor{}).Phase == api.VoiceIdle })
			_, err = speaker.Write([]byte{0}) // so that emptying it cannot wait
			testenv.Must(b, err)
			_, err = speaker.Read(buf)
			testenv.Must(b, err)
			return took
		})
	}
}

func fifo(b *testing.B, bin *testenv.Bin, name string) *os.File {
	path := filepath.Join(bin.Home, name)
	testenv.Must(b, syscall.Mkfifo(path, 0o600))
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	testenv.Must(b, err)
	b.Cleanup(func() { f.Close() })
	testenv.Must(b, f.SetDeadline(time.Now().Add(5*time.Minute)))
	return f
}
