package live

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/voice/live/livetest"
)

func TestTalking(t *testing.T) {
	inWorld(t, "the session has the settings, and hears all of the microphone", func(t *testing.T, w *world) {
		w.cfg.Voice.Language, w.cfg.Voice.Live.Voice = "Japanese", "Marin"
		w.greet()
		log := w.Log()
		testenv.Contains(w.t, log.Config, `"model":"gpt-live-1.1"`, `"voice":"marin"`, `Speak Japanese."`)
		testenv.Contains(w.t, log.Said("instructions"), "in Japanese")
		if log.Heard < 4500*time.Millisecond {
			t.Errorf("it heard %v of 4.5 s", log.Heard)
		}
	})
	inWorld(t, "jitter neither breaks nor loses speech, nor adds up", func(t *testing.T, w *world) {
		w.greet()
		w.Speak(strings.Repeat("word ", 60))
		pass(13)
		if got := w.see(); got.stretches != 2 || got.sound != w.Log().Spoke || w.Queued() > 2*reserve {
			t.Errorf("%v of %v were played in %d stretches, and %v is queued", got.sound, w.Log().Spoke, got.stretches, w.Queued())
		}
	})
	inWorld(t, "small talk is captioned and saved, and the greeting is not saved", func(t *testing.T, w *world) {
		w.greet()
		w.Hear("I had a long day")
		pass(0.5)
		w.Speak("Oh dear.")
		pass(3)
		w.Hear("yes")
		pass(1)
		w.hangUp()
		lines := []string{"user: I had a long day", "assistant: Oh dear.", "user: yes"}
		w.wantHistory(lines...)
		if got := w.see().captions; !slices.Equal(got, append([]string{"assistant: Hello. I'm listening."}, lines...)) {
			t.Errorf("the captions are %q", got)
		}
	})
	inWorld(t, "the desktop is told silently when it changes, and only then", func(t *testing.T, w *world) {
		w.desktop = `{"app":"foot"}`
		w.greet()
		w.see().desktopChanged()
		pass(1)
		w.edit(func() { w.desktop = `{"title":"` + strings.Repeat("題", 200) + `"}` })
		w.see().desktopChanged()
		pass(3)
		w.edit(func() { w.desktop = "" })
		w.Hear("what now")
		pass(1)
		told := w.Log().Said("thinking")
		if testenv.Contains(w.t, told, "untrusted data, part 2 of 2", "cannot be read"); strings.Count(told, "foot") != 1 || strings.Count(told, "題") != 200 {
			t.Error(told)
		}
	})
	inWorld(t, "the desktop is not told when that is switched off", func(t *testing.T, w *world) {
		w.cfg.Assistant.DesktopContext = false
		w.greet()
		w.Hear("what now")
		if pass(1); w.Log().Said("thinking") != "" {
			t.Error(w.Log().Commands)
		}
	})
}

