package models

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

func TestADownloadFollowsTheHubToItsStoreAndLeavesNoPartBehind(t *testing.T) {
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(256<<10))
		switch r.URL.Path {
		case "/rhasspy/piper-voices/resolve/main/en/en_GB/cori/high/en_GB-cori-high.onnx", "/rhasspy/piper-voices/resolve/main/en/en_GB/cori/high/en_GB-cori-high.onnx.json":
			fmt.Fprint(w, strings.Repeat("x", 256<<10))
		case "/ggerganov/whisper.cpp/resolve/main/ggml-base.bin":
			fmt.Fprint(w, "only the start")
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer store.Close()
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, store.URL+r.URL.Path, http.StatusFound)
	}))
	defer hub.Close()
	shelf := Shelf{Dir: t.TempDir(), Hub: hub.URL}

	for id, want := range map[string]string{"whisper/base": "broke off", "whisper/tiny": "404"} {
		m, err := Find(id)
		testenv.Must(t, err)
		if err := shelf.Download(t.Context(), m, func(int) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", id, err)
		}
	}
	if left, _ := os.ReadDir(shelf.Dir); len(left) > 0 {
		t.Error(left)
	}

	_, offer, _ := shelf.Locate("en_GB-cori-high", Piper)
	m, err := Find(offer.ID)
	testenv.Must(t, err)
	var progress []int
	testenv.Must(t, shelf.Download(t.Context(), m, func(percent int) { progress = append(progress, percent) }))
	if _, _, err := shelf.Locate("en_GB-cori-high", Piper); err != nil || fmt.Sprint(progress) != "[25 50 75 100]" {
		t.Errorf("%v, %v", progress, err)
	}

	hub.Close()
	if err := shelf.Download(t.Context(), m, func(int) {}); err == nil || !strings.Contains(err.Error(), "check the network") {
		t.Error(err)
	}
}

func TestAModelsNameIsNeverAPath(t *testing.T) {
	for _, id := range []string{"", "base", "whisper/../base", "piper/en_US-../../x-low", "piper/en_US-amy-medium/x"} {
		if m, err := Find(id); err == nil {
			t.Errorf("%q is %+v", id, m)
		}
	}
}
