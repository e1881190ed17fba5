//go:build desktop

package panel

import "testing"

// The desktop has no network, so mise and Go are stand-ins. A build waits for
// the test to say how it ends.
const standIns = `mv .local/bin/otomo prebuilt
cat >go <<'END'
#!/bin/bash
[[ $1 == version ]] && exec echo go version go1.99.0 linux/amd64
[[ $1 == env ]] && exit
until [[ -e ~/fail || -e ~/succeed ]]; do sleep 0.1; done
[[ -e ~/succeed ]] || { rm ~/fail; echo 'the network is unreachable' >&2; exit 1; }
while [[ $1 != -o ]]; do shift; done
cp ~/prebuilt "$2"
END
cat >.local/bin/mise <<'END'
#!/bin/bash
install -D ~/go ~/.local/share/mise/installs/go/1.99.0/bin/go
END
chmod +x .local/bin/mise`

func TestWithoutGoThePanelLeadsToABuildAndThroughAnUpdate(t *testing.T) {
	d := bootDesktop(t, "fast")
	d.sh(standIns)
	d.addPlugin()
	d.awaitDaemon("needs-go")
	d.sh(`! test -e .local/share/mise`)
	d.openPanel()
	d.click("Install Go with")
	d.see("few minutes")
	d.sh("touch fail")
	d.see("network is unreachable")
	d.press("Return") // the button has kept the focus
	d.awaitDaemon("building")
	d.sh("touch succeed")
	d.see("drives your desktop")

	t.Log("an update is built, and replaces the daemon")
	pid := func() string {
		out, _ := d.try("test/desktop/test-desktop", "run", "sh", "-c", `.local/lib/otomo/otomo status --json | jq '.pid // empty'`)
		return out
	}
	old := pid()
	d.sh(`cd otomo; echo >>README.md; git -c user.name=test -c user.email=test@localhost commit -qam update
		omarchy plugin update otomo.assistant --yes`)
	d.eventually("a new daemon serves the panel", func() bool {
		now := pid()
		return now != "" && now != "0" && now != old && d.status().Daemon == "serving"
	})

	t.Log("a panel that is too old for the daemon says so")
	d.sh(`sed -i 's/protocol: [0-9][0-9]*/protocol: 0/' .config/omarchy/plugins/otomo.assistant/qml/core/Daemon.qml`)
	d.relaunchShell()
	d.awaitDaemon("outdated")
	d.openPanel()
	d.see("Restart the shell")
}