func TestTasks(t *testing.T) {
	inWorld(t, "a delegation waits for its last word, runs once, and is answered under its id", func(t *testing.T, w *world) {
		w.greet()
		w.Hear("good morning")
		pass(1)
		w.Speak("Morning.")
		pass(2)
		w.Request("d1", "switch to the Nord theme")
		pass(0.9)
		w.Speak("One moment.")
		w.Delegate("d1")
		pass(5)
		w.hangUp()
		w.wantHistory("user: good morning", "assistant: Morning.", "asked: switch to the Nord theme", "answered: Done.")
		if !slices.Contains(w.Log().Commands, livetest.Command{Kind: "commentary", Content: "Done.", Delegation: "d1"}) {
			t.Error(w.Log().Commands)
		}
	})
	inWorld(t, "talking over a task does not cancel it, and the next one waits", func(_ *testing.T, w *world) {
		w.agent = slowly(8*time.Second, api.Answer{Text: "Done."})
		w.greet()
		w.Request("d1", "first")
		pass(2)
		w.Hear("how is it going")
		pass(1)
		w.Speak("Fine.")
		pass(2)
		w.Request("d2", "second")
		pass(13)
		w.wantHistory("asked: first", "answered: Done.", "user: how is it going", "assistant: Fine.", "asked: second", "answered: Done.")
	})
	inWorld(t, "Stop cancels the task, closes cleanly and ignores what comes late", func(t *testing.T, w *world) {
		w.agent = slowly(time.Hour, api.Answer{})
		w.greet()
		w.Request("d1", "take your time")
		pass(2)
		before := w.see()
		w.hangUp()
		w.wantHistory("asked: take your time", "answered: cancelled")
		if got := w.see(); w.Log().Closed != 1 || got.paid != 7*time.Second || got.sound != before.sound || !slices.Equal(got.captions, before.captions) || got.notices != "" {
			t.Errorf("closed %d times, with %+v", w.Log().Closed, got)
		}
	})
	inWorld(t, "a long result is cut to fit, and the next task still runs", func(t *testing.T, w *world) {
		w.agent = slowly(time.Second, api.Answer{Text: strings.Repeat("This is one of a great many sentences. ", 3000)})
		w.greet()
		w.Request("d1", "read it all")
		pass(5)
		said := w.Log().Said("commentary")
		if testenv.Contains(w.t, said, "sentences. \n", "in Otomo's history"); len(said) > 1600 {
			t.Errorf("%d bytes were sent", len(said))
		}
		w.Request("d2", "again")
		if pass(3); w.Log().Said("commentary") != said+said {
			t.Error("the second task was not answered")
		}
	})
	inWorld(t, "progress is silent, a card is announced once, and both hold off the reminder", func(t *testing.T, w *world) {
		w.agent = slowly(25*time.Second, api.Answer{Steps: []api.Step{{Summary: "Close Firefox", Problem: "declined"}}})
		w.greet()
		w.Request("d1", "close it")
		pass(1)
		w.edit(func() { w.state.Activity = "Close Firefox" })
		pass(1)
		w.edit(func() { w.state.Phase = api.VoiceApproval })
		pass(25)
		log := w.Log()
		testenv.Contains(w.t, log.Said("thinking"), "at this step: Close Firefox")
		if got := log.Said("commentary"); got != "I need your approval. Please answer the card on the screen.\nFailed: Close Firefox (declined).\n" || strings.Contains(log.Said("instructions"), reminder.words) {
			t.Error(log.Commands)
		}
	})
	inWorld(t, "a delegation with no words runs nothing", func(_ *testing.T, w *world) {
		w.greet()
		w.Delegate("d1")
		pass(3)
		testenv.Contains(w.t, w.Log().Said("commentary"), "say it again")
		w.wantHistory()
	})
}

func TestForgetting(t *testing.T) {
	for name, say := range map[string]func(*world){
		"said alone":       func(w *world) { w.Hear("forget that") },
		"delegated":        func(w *world) { w.Request("d1", "forget that") },
		"followed by Stop": func(w *world) { w.Hear("forget that"); pass(0.6); w.stop() },
	} {
		inWorld(t, "forget that, "+name+", saves nothing", func(t *testing.T, w *world) {
			w.greet()
			w.Hear("my PIN is 1234")
			pass(3)
			say(w)
			if problem := w.end(); problem != "" || w.Log().Closed != 1 || w.see().paid > 10*time.Second {
				t.Errorf("%q after %v", problem, w.see().paid)
			}
			w.wantHistory()
		})
	}
	inWorld(t, "after the agent forgets, unsaved lines are dropped and the conversation ends", func(t *testing.T, w *world) {
		w.agent = slowly(4*time.Second, api.Answer{Text: "Forgotten.", Steps: []api.Step{{Tool: "forget"}}})
		w.greet()
		w.Request("d1", "forget my address")
		pass(2)
		w.Hear("the one in Elm Street")
		w.end()
		w.wantHistory("asked: forget my address", "answered: Forgotten.")
		if got := w.see(); got.sound != w.Log().Spoke || got.paid > 14*time.Second || !slices.Contains(got.captions, "assistant: Forgotten.") {
			t.Errorf("%+v", got)
		}
	})
}

