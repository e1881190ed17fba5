//go:build desktop

package panel

import (
	"image"
	"strconv"
	"strings"
	"testing"
)

// The voice card stands at the foot of the screen, where its face and its last button never move.
const (
	cardLeft, cardRight, cardBottom     = 400, 880, 776
	faceX, miniX, faceY                 = 446, 640, 738
	panelButtonX, dockX, endX, buttonsY = 783, 807, 855, 751
	// The speaker under an answer of two lines, from its first word.
	speakerRight, speakerBelow = 24, 40
)

// surface returns a picture of the voice card, cut out by its border.
func (d *desktop) surface() image.Image {
	area := image.Rect(cardLeft, cardBottom-340, cardRight, cardBottom)
	shot := d.shoot(area)
	for area.Dy() > 80 && shot.At(cardLeft, area.Min.Y) == shot.At(cardLeft, shot.Rect.Min.Y) {
		area.Min.Y++
	}
	return shot.SubImage(area)
}

// cardIsWide tells the card from the face alone, and from nothing.
func (d *desktop) cardIsWide() bool {
	shot := d.shoot(image.Rect(cardLeft-1, faceY, cardLeft+1, faceY+1))
	return shot.At(cardLeft-1, faceY) != shot.At(cardLeft, faceY)
}

func (d *desktop) doubleClick(x, y int) {
	d.sh(`DISPLAY=:0 xdotool mousemove ` + strconv.Itoa(x) + ` ` + strconv.Itoa(y) + ` sleep 0.1 click --repeat 2 --delay 60 1`)
}

// useVoice plugs in a microphone and speakers, and has the scripted model take dictation. Speech is espeak-ng's.
func (d *desktop) useVoice() {
	d.sh(`setsid -f pw-loopback -c 1 -m MONO --capture-props 'media.class=Audio/Sink node.name=mouth priority.session=0' \
			--playback-props 'media.class=Audio/Source node.name=desk node.description="Desk microphone"' >/dev/null 2>&1
		setsid -f pw-cli -m create-node adapter \
			'{factory.name=support.null-audio-sink node.name=speakers media.class=Audio/Sink priority.session=2000}' >/dev/null 2>&1
		otomo config set voice.dictation.engine openai; otomo config set voice.dictation.provider local
		otomo config set voice.follow_up_s 120; otomo config set voice.enabled true`)
	d.prints(`otomo voice microphones`, "Desk microphone")
}

// say speaks into the microphone once Otomo listens, and again if it was not heard.
func (d *desktop) say(words string) {
	d.t.Helper()
	d.control("run", "sh", "-ec", `printf %s "$0" >said; espeak-ng -w said.wav "$0"`, words)
	d.eventually("Otomo listens", func() bool {
		return d.succeeds(`otomo voice status --json | jq -e '[.phase, .dictation] | any(. == "listening" or . == "answered")'`)
	})
	// The transcriber takes the file away. Dictation waits three seconds for more.
	d.eventually("Otomo hears "+words, func() bool {
		return d.succeeds(`test ! -e said || pw-play --target mouth said.wav; timeout 8 sh -c 'while test -e said; do sleep 0.1; done'`)
	})
}

func (d *desktop) ipc(method string) { d.sh("omarchy-shell otomo.assistant " + method) }

func (d *desktop) awaitVoice(phase string) {
	d.t.Helper()
	d.await("voice is "+phase, func(s status) bool { return s.Voice == phase })
}

