package daemon

import (
	"context"
	"errors"
	"os"
	"strings"

	"otomo/internal/api"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// confirmScript shows its argument as an editable line, and runs it only on Enter.
// Keys that were typed before the line showed are thrown away.
const confirmScript = `read -r -s -t 0.5 -N 4096
echo 'Enter runs this; Ctrl-C does not.'
read -r -e -p '$ ' -i "$1" line && eval "$line"
exec "${SHELL:-bash}"`

func (d *daemon) typeCommand(_ context.Context, c *client, command api.Command) (api.None, error) {
	if strings.TrimSpace(command.Line) == "" || text.Visible(command.Line) != command.Line {
		return api.None{}, errors.New("the command is empty, or holds characters that a terminal would not show")
	}
	argv := []string{"xdg-terminal-exec", "bash", "-c", confirmScript, "otomo", command.Line}
	if _, err := d.box.Runner.Find(argv[0]); err != nil {
		return api.None{}, err
	}
	if _, err := d.box.Runner.Find("uwsm-app"); err == nil {
		argv = append([]string{"uwsm-app", "--"}, argv...)
	}
	dir := c.dir()
	// The command may name files that its turn wrote.
	if _, err := os.Stat(d.dirs.Scratch()); err == nil && c.role() == api.Panel {
		dir = d.dirs.Scratch()
	}
	_, err := d.box.Runner.Detach(proc.Cmd{Argv: argv, Dir: dir})
	return api.None{}, err
}
