//go:build desktop

package panel

import "testing"

func TestPacksAndSkillsAreSwitchedInSettings(t *testing.T) {
	d := newDesktop(t, "fast")
	d.sh(`mkdir -p Documents .agents/skills/bad .agents/agents; echo oops >.agents/skills/bad/SKILL.md
		printf -- '---\ndescription: Reviews a change for mistakes.\n---\nReview.' >.agents/agents/reviewer.md
		otomo config set mcp_servers.notes.command notes-mcp; otomo config set packs.files_root '~/Documents'`)
	d.openPanel()
	d.press("ctrl+4")
	d.click("Packs and MCP")
	d.see("not installed")
	d.click("Email")
	d.eventually("the pack is off", func() bool { return d.sh("otomo config get packs.email") == "false" })

	d.press("Escape")
	d.click("Skills and agents")
	d.see("Skipped")
	d.ask("reviewer")
	d.eventually("the agent is off", func() bool { return d.sh("otomo config get packs.disabled_skills") == `["reviewer"]` })
}
