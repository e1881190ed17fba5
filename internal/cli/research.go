package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
)

func (a *app) researchCommands() []*cobra.Command {
	list := command("list", "List the topics", 0, 0, a.listResearch)
	show := a.topicCommand("show", "Show a topic's claims, with their sources, and its runs", func(_ context.Context, t api.Topic) error {
		return a.show(t, func() { printTopic(t) })
	})
	run := a.topicCommand("run", "Research a topic now, and show what changed", func(ctx context.Context, t api.Topic) error {
		return a.runResearch(ctx, t, false)
	})
	pause := func(paused bool) func(context.Context, api.Topic) error {
		return func(ctx context.Context, t api.Topic) error {
			t.Paused = paused
			return a.saveResearch(ctx, t.TopicSpec)
		}
	}
	research := family("research", "Keep the answers to standing questions current, from the web",
		list, a.addResearchCommand(), show, run, a.editResearchCommand(),
		a.topicCommand("pause", "Stop a topic's runs, and keep its claims", pause(true)), a.topicCommand("resume", "Start a topic's runs again", pause(false)),
		a.rebuildCommand(), a.deleteResearchCommand())
	return []*cobra.Command{research, a.webCommand()}
}

// topicCommand returns a subcommand whose argument is a topic's id or name.
func (a *app) topicCommand(verb, short string, run func(context.Context, api.Topic) error) *cobra.Command {
	cmd := command(verb+" TOPIC", short, 1, -1, func(ctx context.Context, args []string) error {
		t, err := call(ctx, a, api.ShowResearch, api.Named{ID: strings.Join(args, " ")})
		if err != nil {
			return err
		}
		return run(ctx, t)
	})
	cmd.ValidArgsFunction = func(cmd *cobra.Command, _ []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		list, _ := call(cmd.Context(), a, api.ListResearch, api.None{}) // with an error, there is nothing to offer
		for _, t := range list.Topics {
			offers = append(offers, decimal(t.ID)+"\t"+t.Name)
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func (a *app) listResearch(ctx context.Context, _ []string) error {
	list, err := call(ctx, a, api.ListResearch, api.None{})
	if err != nil {
		return err
	}
	err = showList(a, list.Topics, "No topics; `otomo research add QUESTION` starts one.", func(t api.Topic) []string {
		return []string{decimal(t.ID), t.Name, t.Cadence, t.Depth, strings.TrimSuffix(t.Status+" · failed: "+t.Problem, " · failed: ")}
	})
	if !a.json {
		hint(list.Means + "\n" + list.Budget)
	}
	return err
}

func specFlags(cmd *cobra.Command, spec *api.TopicSpec) {
	cmd.Flags().StringVar(&spec.Name, "name", "", "what to call it")
	cmd.Flags().StringVar(&spec.Cadence, "cadence", "", "hourly, six-hourly, daily (at first) or weekly")
	cmd.Flags().StringVar(&spec.Depth, "depth", "", "focused, broad (at first) or deep")
	cmd.Flags().StringVar(&spec.Window, "window", "", "how old a change may be: day, week, month (at first) or anytime")
	cmd.Flags().StringArrayVar(&spec.Sources, "source", nil, "a preferred https `URL`; up to eight")
}

func (a *app) addResearchCommand() *cobra.Command {
	var spec api.TopicSpec
	cmd := command("add QUESTION", "Add a topic. Its first run builds a cited baseline", 1, -1, func(ctx context.Context, words []string) error {
		spec.Question = strings.Join(words, " ")
		return a.saveResearch(ctx, spec)
	})
	cmd.Long = cmd.Short + ".\n\nThe question and its search terms leave this computer; `otomo research` says where to."
	cmd.Example = `  otomo research add "What must I do by hand when I update Arch?" --name Arch --source archlinux.org/news/`
	specFlags(cmd, &spec)
	cmd.Flags().BoolVar(&spec.Paused, "paused", false, "run it only when asked")
	return cmd
}

func (a *app) editResearchCommand() *cobra.Command {
	var given api.TopicSpec
	cmd := a.topicCommand("edit", "Change a topic. Its claims stay; --source replaces its sources", func(ctx context.Context, t api.Topic) error {
		t.Name, t.Question = cmp.Or(given.Name, t.Name), cmp.Or(given.Question, t.Question)
		t.Cadence, t.Depth, t.Window = cmp.Or(given.Cadence, t.Cadence), cmp.Or(given.Depth, t.Depth), cmp.Or(given.Window, t.Window)
		if given.Sources != nil {
			t.Sources = given.Sources
		}
		return a.saveResearch(ctx, t.TopicSpec)
	})
	specFlags(cmd, &given)
	cmd.Flags().StringVar(&given.Question, "question", "", "what to keep current")
	return cmd
}

func (a *app) saveResearch(ctx context.Context, spec api.TopicSpec) error {
	t, err := call(ctx, a, api.SaveResearch, spec)
	if err != nil {
		return err
	}
	return a.show(t, func() { stdout.Printf("Topic %d, %s: %s\n", t.ID, t.Name, t.Status) })
}

func (a *app) rebuildCommand() *cobra.Command {
	var agree func(context.Context, string) error
	cmd := a.topicCommand("rebuild", "Replace a topic's claims with a new baseline", func(ctx context.Context, t api.Topic) error {
		if err := agree(ctx, "Replace every claim of "+t.Name+" with a new baseline?"); err != nil {
			return err
		}
		return a.runResearch(ctx, t, true)
	})
	agree = consent(cmd)
	return cmd
}

func (a *app) deleteResearchCommand() *cobra.Command {
	var agree func(context.Context, string) error
	cmd := a.topicCommand("delete", "Erase a topic, with its claims and pages. Its digests stay", func(ctx context.Context, t api.Topic) error {
		if err := agree(ctx, "Delete "+t.Name+" and its claims?"); err != nil {
			return err
		}
		done, err := call(ctx, a, api.DeleteResearch, api.Named{ID: decimal(t.ID)})
		if err != nil {
			return err
		}
		return a.show(done, func() { stdout.Println(done.Message) })
	})
	agree = consent(cmd)
	return cmd
}

func (a *app) runResearch(ctx context.Context, t api.Topic, rebuild bool) error {
	request := api.RunRequest{Named: api.Named{ID: decimal(t.ID)}, Rebuild: rebuild}
	run, err := callWithKeys(ctx, a, api.RunResearch, &request, &request.Keys)
	if err != nil {
		return err
	}
	if run.Status == api.BaselineRun {
		if t, err = call(ctx, a, api.ShowResearch, request.Named); err != nil {
			return err
		}
	}
	err = a.show(run, func() {
		if run.Status != api.PartialRun {
			printRun(run)
		}
		if run.Status == api.BaselineRun {
			printPicture(t.Picture)
		}
	})
	if run.Status == api.PartialRun {
		return errors.New("the run stopped, and the claims are as they were: " + run.Summary)
	}
	return err
}

func printTopic(t api.Topic) {
	stdout.Printf("%s\n%s\n%s · %s · %s · window: %s\n", t.Name, t.Question, t.Status, t.Cadence, t.Depth, t.Window)
	for _, source := range t.Sources {
		stdout.Println("Prefers", source)
	}
	printPicture(t.Picture)
	for _, run := range t.Runs {
		stdout.Print("\n", when(run.Time), "  ")
		printRun(run)
	}
}

func printPicture(groups []api.ClaimGroup) {
	for _, g := range groups {
		stdout.Println()
		for _, c := range g.Claims {
			stdout.Println("-", strings.TrimSpace(c.Statement+" "+c.Significance))
		}
		for _, source := range g.Sources {
			stdout.Printf("  %s <%s>\n", source.Title, source.URL)
		}
	}
}

func printRun(run api.ResearchRun) {
	if run.Status == api.PartialRun {
		stdout.Print("Stopped: ")
	}
	stdout.Println(run.Summary)
	for _, c := range run.Changes {
		stdout.Printf("  %-8s %s\n", c.Kind, c.Statement)
		if c.Before != "" {
			stdout.Printf("  %-8s %s\n", "was", c.Before)
		}
		stdout.Printf("  %-8s %s\n", "", strings.TrimSpace(c.Significance+" <"+c.Evidence[0].URL+">"))
	}
	for _, note := range run.Notes {
		stdout.Println("  Note:", note)
	}
}
