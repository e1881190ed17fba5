package kit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/gate/shell"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// tampers reports whether the line would repair, replace or bypass the user's keys and their agents.
func (c *call) tampers(v shell.Verdict) bool {
	// Another HOME hides the configuration that asks for signing.
	if slices.Contains(v.Sets, "HOME") && keyUses(v) != nil || slices.ContainsFunc(v.Sets, func(name string) bool {
		return oneOf(name, "GNUPGHOME GPG_TTY GPG_AGENT_INFO PINENTRY_USER_DATA") || hasAnyPrefix(name, "SSH_", "GIT_SSH", "GIT_CONFIG")
	}) || slices.ContainsFunc(v.Writes, c.isKeySetUp) {
		return true
	}
	var kills, namesAgent bool
	for _, command := range v.Commands {
		name, args := filepath.Base(command.Argv[0]), command.Argv[1:]
		if tampersWith(name, args) {
			return true
		}
		kills = kills || oneOf(name, "kill pkill killall rm unlink ln mv chmod") ||
			oneOf(name, "systemctl service") && shell.Analyse(proc.Quote(command.Argv...), shell.Place{}).Effect != shell.Read
		namesAgent = namesAgent || name != "git" && slices.ContainsFunc(args, func(arg string) bool { return c.namesAgent(name, arg) })
	}
	return kills && namesAgent
}

func (c *call) isKeySetUp(path string) bool {
	socket := c.runner.Getenv("SSH_AUTH_SOCK")
	return text.ContainsAny(path+"/", "/.gnupg/", "/gnupg/S.", "/.ssh/", "/.gitconfig/", "/.git/config/", "/.config/git/config/") ||
		strings.HasPrefix(path, "/tmp/ssh-") || socket != "" && fspath.Within(path, socket)
}

// namesAgent reports whether an argument stands for a key agent's process or socket.
func (c *call) namesAgent(program, arg string) bool {
	if program == "kill" {
		if name, err := os.ReadFile("/proc/" + filepath.Base(arg) + "/comm"); err == nil {
			arg = string(name)
		}
	}
	return oneOf(arg, "gpg gpg2") || text.ContainsAny(arg, "gpg-agent", "ssh-agent", "pinentry", "keyboxd", "scdaemon", "gnome-keyring", "SSH_AGENT_PID", "SSH_AUTH_SOCK", "/.gnupg", "/.ssh")
}

func tampersWith(name string, args []string) bool {
	some := func(prefixes ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return hasAnyPrefix(strings.ToLower(arg), prefixes...) })
	}
	switch name {
	case "gpg-agent", "ssh-agent", "gpg-preset-passphrase", "keychain", "sshpass":
		return !some("--version")
	case "gpgconf":
		return !some("--list", "--check", "--version")
	case "gpg-connect-agent":
		return some("killagent", "reloadagent", "updatestartuptty", "preset_passphrase", "clear_passphrase")
	case "gpg", "gpg2":
		return some("--pinentry", "--passphrase", "--homedir", "--gen", "--full-gen", "--quick-", "--import", "--edit-key", "--passwd", "--change-pass", "--delete", "--export-secret")
	case "ssh-add":
		return len(args) != 1 || !oneOf(args[0], "-l -L")
	case "ssh-keygen":
		return !some("-l")
	case "ssh", "scp", "sftp":
		return some("-i", "identityagent", "identityfile", "-oidentityagent", "-oidentityfile")
	case "env":
		return some("ssh_auth_sock", "-ussh_auth_sock", "--unset=ssh_auth_sock")
	case "git":
		return gitBypasses(args)
	}
	return strings.HasPrefix(name, "pinentry")
}

func gitBypasses(args []string) bool {
	for i, arg := range args {
		before := args[max(i-1, 0)]
		key := hasAnyPrefix(strings.TrimPrefix(strings.ToLower(arg), "--config-env="),
			"commit.gpgsign", "tag.gpgsign", "tag.forcesign", "push.gpgsign", "gpg.", "user.signingkey", "core.sshcommand", "url.")
		switch {
		case before == "-m" || before == "--message":
		case hasAnyPrefix(arg, "--no-gpg", "--no-sign") && arg != "--no-signoff", arg == "commit-tree", before == "remote" && arg == "set-url":
			return true
		case key && (before == "-c" || strings.HasPrefix(arg, "--")):
			return true
		case (key || arg == "--remove-section") && slices.Contains(args[:i], "config"):
			return shell.Analyse("git "+proc.Quote(args...), shell.Place{}).Effect != shell.Read
		}
	}
	return false
}
