package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
	"otomo/internal/voice"
	"otomo/internal/voice/effect"
)

func (a *app) voiceCommands() []*cobra.Command {
	cmd := command("voice", "Talk to the assistant; dictate, read aloud, and set that up", 0, 0, a.talk)
	cmd.Example = `  otomo voice enable
  otomo voice
  otomo ask "what is new in Go?" | otomo voice say`
	test := command("test microphone|speech", "Say a sentence and see it written, or hear one", 1, 1, func(ctx context.Context, args []string) error {
		if args[0] == api.MicrophoneTest {
			hint("Say a sentence.")
		}
		test := api.VoiceTest{What: args[0]}
		return a.showMessage(callWithKeys(ctx, a, api.TestVoice, &test, &test.Keys))
	})
	test.ValidArgsFunction = cobra.FixedCompletions([]string{api.MicrophoneTest, api.SpeechTest}, cobra.ShellCompDirectiveNoFileComp)
	applyEffect := command("effect IN.wav OUT.wav", "Apply the character's voice to a file", 2, 2, func(_ context.Context, args []string) error {
		return effect.File(args[0], args[1])
	})
	applyEffect.ValidArgsFunction = nil
	cmd.AddCommand(
		command("enable", "Switch Voice on, and say what it still lacks", 0, 0, a.enableVoice),
		intent(a, "disable", "Switch Voice off", api.EnableVoice, api.Switch{}),
		command("toggle", "Start a conversation on the desktop, or take your turn in it", 0, 0, func(ctx context.Context, _ []string) error {
			_, err := sendKeys(ctx, a, api.ToggleVoice)
			return err
		}),
		intent(a, "cancel", "Stop listening and speaking, and cancel the task", api.CancelVoice, api.None{}),
		intent(a, "forget", "End the spoken conversation, or take the last one, and erase it", api.ForgetVoice, api.None{}),
		command("status", "Show what Voice is doing", 0, 0, a.voiceStatus),
		command("dictate", "Listen until you fall silent, and print the words", 0, 0, a.dictate),
		command("say [TEXT]", "Read text aloud, or what is piped in", 0, -1, a.say),
		command("microphones", "List the microphones", 0, 0, a.listMicrophones),
		command("engines", "List the engines for dictation and speech, and what each lacks", 0, 0, a.listEngines),
		command("voices", "List the speech engine's voices", 0, 0, a.listVoices),
		command("download [MODEL]", "Download a local model, by default the one that is missing", 0, 1, func(ctx context.Context, args []string) error {
			return a.downloadModel(ctx, strings.Join(args, ""))
		}),
		a.voiceKeyCommand(), test, applyEffect,
	)
	return []*cobra.Command{cmd}
}

