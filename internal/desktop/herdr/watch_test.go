package herdr

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"otomo/internal/testenv"
)

// serve answers as Herdr's server does, with one agent in a pane. Each subscription's connection
// goes to the channel of the pane that it names first.
func serve(listener net.Listener, pane *atomic.Value, subscribed map[string]chan net.Conn) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		var asked struct {
			Method string
			Params struct{ Subscriptions []subscription }
		}
		if json.NewDecoder(conn).Decode(&asked) == nil && asked.Method == "events.subscribe" {
			fmt.Fprintln(conn, `{"id":"otomo","result":{"type":"subscription_started"}}`)
			subscribed[asked.Params.Subscriptions[0].Pane] <- conn
			continue
		}
		fmt.Fprintf(conn, `{"id":"otomo","result":{"type":"agent_list","agents":[{"pane_id":%q}]}}`+"\n", pane.Load())
		conn.Close()
	}
}

func TestWatchWaitsForTheServerAndFollowsItsAgentsFromPaneToPane(t *testing.T) {
	bin := testenv.NewBin(t)
	socket := filepath.Join(bin.Runtime, "herdr.sock")
	bin.Env = append(bin.Env, "HERDR_SOCKET_PATH="+socket)
	changes, ended := make(chan struct{}, 10), make(chan error, 1)
	go func() { ended <- New(bin.Runner()).Watch(t.Context(), func() { changes <- struct{}{} }) }()
	changed := func() {
		t.Helper()
		select {
		case <-changes:
		case err := <-ended:
			t.Fatal(err)
		}
	}
	changed()

	// The socket takes its name once it is listening.
	listener, err := net.Listen("unix", socket+".new")
	testenv.Must(t, err)
	defer listener.Close()
	var pane atomic.Value
	pane.Store("w1:p1")
	subscribed := map[string]chan net.Conn{"": make(chan net.Conn, 1), "w1:p1": make(chan net.Conn, 1), "w2:p1": make(chan net.Conn, 1)}
	go serve(listener, &pane, subscribed)
	testenv.Must(t, os.Rename(socket+".new", socket))
	changed()
	layout, first := <-subscribed[""], <-subscribed["w1:p1"]
	defer first.Close()
	fmt.Fprintln(first, `{"event":"pane.agent_status_changed","data":{"pane_id":"w1:p1","agent_status":"blocked"}}`)
	changed()

	pane.Store("w2:p1")
	fmt.Fprintln(layout, `{"event":"pane_moved","data":{}}`)
	changed()
	second := <-subscribed["w2:p1"]
	defer second.Close()
	if _, err := first.Read(make([]byte, 1)); err == nil {
		t.Error("the old subscription is still in use")
	}
	layout.Close()
	if err := <-ended; !errors.Is(err, ErrNotRunning) {
		t.Errorf("when the server stopped: %v", err)
	}
}
