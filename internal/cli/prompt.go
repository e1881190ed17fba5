package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/cli/term"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/text"
)

// consent adds --yes to a command, and returns a function that asks unless it was given.
func consent(cmd *cobra.Command) func(ctx context.Context, question string) error {
	yes := cmd.Flags().BoolP("yes", "y", false, "go ahead without asking")
	return func(ctx context.Context, question string) error {
		if *yes {
			return nil
		}
		return confirmed(ctx, question)
	}
}

func confirmed(ctx context.Context, question string) error {
	keyboard := term.OpenKeyboard()
	if keyboard == nil {
		return errors.New("nothing was changed: there is no terminal to ask at; --yes goes ahead")
	}
	if !keyboard.Agrees(ctx, question) {
		return errors.New("nothing was changed")
	}
	return nil
}

// readSecret returns a line that is typed unseen, or the first that is piped in.
func readSecret(ctx context.Context, keyboard *term.Keyboard, prompt string) (string, error) {
	if keyboard != nil && term.Is(os.Stdin) {
		return keyboard.Secret(ctx, prompt)
	}
	piped, err := io.ReadAll(io.LimitReader(stdin(ctx), 2*keys.MaxKey))
	// Password managers print notes after the first line.
	key, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(piped), "\ufeff")), "\n")
	if key = strings.TrimSpace(key); len(key) > keys.MaxKey {
		return "", fmt.Errorf("the key is longer than %d KiB; give only the key", keys.MaxKey>>10)
	}
	return key, err
}

// needSecret is [readSecret] for a value that cannot be left out.
func needSecret(ctx context.Context, prompt string) (string, error) {
	secret, err := readSecret(ctx, term.OpenKeyboard(), prompt)
	if err == nil && strings.TrimSpace(secret) == "" {
		err = errors.New("nothing was given, so nothing was changed")
	}
	return secret, err
}

// choose returns the option that the user picks, or "".
func choose(ctx context.Context, keyboard *term.Keyboard, verb string, options []string) (string, error) {
	for i, option := range options {
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, text.Line(option, 200))
	}
	i, err := keyboard.Choose(ctx, verb, len(options))
	if i < 0 {
		return "", err
	}
	return options[i], nil
}
