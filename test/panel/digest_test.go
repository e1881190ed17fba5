//go:build desktop

package panel

import (
	"strings"
	"testing"
)

// morning sends the sample morning's 36 notifications over the bus.
const morning = `jq -r '["notify-send", "-a", .app_name, "-u", ["low", "normal", "critical"][.hints.urgency // 1]]
	+ [.hints // {} | to_entries[] | select(.key != "urgency") | "-h", "\({string: "string", number: "int", boolean: "boolean"}[.value | type]):\(.key):\(.value)"]
	+ ["--", .summary, .body] | @sh' otomo/docs/examples/morning.jsonl | sh -e`

// scripts sends four more: long, Japanese, Arabic, and with markup.
const scripts = `notify-send -a Slack '[tidewater] from 森ゆき' '明日の会議の資料を今日中に確認していただけますか？'
	notify-send -a Slack '[tidewater] from ليلى' 'هل يمكنك مراجعة التقرير قبل اجتماع الغد؟'
	notify-send -a Slack '[tidewater] in #design' "Bo: $(printf 'long%.0s' $(seq 60))"
	notify-send -a Slack '[tidewater] from <b>Ama</b>' 'the tag &lt;h1&gt;stays&lt;/h1&gt; text'`

func (d *desktop) openDigest() {
	d.t.Helper()
	d.sh(`omarchy-shell otomo.assistant digest`)
	d.awaitPage("digest")
}

func (d *desktop) prints(command, words string) {
	d.t.Helper()
	d.eventually(command+" prints "+words, func() bool { return strings.Contains(d.sh(command+" 2>&1 || :"), words) })
}

func (d *desktop) setDND(on bool) {
	d.t.Helper()
	if on {
		d.sh(`omarchy-shell notifications setDnd on`)
		d.prints(`otomo digest status`, "Do Not Disturb")
		return
	}
	d.sh(`omarchy-shell notifications dismissAll; omarchy-shell notifications setDnd off`)
	d.await("the icon shows a digest", func(s status) bool { return s.State == "unread" })
	d.sh(`omarchy-shell notifications dismissAll`)
}

// allowMorning allows those of the morning's sources that a user would.
func (d *desktop) allowMorning() {
	d.sh(`for source in slack github pagerduty hey photo-backup google-calendar claude-code thunderbird; do otomo digest privacy $source digest; done`)
}

func TestDigestFromTheFirstVisitToDoneAndSnooze(t *testing.T) {
	d := newDesktop(t, "fast")

	t.Log("the first visit lists the sources seen, each one click from Digest")
	d.openDigest()
	d.see("only counted")
	d.setDND(true)
	d.sh(`notify-send -a Slack Bo hello; notify-send -a Thunderbird Ama hello`)
	d.click("Slack")
	d.click("Thunderbird")
	d.prints(`otomo digest privacy --json | jq -c '[.[] | select(.mode == "digest") | .source] | sort'`, `["slack","thunderbird"]`)
	d.press("Escape")
	d.allowMorning()

	t.Log("forty notifications under Do Not Disturb become one digest")
	d.sh(morning + "\n" + scripts)
	if state := d.status().State; state != "idle" {
		t.Errorf("under Do Not Disturb the icon is %s, want idle", state)
	}
	d.setDND(false)
	if unread := d.sh(`omarchy-shell otomo.assistant status | jq .unread`); unread != "1" {
		t.Errorf("%s digests are unread, want 1", unread)
	}

	t.Log("the icon leads to it, and what needs the user is first")
	d.openPanel()
	d.awaitPage("digest")
	d.see("Nothing waiting")
	d.press("Return")
	d.awaitPage("reader")
	d.see("was full")
	d.prints(`otomo digest show --json | jq -r '.sections[0] | .title + ": " + .entries[0].headline'`, "Needs you: Photo backup failed")
	d.await("the icon is at rest", func(s status) bool { return s.State == "idle" })

	t.Log("a key marks the first entry done, and clicks snooze the second")
	const entries = `otomo digest show --json | jq -r '[.sections[].entries[].status] | `
	d.press("d")
	d.prints(entries+`.[0]'`, "Done")
	d.press("Down", "Return")
	d.click("Tomorrow")
	d.prints(entries+`.[1]'`, "Snoozed until")

	t.Log("Why this? leads to the subject's timeline")
	d.click("Snoozed until")
	d.click("Why this")
	d.click("Its timeline")
	d.see("You snoozed it")

	t.Log("a rule is drafted from words, previewed and saved")
	d.openDigest()
	d.click("Attention")
	d.awaitPage("attention")
	d.ask("ignore Slack")
	d.see("Matches")
	d.press("Return")
	d.prints(`otomo digest rule --json | jq -c '.[].rule | [.action, .match.sources]'`, `["ignore",["slack"]]`)

	t.Log("a template is drafted, and installed only after its review")
	d.useModel()
	d.openDigest()
	d.click("Templates")
	d.awaitPage("templates")
	d.ask("one for my stand-up")
	d.see("Put blockers first")
	d.sh(`! test -e .config/otomo/templates/standup.md`)
	d.press("Down", "Return")
	d.prints(`cat .config/otomo/templates/standup.md`, "Put blockers first")

	t.Log("tightening a source asks first, and then erases")
	d.openDigest()
	d.click("Privacy")
	d.awaitPage("privacy")
	d.control("type", "backup")
	d.press("Down", "Return", "Down", "Return")
	d.see("Erase all")
	d.prints(`otomo digest show`, "backup failed")
	d.press("Right", "Return")
	d.eventually("the entry is erased", func() bool { return !strings.Contains(d.sh(`otomo digest show`), "backup failed") })
}

