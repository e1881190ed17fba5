// Package rescue keeps a fault in one call from ending the daemon.
package rescue

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Into turns a panic into *err, and logs its stack. Defer it.
func Into(err *error) {
	if fault := recover(); fault != nil {
		slog.Error("a call panicked", "fault", fault, "stack", string(debug.Stack()))
		*err = fmt.Errorf("this call hit a bug in Otomo (%v); please report it, with the daemon's log", fault)
	}
}
