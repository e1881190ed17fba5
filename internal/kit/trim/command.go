package trim

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"otomo/internal/gate/shell"
)

// showsContent reports whether any part of a command line is there to print
// something: a file, a diff, a log, search hits, or what a filter let through.
func showsContent(line string) bool {
	// Nothing lies under /dev/null, so no glob costs a look at the disk.
	v := shell.Analyse(line, shell.Place{Dir: "/dev/null", Home: "/dev/null"})
	return v.Effect == shell.Read || len(v.Commands) == 0 || slices.ContainsFunc(v.Commands, func(c shell.Command) bool {
		program, args := path.Base(c.Argv[0]), c.Argv[1:]
		switch {
		case program == "cat" && len(args) == 0:
			return len(v.Reads) > 0 || v.BlindReads // Else it passes on a pipe or a here-document.
		case program == "tee":
			return false
		}
		return c.Piped || reads(program, args) || asksForData(args)
	})
}

func reads(program string, args []string) bool {
	switch program {
	case "cat", "bat", "tac", "nl", "head", "tail", "less", "more", "zcat", "xzcat", "bzcat", "zstdcat", "xxd", "od", "hexdump", "strings", "base64",
		"grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "ast-grep", "awk", "gawk", "jq", "yq", "cut", "sort", "uniq", "paste", "column",
		"diff", "comm", "difft", "delta", "find", "fd", "tree", "man", "journalctl", "dmesg", "gh", "glab",
		"sqlite3", "psql", "mysql", "redis-cli", "pdftotext", "wl-paste", "ssh", "tmux":
		return true
	case "sed":
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") || arg == "--in-place" })
	case "git":
		return has(args, "diff", "show", "log", "blame", "annotate", "grep", "cat-file", "status", "reflog", "shortlog", "whatchanged",
			"diff-tree", "diff-index", "diff-files", "range-diff", "format-patch", "ls-files", "ls-tree", "notes", "list")
	case "curl":
		return has(args, "-") || !slices.ContainsFunc(args, func(arg string) bool {
			return arg == "--output" || arg == "--remote-name" || shortOption(arg, "oO")
		})
	case "wget":
		return slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "-") })
	case "python", "python3", "node", "bun", "deno", "ruby", "perl", "php":
		// A program written for the occasion prints what its writer wants to see.
		return len(args) == 0 || has(args[:1], "-", "-c", "-e", "-p", "-r", "-ne", "-pe", "--eval", "eval")
	case "make", "ninja":
		return has(args, "-n", "--just-print", "-p", "V=1", "VERBOSE=1", "-v")
	case "docker", "podman", "kubectl", "systemctl", "pm2":
		return has(args, "logs", "status", "exec")
	}
	return false
}

func asksForData(args []string) bool {
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch name {
		case "json", "porcelain", "parseable", "csv", "xml", "help", "dry-run", "diff", "list", "collect-only", "message-format":
			return true
		case "format", "output-format", "output", "o", "reporter", "test-reporter":
			if has([]string{value}, "json", "jsonl", "ndjson", "yaml", "xml", "csv", "tsv", "junit", "tap", "sarif") {
				return true
			}
		}
	}
	return false
}

func has(args []string, words ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) })
}

// shortOption reports whether arg is a group of short options with one of the letters.
func shortOption(arg, letters string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, letters)
}

// isData reports whether output is JSON, JSON Lines, XML or binary.
func isData(output string) bool {
	output = strings.TrimSpace(strings.TrimPrefix(output, "\ufeff"))
	first, _, _ := strings.Cut(output, "\n")
	first = strings.TrimSpace(first)
	return first == "{" || first == "[" || strings.HasPrefix(first, "<") || strings.Contains(output, "\x00") ||
		strings.IndexAny(first, "{[") == 0 && json.Valid([]byte(first))
}
