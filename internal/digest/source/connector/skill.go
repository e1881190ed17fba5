package connector

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"otomo/internal/sys/ledger"
	"otomo/internal/sys/proc"
)

// Skill teaches a coding agent to write a connector.
//
//go:embed skill.md
var Skill string

const (
	skillName = "otomo-connector"
	maxWish   = 4000
)

// Prompt returns the task for an agent. otomo is the path of our binary.
func Prompt(otomo, wish string) (string, error) {
	if wish = strings.TrimSpace(wish); wish == "" {
		return "", errors.New("say which service the source should read, and what of it matters")
	} else if utf8.RuneCountInString(wish) > maxWish {
		return "", fmt.Errorf("the description is longer than %d characters", maxWish)
	}
	return fmt.Sprintf(`Build a connector for Otomo's digest, and install it. What I want:

%s

Follow the %s skill; this prints it:
%s

Work in a new temporary folder. Check the package and install it with:
%s FOLDER
%s FOLDER

Do not ask me for a secret, and do not switch the connector on: I do both in Otomo's Settings.`,
		wish, skillName, proc.Quote(otomo, "source", "skill"), proc.Quote(otomo, "source", "validate"), proc.Quote(otomo, "source", "install")), nil
}

// SkillInstalled reports whether any agent has been given the skill.
func SkillInstalled(book *ledger.Ledger) (bool, error) {
	sets, err := book.Installed(skillName)
	return len(sets) > 0, err
}

// PlanSkill plans to put the skill in the shared skills folder, and in that of each agent that has a folder; or to remove it.
func PlanSkill(book *ledger.Ledger, home string, remove bool) (*ledger.Plan, error) {
	var sets []ledger.Set
	var places []string
	for i, agent := range []string{".agents", ".claude", ".codex", ".pi/agent"} {
		if _, err := os.Stat(filepath.Join(home, agent)); err != nil && i > 0 && !remove {
			continue
		}
		// People link one skills folder to another.
		root := filepath.Join(home, agent, "skills")
		place, _ := filepath.EvalSymlinks(root)
		if place == "" || !slices.Contains(places, place) {
			places = append(places, place)
			sets = append(sets, ledger.Set{Name: skillName, Root: root, Items: []ledger.Item{{Path: skillName + "/SKILL.md", Part: ledger.File(Skill)}}})
		}
	}
	return book.Plan(ledger.Options{Remove: remove}, sets...)
}