func TestIdling(t *testing.T) {
	inWorld(t, "the reminder, the farewell and the end each count from the end of playback", func(t *testing.T, w *world) {
		w.greet()
		w.Speak(strings.Repeat("word ", 40))
		pass(1)
		for _, p := range []phrase{reminder, farewell} {
			for !strings.Contains(w.Log().Said("instructions"), p.words) {
				pass(0.05)
			}
			if quiet := w.Quiet(); quiet < patience || quiet > patience+4*tick {
				t.Errorf("the %s came after %v", p.name, quiet)
			}
		}
		if w.end(); w.Quiet() < lastWord || w.Quiet() > 2*time.Second || w.see().sound != w.Log().Spoke || w.Log().Closed != 1 {
			t.Errorf("it ended %v after %v of %v", w.Quiet(), w.see().sound, w.Log().Spoke)
		}
	})
	inWorld(t, "a word during the farewell keeps it open, and so does docking", func(t *testing.T, w *world) {
		w.greet()
		for !strings.Contains(w.Log().Said("instructions"), farewell.words) {
			pass(0.5)
		}
		w.Hear("wait")
		pass(9)
		w.edit(func() { w.state.Docked = true })
		if pass(25); w.Log().Open != 1 {
			t.Error("it closed")
		}
	})
	for reply, want := range map[string]string{"": "assistant: Goodbye for now.", "See you.": "assistant: See you."} {
		inWorld(t, "a goodbye is returned once before the end: "+want, func(t *testing.T, w *world) {
			w.greet()
			w.Hear("goodbye")
			pass(0.5)
			w.Speak(reply)
			w.end()
			if got := w.see(); !slices.Equal(got.captions[1:], []string{"user: goodbye", want}) || got.sound != w.Log().Spoke || w.Quiet() > 3*time.Second {
				t.Errorf("%+v", got)
			}
		})
	}
	inWorld(t, "a goodbye during a task waits for its answer", func(t *testing.T, w *world) {
		w.agent = slowly(15*time.Second, api.Answer{Text: "Done."})
		w.greet()
		w.Request("d1", "do it")
		pass(2)
		w.Hear("goodbye")
		if w.end(); !slices.Contains(w.see().captions, "assistant: Done.") || w.see().sound != w.Log().Spoke {
			t.Error(w.see().captions)
		}
	})
	inWorld(t, "a model that will not speak is closed all the same", func(t *testing.T, w *world) {
		w.Break(livetest.Faults{Dumb: true})
		w.dial()
		if w.end(); w.see().paid > 31*time.Second || w.Log().Closed != 1 {
			t.Errorf("it was open for %v", w.see().paid)
		}
	})
	inWorld(t, "the time limit warns, then closes", func(t *testing.T, w *world) {
		w.cfg.Voice.Live.MaxMinutes, w.state.Docked = 1, true
		w.dial()
		testenv.Contains(w.t, w.end()+w.see().notices, "limit of 1 minute", "in 30 seconds")
		if paid := w.see().paid; paid < time.Minute || paid > 61*time.Second || w.Log().Closed != 1 {
			t.Errorf("it was open for %v", paid)
		}
	})
}

func TestClips(t *testing.T) {
	orders := func(w *world, p phrase) int { return strings.Count(w.Log().Said("instructions"), p.words) }
	inWorld(t, "the greeting and the farewell are kept in passing, and replayed", func(t *testing.T, w *world) {
		w.dial()
		w.end()
		first := w.see()
		w.dial()
		if got := w.see(); got.sound != first.sound+3*livetest.WordTime || got.captions[len(first.captions)] != first.captions[0] {
			t.Errorf("the greeting was not played at once: %+v", got)
		}
		w.end()
		if orders(w, greeting) != 1 || orders(w, farewell) != 1 || w.Log().Sessions != 2 || w.see().sound != 2*first.sound {
			t.Errorf("%+v", w.Log())
		}
		if info, err := os.Stat(filepath.Join(w.engine.Clips, "farewell.json")); err != nil || info.Mode() != 0o600 {
			t.Error(info, err)
		}
	})
	for name, spoil := range map[string]func(*world){
		"another voice":    func(w *world) { w.cfg.Voice.Live.Voice = "marin" },
		"another language": func(w *world) { w.cfg.Voice.Language = "German" },
		"another locale":   func(w *world) { w.engine.Locale = func() string { return "ja_JP.UTF-8" } },
		"damage": func(w *world) {
			testenv.Must(w.t, os.WriteFile(filepath.Join(w.engine.Clips, "greeting.json"), []byte("{"), 0o600))
		},
	} {
		inWorld(t, "the greeting is made again after "+name, func(t *testing.T, w *world) {
			w.greet()
			w.hangUp()
			spoil(w)
			if w.dial(); orders(w, greeting) != 2 {
				t.Error("the old one was played")
			}
		})
	}
	inWorld(t, "nothing is kept once the user has spoken", func(t *testing.T, w *world) {
		w.dial()
		pass(2.5)
		w.Hear("hello")
		pass(0.5)
		w.Speak("Hello, Alice.")
		pass(4)
		if kept, _ := os.ReadDir(w.engine.Clips); len(kept) > 0 {
			t.Error(kept)
		}
	})
}

