package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// stdin is standard input, with reads that end when ctx does.
func stdin(ctx context.Context) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, os.Stdin)
		w.CloseWithError(err)
	}()
	return r
}

// openInput opens a file that the user named, or standard input for "-".
func openInput(ctx context.Context, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(stdin(ctx)), nil
	}
	return os.Open(path)
}

// stdout remembers a write that failed, so that lost output fails the command.
var stdout = new(printer)

type printer struct{ failure atomic.Pointer[error] }

func (o *printer) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	if err != nil {
		o.failure.Store(&err)
	}
	return n, err
}

func (o *printer) Print(a ...any)                 { fmt.Fprint(o, a...) }
func (o *printer) Println(a ...any)               { fmt.Fprintln(o, a...) }
func (o *printer) Printf(format string, a ...any) { fmt.Fprintf(o, format, a...) }

func (o *printer) err() error {
	if err := o.failure.Load(); err != nil {
		return *err
	}
	return nil
}
