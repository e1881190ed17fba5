package screen

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"time"
)

// ErrNoSway says that the desktop is not Sway's.
var ErrNoSway = errors.New("there is no Sway to ask")

// A Node is an output, a workspace, a container or a window in Sway's tree.
type Node struct {
	Type string `json:"type"`
	// Name is a window's title.
	Name     string                            `json:"name"`
	PID      int                               `json:"pid"`
	AppID    string                            `json:"app_id"`
	X11      struct{ Class string }            `json:"window_properties"`
	Box      struct{ X, Y, Width, Height int } `json:"rect"`
	Visible  bool                              `json:"visible"`
	Focused  bool                              `json:"focused"`
	Tiled    []Node                            `json:"nodes"`
	Floating []Node                            `json:"floating_nodes"`
}

// Rect is the node's area in screen coordinates.
func (n Node) Rect() image.Rectangle {
	return image.Rect(n.Box.X, n.Box.Y, n.Box.X+n.Box.Width, n.Box.Y+n.Box.Height)
}

// Walk visits the node and all below it.
func (n Node) Walk(visit func(Node)) {
	visit(n)
	for _, children := range [][]Node{n.Tiled, n.Floating} {
		for _, child := range children {
			child.Walk(visit)
		}
	}
}

// SwayTree returns the root of Sway's tree, which tells what is on the screen
// where there is no Hyprland.
func (s *Screen) SwayTree(ctx context.Context) (root Node, err error) {
	socket := s.runner.Getenv("SWAYSOCK")
	if socket == "" {
		return root, ErrNoSway
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return root, ErrNoSway
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second)) // sockets support deadlines
	const getTree = 4
	header := binary.NativeEndian.AppendUint32([]byte("i3-ipc\x00\x00\x00\x00"), getTree)
	if _, err = conn.Write(header); err == nil {
		_, err = io.ReadFull(conn, header)
	}
	if err == nil {
		err = json.NewDecoder(io.LimitReader(conn, int64(binary.NativeEndian.Uint32(header[6:])))).Decode(&root)
	}
	if err != nil {
		return root, fmt.Errorf("cannot read Sway's windows: %w", err)
	}
	return root, nil
}
