package atomicfile_test

import (
	"os"
	"testing"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/testenv"
)

func TestWriteKeepsTheLinkAndTheMode(t *testing.T) {
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(dir+"/real", []byte("old"), 0o700))
	testenv.Must(t, os.Symlink("real", dir+"/link"))
	testenv.Must(t, atomicfile.Write(dir+"/link", []byte("new"), 0o644))
	content, _ := os.ReadFile(dir + "/real")
	info, _ := os.Stat(dir + "/real")
	entries, _ := os.ReadDir(dir)
	if string(content) != "new" || info.Mode() != 0o700 || len(entries) != 2 {
		t.Errorf("content %q, mode %v, folder %v", content, info.Mode(), entries)
	}
}