func TestDigestIsTidiedFromThePanel(t *testing.T) {
	d := newDesktop(t, "fast")
	d.sh(`otomo config set digest.automatic false; otomo digest privacy slack digest; otomo digest privacy backup digest`)

	t.Log("what found no room can be shown, and a digest deleted")
	d.setDND(true)
	d.sh(`notify-send -a Slack '[tarn] from Ama' 'the oldest remark'; for i in $(seq 12); do notify-send -a Slack "[tarn] from Bo$i" hello; done`)
	d.prints(`otomo digest status`, "13 items")
	d.openDigest()
	d.press("ctrl+g")
	d.awaitPage("reader")
	d.see("Nothing needs you")
	for range 12 {
		d.press("Down")
	}
	d.click("Show the rest")
	d.press("Down")
	d.click("oldest remark")
	d.see("has expired")
	d.press("Down", "Return")
	d.see("Delete this digest")
	d.press("Right", "Return")
	d.prints(`otomo digest list --json`, "[]")

	t.Log("the backlog is marked seen")
	d.sh(`notify-send -a Slack '[tarn] from Ama' hello`)
	d.openDigest()
	d.see("item waiting")
	d.press("ctrl+s")
	d.prints(`otomo digest status --json | jq '.backlog == 0'`, "true")

	t.Log("a template is hidden, restored and revised, and a draft is stopped")
	d.useModel()
	d.click("Templates")
	for _, step := range [][2]string{{"Hide", "hidden"}, {"Restore", "bundled"}} {
		d.click("General")
		d.click(step[0])
		d.prints(`otomo digest template --json | jq -r '.[] | select(.id == "general").origin'`, step[1])
	}
	d.ask("forever")
	d.click("Stop")
	d.click("General")
	d.click("Describe a change")
	d.ask("make it terser")
	d.see("Use fewer words")

	t.Log("a next review is hidden, and cancelled")
	d.sh(`otomo digest rule add -y hold slack; otomo digest rule add -y notify --source backup
		omarchy-shell notifications setDnd off; otomo config set digest.use_model never
		otomo config set digest.quiet_s 5; otomo config set digest.chat_quiet_s 5; otomo config set digest.automatic true
		notify-send -a Slack '[tarn] from Ama' hello; notify-send -a backup 'The vault is full'`)
	d.prints(`otomo digest reviews`, "1 item from Slack")

	t.Log("tightening a source takes its alert off the screen")
	d.prints(`omarchy-shell notifications dismiss 'Digest alert'`, "ok")
	d.sh(`otomo config set digest.review_gap_s 10; notify-send -a backup 'The tape is torn'`)
	d.prints(`otomo digest timeline`, "Raised an alert. The tape")
	d.eventually("the alert is raised", func() bool { return !strings.Contains(d.sh(`otomo digest status`), "…") })
	d.sh(`otomo digest privacy backup count`)
	if left := d.sh(`omarchy-shell notifications dismiss 'Digest alert'; omarchy-shell notifications dismissAll >/dev/null`); left != "none" {
		t.Errorf("dismissing the alert says %q, want none", left)
	}

	d.openDigest()
	d.click("Attention")
	d.click("item from Slack")
	d.click("Hide")
	d.prints(`otomo digest reviews --json | jq '.[0].hidden'`, "true")
	d.click("Cancel")
	d.see("Cancel this review")
	d.press("Right", "Return")
	d.prints(`otomo digest reviews --json`, "[]")
}

func TestDigestScreenshots(t *testing.T) {
	if !*remake {
		t.Skip("-remake writes them")
	}
	d := newDesktop(t, "fast")
	d.allowMorning()
	d.setDND(true)
	d.sh(morning)
	d.setDND(false)
	d.openDigest()
	d.see("Nothing waiting")
	d.press("Return")
	d.see("Needs you")
	d.capture("digest")
}
