import "../core"
import "../kit"

// The skills and named agents. Choosing one switches it; a file that is skipped says why.
SearchPage {
  id: root

  function matches(skill: var): bool {
    return `${skill.name} ${skill.description ?? ""}`.toLowerCase().includes(root.query.trim().toLowerCase())
  }

  function origin(skill: var): string {
    return skill.kind === "agent" ? "Agent" : skill.path ? "" : "Bundled"
  }

  placeholder: "Search skills and agents"
  items: (skills.result ?? []).filter(root.matches)
  problem: skills.error
  emptyIcon: Icons.template
  describe: skill => ({
    title: skill.name,
    detail: skill.note ?? skill.description,
    note: [root.origin(skill), ({ on: "On", off: "Off", untrusted: "Not trusted", broken: "Skipped" })[skill.state]].filter(Boolean).join(" · ")
  })

  onChosen: skill => {
    if (skill.state === "on" || skill.state === "off") skills.change("skill.switch", { id: skill.name, on: skill.state === "off" })
    else Otomo.report(null, `${skill.path}: ${skill.note}`)
  }

  Query {
    id: skills

    method: "skill.list"
    topics: ["settings"]
  }
}