func TestAVoiceConversationFromTheHotkeyToThePanel(t *testing.T) {
	d := newDesktop(t, "fast")
	d.useModel()

	t.Log("while voice is off the card says so, and its button turns it on")
	d.ipc("voiceToggle")
	d.clickAt(d.seeIn(d.surface, "Turn on"))
	d.awaitPage("voice")
	d.see("Test the microphone")
	d.useVoice()

	t.Log("the card listens and answers, and leaves the keyboard with the window")
	d.sh(`setsid -f foot sh -c 'cat >typed' >/dev/null 2>&1; until test -e typed; do sleep 0.1; done`)
	d.ipc("voiceToggle")
	d.seeIn(d.surface, "say what to do")
	d.await("the panel is closed, and the icon is a microphone", func(s status) bool { return !s.Open && s.Microphone })
	d.say("How long should I steep green tea?")
	d.seeIn(d.surface, "turns bitter")
	d.awaitVoice("answered")
	d.ask("still mine")
	d.prints("cat typed", "still mine")
	d.press("ctrl+d")

	t.Log("without Hyprland, docking says why not")
	d.clickAt(dockX, buttonsY)
	d.seeIn(d.surface, "Hyprland")

	t.Log("a double click leaves the face alone, and an approval brings the card back")
	d.doubleClick(faceX, faceY)
	d.eventually("only the face shows", func() bool { return !d.cardIsWide() })
	d.say("Start my shopping list")
	d.seeIn(d.surface, "never approves")
	d.ipc("voiceToggle")
	d.see("oat milk")
	d.approve("Allow once")
	d.awaitVoice("answered")
	d.sh(listExists)
	d.doubleClick(miniX, faceY)
	d.seeIn(d.surface, "All done")

	t.Log("the conversation goes on in the panel")
	d.clickAt(panelButtonX, buttonsY)
	d.awaitVoice("idle")
	d.see("All done")

	t.Log("each way of ending it closes the microphone")
	for _, end := range []func(){func() { d.ipc("stop") }, func() { d.ipc("voiceCancel") }, func() { d.clickAt(endX, buttonsY) }} {
		d.ipc("newVoiceChat")
		d.seeIn(d.surface, "say what to do")
		end()
		d.await("voice ends", func(s status) bool { return s.Voice == "idle" && !s.Microphone })
	}

	t.Log("the card hides from a tool that reads the screen")
	d.ipc("newVoiceChat")
	d.say("call: omarchy_screen_text {}")
	d.seeIn(d.surface, "All done")
	d.awaitVoice("answered")
	d.say("repeat the result")
	d.prints("otomo history show", "Nothing more")
	if _, read, _ := strings.Cut(d.sh("otomo history show"), "repeat the result"); strings.Contains(read, "THINKING") || strings.Contains(read, "call:") {
		t.Errorf("the tool read the card: %s", read)
	}
	d.ipc("voiceCancel")
	d.awaitVoice("idle")

	t.Log("an answer closes by itself")
	d.sh(`otomo config set voice.follow_up_s 1`)
	d.ipc("voiceToggle")
	d.say("Hello there, Otomo")
	d.awaitVoice("idle")
	d.prints("otomo history", "Hello there")
}

func TestDictationReadingAloudAndTheVoicePage(t *testing.T) {
	d := newDesktop(t, "fast")

	t.Log("the first run offers voice, and the page picks and tests a microphone")
	d.openPanel()
	d.click("Turn on voice")
	d.see("Whisper base")
	d.useModel()
	d.useVoice()
	d.click("System default")
	d.click("Desk microphone")
	d.prints("otomo config get voice.microphone", "desk")
	d.click("Test the microphone")
	d.say("Pack my box with five dozen jugs")
	d.see("five dozen")

	t.Log("dictation joins what was typed, and submits nothing")
	d.press("ctrl+1")
	d.see("Explain my screen")
	d.control("type", "Tell me")
	d.press("alt+v")
	d.say("about green tea")
	d.see("Tell me about green tea")
	if d.succeeds("otomo history | grep -q tea") {
		t.Error("dictation was submitted")
	}

	t.Log("Esc discards a dictation, and leaves the panel open")
	d.press("alt+v")
	d.await("the microphone opens", func(s status) bool { return s.Microphone })
	d.press("Escape")
	d.await("the microphone closes", func(s status) bool { return !s.Microphone && s.Open })

	t.Log("an answer is read aloud")
	d.press("Return")
	x, y := d.see("Two minutes")
	d.await("the turn ends", func(s status) bool { return !s.Working })
	d.clickAt(x+speakerRight, y+speakerBelow)
	d.prints("otomo voice status --json | jq .reading", "turn")
	d.ipc("stop")

	t.Log("a one-line field takes dictation too")
	d.press("ctrl+h")
	d.awaitPage("history")
	d.press("alt+v")
	d.say("unheard of")
	d.see("Nothing matches")

	t.Log("Settings comes back to the row by which it was left")
	d.press("ctrl+4")
	d.see("Privacy and safety")
	d.eventually("the Voice page opens from far down in Settings", func() bool {
		d.press("Next")
		x, y, found := d.find("engines and voice")
		if found {
			d.clickAt(x, y)
		}
		return found
	})
	d.awaitPage("voice")
	d.press("Escape")
	d.see("engines and voice")
	d.press("Return")
	d.awaitPage("voice")
}
