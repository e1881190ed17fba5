package kit

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/desktop/notify"
	desktop "otomo/internal/desktop/session"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/shell"
	"otomo/internal/sys/text"
)

const (
	sshAgent = "the SSH agent"
	// transfers are the programs and git commands that use a key to reach a server.
	transfers = "ssh scp sftp rsync push fetch clone ls-remote submodule"
)

// A hardStop is a failure of GPG or SSH that only the user can mend.
type hardStop struct {
	What string `json:"what"`
	// Uses and Project say which success would show that it works again.
	Uses    []string `json:"uses"`
	Project string   `json:"project"`
}

func (s *hardStop) refusal() string {
	return "Otomo blocked this, because " + s.What + " has failed and only the user may repair or bypass it. " +
		"Stop, and ask them to unlock their key or restart its agent."
}

// provedBy reports whether a line that worked did all that the failed one tried.
func (s *hardStop) provedBy(uses []string, project string) bool {
	return s.Project == project && len(s.Uses) > 0 && !slices.ContainsFunc(s.Uses, func(use string) bool { return !slices.Contains(uses, use) })
}

// watchKeys starts or ends a hard stop by a command's result, and reports a failure.
func (c *call) watchKeys(ctx context.Context, v shell.Verdict, r result, stop *hardStop) (failed bool) {
	uses, project := keyUses(v), paths.Project(c.workDir(c.Dirs.Home))
	// A script may sign too. Without a failed status, the words may be a file's that was shown.
	if uses == nil && (!r.failed || v.Effect != shell.Opaque) || !r.failed && len(v.Reads)+len(v.Searches) > 0 {
		return false
	}
	what, line := keyFailure(r.output)
	if what == "" || strings.Contains(c.Input.Command, line) {
		worked := !r.failed && !r.running && !text.ContainsAny(r.output, "fatal:", "error:", "nothing to commit", "Permission denied")
		if stop != nil && worked && stop.provedBy(uses, project) {
			c.update(func(s *session) { s.Stop = nil })
		}
		return false
	}
	if what != sshAgent { // talking to a server signs no commit
		uses = slices.DeleteFunc(uses, func(use string) bool { return oneOf(strings.TrimPrefix(use, "git "), transfers) })
	}
	line = excerpt(line, 200)
	c.tell("Otomo: STOP, because " + what + " failed (" + line + "), and only the user can mend that. End your turn now and ask them " +
		"to unlock their key or restart its agent. Do not restart, reconfigure or bypass GPG, SSH or commit signing: such commands are blocked until they answer.")
	first := false
	c.update(func(s *session) { first, s.Stop = s.Stop == nil, &hardStop{what, uses, project} })
	c.log(activity.Entry{Tool: stopTool, Effect: string(v.Effect), Outcome: activity.Failed})
	if first {
		login := desktop.New(c.Environ)
		defer login.Close()
		// Without a desktop, the agent's own message has to do.
		_, _ = notify.New(login.Bus, c.runner).Send(ctx, notify.Notification{
			Summary: c.Client.Title + " needs you: " + what + " failed", Body: filepath.Base(project) + ": " + line, Urgent: true,
		})
	}
	return true
}

// keyUses names each thing that the line does with a private key.
func keyUses(v shell.Verdict) (uses []string) {
	for _, command := range v.Commands {
		name, args := filepath.Base(command.Argv[0]), command.Argv[1:]
		find := func(list string) int {
			return slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, list) })
		}
		verb := find("commit commit-tree tag merge rebase cherry-pick revert am pull " + transfers)
		switch {
		case find("--dry-run --help --version -V --abort") >= 0:
			continue
		case name == "git" && verb >= 0:
			name += " " + args[verb]
		case !oneOf(name, "gpg gpg2 ssh-add ssh-keygen ssh scp sftp rsync"):
			continue
		}
		// These also list, verify, or make a tag that is not signed.
		if (name == "git tag" || oneOf(name, "gpg gpg2 ssh-keygen")) &&
			find("-s -u -m -b -Y -sm -am -bsau -ab -sb --sign --clearsign --clear-sign --detach-sign") >= 0 {
			name += " --sign"
		}
		uses = append(uses, name)
	}
	return uses
}

// keyFailure finds the line in which git, GnuPG or OpenSSH says that it could not
// use a key. A server's refusal of a key is something else, and so is a quoted message.
func keyFailure(output string) (what, line string) {
	complaint := ""
	// A rebase's message follows its progress, after a carriage return.
	for line := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == '\n' || r == '\r' }) {
		lower := strings.ToLower(line[:min(len(line), 400)])
		switch bare := strings.TrimPrefix(lower, "error: "); {
		case hasAnyPrefix(bare, "could not open a connection to your authentication agent", "error connecting to agent",
			"the agent has no identities", "sign_and_send_pubkey: signing failed", "error fetching identities", "agent admitted failure to sign"):
			return sshAgent, line
		case hasAnyPrefix(bare, "no private key found for", "couldn't get agent socket", "couldn't find key in agent", "couldn't sign message",
			"couldn't load public key"), lower != bare && strings.Contains(bare, "load key") && strings.Contains(bare, "passphrase"):
			return "SSH signing", line
		case hasAnyPrefix(lower, "error: gpg failed to sign the data", "[gnupg:] failure sign", "[gnupg:] inv_sgnr"),
			strings.HasPrefix(lower, "gpg: ") && text.ContainsAny(lower, "signing failed", "sign failed", "secret key not available",
				"inappropriate ioctl", "no pinentry", "problem with the agent", "can't connect to the agent", "can't connect to the gpg-agent"):
			return "GPG signing", line
		// A signer such as 1Password has words of its own. Git gives up in the same way when it cannot store the object.
		case hasAnyPrefix(lower, "error: unable to sign the tag"):
			return "signing", cmp.Or(complaint, line)
		case hasAnyPrefix(lower, "fatal: failed to write commit object", "error: failed to write commit object") && complaint != "":
			return "signing", complaint
		case lower != bare && !text.ContainsAny(lower, "object", "unable to", "nul byte", "write error", "no space", "quota"):
			complaint = line
		}
	}
	return "", ""
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
