package effect

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"otomo/internal/testenv"
	"otomo/internal/voice/pcm"
)

func TestAPipeIsWrittenToAndAHugeFileRefused(t *testing.T) {
	in, out := filepath.Join(t.TempDir(), "in.wav"), filepath.Join(t.TempDir(), "pipe")
	testenv.Must(t, os.WriteFile(in, pcm.EncodeWAV(make([]int16, 100), 4000), 0o600))
	testenv.Must(t, syscall.Mkfifo(out, 0o600))
	pipe, err := os.OpenFile(out, os.O_RDWR, 0)
	testenv.Must(t, err)
	defer pipe.Close()
	testenv.Must(t, File(in, out))
	if info, err := os.Stat(out); err != nil || info.Mode().IsRegular() {
		t.Fatalf("the pipe was replaced: %v", err)
	}
	file := make([]byte, 4096)
	n, _ := pipe.Read(file)
	if samples, rate, err := pcm.DecodeWAV(file[:n]); len(samples) != 200 || rate != 8000 {
		t.Errorf("%d samples at %d, %v", len(samples), rate, err)
	}

	testenv.Must(t, os.Truncate(in, maxFile+1))
	if err := File(in, out); err == nil || !strings.Contains(err.Error(), "larger than 512 MiB") {
		t.Error(err)
	}
}
