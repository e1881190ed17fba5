package companion

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func FuzzReadMessage(f *testing.F) {
	f.Add(append(binary.NativeEndian.AppendUint32(nil, 2), "{}{}"...))
	f.Add(binary.NativeEndian.AppendUint32(nil, MaxMessage+1))
	f.Fuzz(func(t *testing.T, stream []byte) {
		message, err := readMessage(bytes.NewReader(stream))
		frame := append(binary.NativeEndian.AppendUint32(nil, uint32(len(message))), message...)
		if len(message) > MaxMessage || err == nil && !bytes.HasPrefix(stream, frame) {
			t.Errorf("read %.40q from %.40q", message, stream)
		}
	})
}
