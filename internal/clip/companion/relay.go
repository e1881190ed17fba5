// Package companion installs the browser extension, and is its native-messaging relay.
package companion

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/fsnotify/fsnotify"

	"otomo/browser"
	"otomo/internal/api"
)

const (
	// Version changes when an older extension could no longer work.
	Version = 1
	// MaxMessage bounds what an extension sends, in bytes.
	MaxMessage = 1 << 20
)

// StartedByBrowser reports whether a command line is the one that a browser gives its
// relay: Chromium names the extension's origin, and Firefox a manifest and its id.
func StartedByBrowser(args []string) bool {
	return len(args) > 0 && args[0] == browser.ChromiumOrigin || len(args) == 2 && args[1] == browser.FirefoxID && filepath.IsAbs(args[0])
}

type relay struct {
	socket  string
	browser io.Writer
	// daemon is nil while there is none.
	daemon atomic.Pointer[api.Client]
}

// Relay carries messages between a browser and the daemon at socket, until the
// browser closes in. It never starts the daemon, and waits whenever there is none.
func Relay(ctx context.Context, socket string, in io.Reader, out io.Writer) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := watcher.Add(filepath.Dir(socket)); err != nil {
		return err
	}
	r := &relay{socket: socket, browser: out}
	defer r.leave()
	closed := make(chan error, 1)
	go func() { closed <- r.passOn(ctx, in) }()
	for r.join(ctx); ; {
		select {
		case event := <-watcher.Events:
			// The last of a new socket's events is its mode, which is set once it listens.
			if event.Name == socket {
				r.join(ctx)
			}
		case <-watcher.Errors:
			r.join(ctx)
		case err := <-closed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

func (r *relay) leave() {
	if daemon := r.daemon.Swap(nil); daemon != nil {
		daemon.Close()
	}
}

// join connects to the daemon, unless it has one that answers.
func (r *relay) join(ctx context.Context) {
	if daemon := r.daemon.Load(); daemon != nil {
		if _, err := api.GetStatus.Call(ctx, daemon, api.None{}); err == nil {
			return
		}
	}
	r.leave()
	daemon, err := api.Dial(r.socket, r.tell)
	if err != nil {
		return // the next daemon is dialled when it comes
	}
	r.daemon.Store(daemon)
	if _, err = api.Hello.CallPromptly(ctx, daemon, api.Greeting{Protocol: api.Protocol, Role: api.Script}); err == nil {
		_, err = api.JoinRelay.Call(ctx, daemon, api.Browser{PID: os.Getppid()})
	}
	if err != nil {
		slog.Warn("cannot join the daemon", "error", err)
	}
}

func (r *relay) tell(e api.Event) {
	message, _ := json.Marshal(map[string]any{"v": Version, "type": e.Type, "id": e.Text}) // of plain values only
	frame := append(binary.NativeEndian.AppendUint32(nil, uint32(len(message))), message...)
	_, _ = r.browser.Write(frame) // a browser that has left has closed the other pipe too
}

// passOn hands each message to the one method that a browser can reach.
func (r *relay) passOn(ctx context.Context, in io.Reader) error {
	for {
		message, err := readMessage(in)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if daemon := r.daemon.Load(); daemon != nil {
			if _, err := api.AnswerPage.Call(ctx, daemon, api.Query{Text: string(message)}); err != nil {
				slog.Warn("a message was not taken", "error", err)
			}
		}
	}
}

func readMessage(in io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(in, binary.NativeEndian, &size); err != nil {
		return nil, err
	}
	if size > MaxMessage {
		return nil, fmt.Errorf("the browser sent %d bytes, and the limit is %d MiB", size, MaxMessage>>20)
	}
	message := make([]byte, size)
	_, err := io.ReadFull(in, message)
	return message, err
}
