//go:build desktop

package panel

import "testing"

// meeting writes a calendar with one meeting in three hours, and pond a connector that needs a token.
const (
	meeting = `printf '%s\r\n' BEGIN:VCALENDAR X-WR-CALNAME:Studio BEGIN:VEVENT UID:1 SUMMARY:Survey \
		"DTSTART:$(date -ud '3 hours' +%Y%m%dT%H%M00Z)" END:VEVENT END:VCALENDAR >work.ics`
	pond = `mkdir pond && cd pond && echo '{"config": {"token": "made-up"}}' >mock.json
		echo '{"protocol": 1, "id": "pond", "name": "Pond", "description": "Water levels.", "run": "run", "categories": [{"id": "level", "label": "Levels"}],
			"fields": [{"id": "token", "label": "Access token", "help": "From the account page.", "secret": true}]}' >connector.json
		printf '%s\n' '#!/bin/sh' 'jq -c "{type: \"item\", id: \"1\", category: \"level\", time: .now, title: \"High water\"}, {type: \"done\"}"' >run
		sed -i 's/^jq/head -n1 | jq/' run && chmod +x run && otomo source install .`
)

func TestSourcesAreSetUpSwitchedAndDeletedInSettings(t *testing.T) {
	d := newDesktop(t, "fast")
	d.sh(meeting + "\n" + pond)
	d.sh(`otomo source enable github || :; otomo source enable disk`)
	d.sh(`omarchy-shell otomo.assistant open settings`)
	d.awaitPage("settings")
	d.see("Quick actions")
	d.control("type", "feeds")
	d.click("and connectors")
	d.awaitPage("sources")

	t.Log("a failed sync shows as a failure")
	d.see("not installed")

	t.Log("a calendar is added and switched on, and its meeting gets a next review")
	d.click("Calendar")
	d.awaitPage("source")
	d.click("The address of")
	d.ask("~/work.ics")
	d.see("Studio")
	d.click("Feed the digest")
	d.prints(`otomo digest reviews`, "Survey")
	d.press("Escape")

	t.Log("a connector takes its secret, is switched on, and is deleted")
	d.click("Pond")
	d.see("Access token")
	d.press("Down", "Down")
	d.ask("hunter2-hunter2")
	d.see("Saved")
	d.click("Feed the digest")
	d.prints(`otomo digest evidence`, "High water")
	d.click("Delete")
	d.click("Yes")
	d.awaitPage("sources")
	d.prints(`otomo source show pond`, "is no source")

	t.Log("the button installs the skill")
	d.click("Add a source")
	d.awaitPage("add-source")
	d.click("Install")
	d.prints(`cat .agents/skills/otomo-connector/SKILL.md`, "Writing an Otomo connector")
}
