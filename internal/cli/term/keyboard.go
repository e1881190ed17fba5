package term

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A Keyboard reads a person's answers. Its prompts go to stderr.
type Keyboard struct {
	in *os.File
}

// OpenKeyboard returns the keyboard, also while stdin is a pipe, or nil if no
// one would see a prompt.
func OpenKeyboard() *Keyboard {
	if !Is(os.Stderr) {
		return nil
	}
	if Is(os.Stdin) {
		return &Keyboard{os.Stdin}
	}
	if tty, err := os.Open("/dev/tty"); err == nil {
		return &Keyboard{tty}
	}
	return nil
}

// Decide is [Keyboard.Line] for a decision, which keys typed ahead must not make.
// It returns the answer in lower case.
func (k *Keyboard) Decide(ctx context.Context, prompt string) (string, error) {
	if err := unix.IoctlSetInt(int(k.in.Fd()), unix.TCFLSH, unix.TCIFLUSH); err != nil {
		return "", err
	}
	line, err := k.Line(ctx, prompt)
	return strings.ToLower(line), err
}

// Agrees asks a question to which anything but a yes is a no.
func (k *Keyboard) Agrees(ctx context.Context, question string) bool {
	answer, _ := k.Decide(ctx, question+" [y/N] ")
	return answer == "y" || answer == "yes"
}

// Line shows a prompt and reads one line. Ctrl-D gives [io.EOF].
func (k *Keyboard) Line(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	var line []byte
	for buf := make([]byte, 4096); len(line) == 0 || line[len(line)-1] != '\n'; {
		n, err := k.read(ctx, buf)
		if err != nil {
			fmt.Fprintln(os.Stderr)
			return "", err
		}
		line = append(line, buf[:n]...)
	}
	return strings.TrimSpace(string(line)), nil
}

// read polls, because a read of a terminal cannot be called off.
func (k *Keyboard) read(ctx context.Context, buf []byte) (int, error) {
	for ctx.Err() == nil {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(k.in.Fd()), Events: unix.POLLIN}}, 50)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
		if ready > 0 {
			return k.in.Read(buf)
		}
	}
	return 0, ctx.Err()
}

// Secret is [Keyboard.Line] without the echo.
func (k *Keyboard) Secret(ctx context.Context, prompt string) (string, error) {
	fd := int(k.in.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, before) }()
	silent, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return "", err
	}
	silent.Lflag = silent.Lflag&^unix.ECHO | unix.ECHONL
	if err := unix.IoctlSetTermios(fd, unix.TCSETS, silent); err != nil {
		return "", err
	}
	return k.Line(ctx, prompt)
}

// Choose asks for a number from 1 to n, and returns it less one; or -1 if the person declines.
func (k *Keyboard) Choose(ctx context.Context, verb string, n int) (int, error) {
	for {
		line, err := k.Line(ctx, fmt.Sprintf("%s which? [1-%d, or Enter for none] ", verb, n))
		if errors.Is(err, io.EOF) || err == nil && line == "" {
			return -1, nil
		} else if err != nil {
			return -1, err
		}
		var choice int
		if _, err := fmt.Sscanf(line+"\n", "%d\n", &choice); err == nil && choice >= 1 && choice <= n {
			return choice - 1, nil
		}
	}
}