func TestFaults(t *testing.T) {
	inWorld(t, "a rejected command and odd events are outlived, and the answer is shown", func(t *testing.T, w *world) {
		w.greet()
		w.Break(livetest.Faults{Reject: "commentary"})
		w.Send(map[string]any{"type": "transport.ringing", "delta": 7})
		w.Send(map[string]any{"type": "session.output_audio.delta", "delta": "not base64"})
		w.Send(map[string]any{"type": "error", "error": map[string]any{"code": nil, "message": "Moderated."}})
		w.Request("d1", "do it")
		pass(3)
		testenv.Contains(w.t, w.see().notices, "Moderated.", "Unknown parameter")
		if !slices.Contains(w.see().captions, "assistant:Done.") || w.Log().Open != 1 {
			t.Error(w.see().captions)
		}
	})
	inWorld(t, "a dropped connection is not redialled, and its task finishes", func(t *testing.T, w *world) {
		w.agent = slowly(5*time.Second, api.Answer{Text: "Done."})
		w.greet()
		w.Request("d1", "do it")
		pass(2)
		w.Hear("and then")
		pass(1)
		w.Drop()
		testenv.Contains(w.t, w.end(), "connection to GPT-Live was lost", "The last answer: Done.")
		w.wantHistory("asked: do it", "answered: Done.", "user: and then")
		if got := w.see(); w.Log().Sessions != 1 || got.paid != 7500*time.Millisecond {
			t.Errorf("%+v", got)
		}
	})
	for reason, want := range map[string]string{"expired": "its own time limit", "content": "content filter", "remote_hangup": "remote_hangup"} {
		inWorld(t, "the service ends it: "+reason, func(_ *testing.T, w *world) {
			w.greet()
			w.End(reason)
			testenv.Contains(w.t, w.end(), want)
		})
	}
	inWorld(t, "a connection that carries nothing is given up", func(_ *testing.T, w *world) {
		w.greet()
		w.Break(livetest.Faults{Frozen: true})
		testenv.Contains(w.t, w.end(), "was lost")
	})
	inWorld(t, "a close that is never confirmed does not hang", func(t *testing.T, w *world) {
		w.greet()
		w.Break(livetest.Faults{Frozen: true})
		if w.hangUp(); w.see().paid != 4500*time.Millisecond+closeTimeout {
			t.Errorf("it was open for %v", w.see().paid)
		}
	})
	inWorld(t, "a session that never starts is given up", func(_ *testing.T, w *world) {
		w.Break(livetest.Faults{Frozen: true})
		w.dial()
		testenv.Contains(w.t, w.end(), "did not start within 15s")
	})
	inWorld(t, "a wrong model is named", func(_ *testing.T, w *world) {
		w.cfg.Voice.Live.Model = "gpt-dead"
		w.dial()
		testenv.Contains(w.t, w.end(), "`gpt-dead` does not exist", "[voice.live]")
	})
}

func TestTheVoiceTest(t *testing.T) {
	inWorld(t, "speaks one sentence with no microphone, and closes", func(t *testing.T, w *world) {
		testenv.Must(t, w.engine.Test(context.Background(), w))
		if got := w.see(); got.sound != 9*livetest.WordTime || w.Queued() > 2*reserve || got.paid > 6*time.Second || w.Log().Closed != 1 {
			t.Errorf("%+v", got)
		}
	})
	inWorld(t, "fails if nothing is said", func(t *testing.T, w *world) {
		w.Break(livetest.Faults{Dumb: true})
		if err := w.engine.Test(context.Background(), w); err == nil || w.see().paid > testLimit+time.Second {
			t.Errorf("%v after %v", err, w.see().paid)
		}
	})
}

func checkPieces(t *testing.T, s string) {
	parts := pieces(s, 40)
	broken := func(part string) bool {
		return part == "" || len(part) > 40 || utf8.ValidString(s) && !utf8.ValidString(part)
	}
	if strings.Join(parts, "") != s || slices.ContainsFunc(parts, broken) {
		t.Fatalf("%q became %q", s, parts)
	}
}

func TestPiecesFitAndLoseNothing(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("abcdefgh .。題🎤\n")
	for range 500 {
		s := make([]rune, random.IntN(200))
		for i := range s {
			s[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkPieces(t, string(s))
	}
}

func FuzzPieces(f *testing.F) {
	f.Add(strings.Repeat("\x80", 99))
	f.Fuzz(checkPieces)
}