func (a *app) talk(ctx context.Context, _ []string) error {
	c, err := a.openConsole(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	c.mu.Lock()
	c.styled = false // captions are plain
	c.mu.Unlock()
	saved, err := api.Talk.Call(ctx, c.Client, c.keys)
	if c.settle(); err != nil || !a.json {
		return err
	}
	transcript := api.Transcript{Entries: []api.TranscriptEntry{}}
	if saved.ID != "" {
		if transcript, err = api.ShowHistory.Call(ctx, c.Client, api.Selection{IDs: []string{saved.ID}}); err != nil {
			return err
		}
	}
	return printJSON(transcript)
}

func (a *app) enableVoice(ctx context.Context, _ []string) error {
	if _, err := call(ctx, a, api.EnableVoice, api.Switch{On: true}); err != nil {
		return err
	}
	engines, err := sendKeys(ctx, a, api.ListEngines)
	if err != nil {
		return err
	}
	return a.show(engines, func() {
		stdout.Println("Voice is on. `otomo voice` talks.")
		for _, job := range []string{api.DictationJob, api.SpeechJob} {
			var lines []string
			for _, e := range engines {
				if e.Job == job && e.InUse {
					lines = []string{" " + e.Title}
					break
				} else if e.Job == job && e.Problem != "" {
					lines = append(lines, "\n  "+text.Line(e.Problem, 300))
				}
			}
			stdout.Printf("For %s:%s\n", job, strings.Join(lines, ""))
		}
	})
}

func (a *app) voiceStatus(ctx context.Context, _ []string) error {
	state, err := call(ctx, a, api.GetVoice, api.VoiceCursor{})
	if err != nil {
		return err
	}
	return a.show(state, func() {
		if !state.Enabled {
			stdout.Println("Voice is off.")
			return
		}
		stdout.Printf("Conversation (%s): %s\nWake phrase: %s\n", state.Engine, strings.TrimSpace(string(state.Phase)+" "+state.Error), state.Wake)
		if state.WakeProblem != "" {
			stdout.Println("  " + state.WakeProblem)
		}
		if state.PaidSeconds > 0 {
			stdout.Printf("Paid: %d:%02d of at most %d minutes\n", state.PaidSeconds/60, state.PaidSeconds%60, state.CapSeconds/60)
		}
	})
}

func (a *app) dictate(ctx context.Context, _ []string) error {
	hint("Listening, until you are silent for three seconds.")
	words, err := sendKeys(ctx, a, api.Dictate)
	if err != nil {
		return err
	} else if words.Text == "" {
		return errors.New("no speech was heard")
	}
	if words.Notice != "" {
		fmt.Fprintln(os.Stderr, words.Notice)
	}
	return a.show(words, func() { stdout.Println(words.Text) })
}

func (a *app) say(ctx context.Context, words []string) error {
	piped := api.Question{Attachment: strings.Join(words, " ")}
	if len(words) == 0 {
		if err := attachStdin(ctx, &piped); err != nil {
			return err
		}
	}
	if piped.Attachment == "" {
		return errors.New(`there is no text; try: otomo voice say "good morning"`)
	}
	reading := api.Reading{Text: piped.Attachment}
	_, err := callWithKeys(ctx, a, api.ReadAloud, &reading, &reading.Keys)
	return err
}

func marked(is bool) string {
	if is {
		return "*"
	}
	return ""
}

func (a *app) listMicrophones(ctx context.Context, _ []string) error {
	all, err := call(ctx, a, api.ListMicrophones, api.None{})
	if err != nil {
		return err
	}
	byDefault := a.localConfig().Voice.Microphone == ""
	return showList(a, all, "There is no microphone.", func(m api.Microphone) []string {
		return []string{marked(m.Chosen || byDefault && m.Default), m.Name, m.Title}
	})
}

func (a *app) listEngines(ctx context.Context, _ []string) error {
	all, err := sendKeys(ctx, a, api.ListEngines)
	if err != nil {
		return err
	}
	return showList(a, all, "", func(e api.VoiceEngine) []string {
		row := []string{marked(e.InUse), e.Job, e.Name, "cloud", e.Problem}
		if e.Local {
			row[3] = "local"
		}
		if e.Problem == "" {
			row[4] = "ready"
		}
		return row
	})
}

func (a *app) listVoices(ctx context.Context, _ []string) error {
	all, err := sendKeys(ctx, a, api.ListVoices)
	if err != nil {
		return err
	}
	return showList(a, all, "", func(v api.SpeakingVoice) []string {
		return []string{marked(v.Chosen), v.ID, strings.TrimPrefix(v.Title, v.ID)}
	})
}

func (a *app) downloadModel(ctx context.Context, id string) error {
	c, err := a.openConsole(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	watching, stop := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for cursor := (api.VoiceCursor{}); ; {
			state, err := api.GetVoice.Call(watching, c.Client, cursor)
			if err != nil {
				return
			}
			if cursor.After = state.Revision; state.Download != nil {
				c.waiting(fmt.Sprintf("%s: %d%%", state.Download.Title, state.Download.Percent))
			}
		}
	}()
	done, err := api.DownloadVoiceModel.Call(ctx, c.Client, api.Named{ID: id})
	stop()
	<-watched
	c.settle()
	return a.showMessage(done, err)
}

func (a *app) voiceKeyCommand() *cobra.Command {
	var erase bool
	cmd := command("key elevenlabs", "Store a speech service's key, typed or piped in", 1, 1, func(ctx context.Context, args []string) (err error) {
		if err := voice.CheckKeyName(a.localConfig(), args[0]); err != nil { // before a key is typed for it
			return err
		}
		credential := api.Credential{Provider: args[0]}
		if !erase {
			if credential.Key, err = needSecret(ctx, "API key for "+args[0]+": "); err != nil {
				return err
			}
		}
		return a.showMessage(call(ctx, a, api.SetVoiceKey, credential))
	})
	cmd.Flags().BoolVar(&erase, "erase", false, "erase the stored key")
	return cmd
}
