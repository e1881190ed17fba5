// Command model is the scripted model that the panel's tests talk to, from inside
// the test desktop. It answers by the words of the question.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"otomo/internal/model/modeltest"
)

var (
	//go:embed tour.md
	tour string
	//go:embed scripts.md
	scripts string
)

func main() {
	http.HandleFunc("/v1/audio/transcriptions", transcribe)
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		modeltest.Handler(modeltest.Func(answer)).ServeHTTP(paced{w}, r)
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:11434", nil))
}

// transcribe hears whatever the test wrote in the file "said", once.
func transcribe(w http.ResponseWriter, _ *http.Request) {
	said, err := os.ReadFile("said")
	if err = errors.Join(err, os.Remove("said")); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"text": string(said)}) // the caller may have hung up
}

// paced streams at about the speed of the fastest real models.
type paced struct{ http.ResponseWriter }

func (p paced) Write(event []byte) (int, error) {
	time.Sleep(500 * time.Microsecond)
	return p.ResponseWriter.Write(event)
}

func (p paced) Flush() { _ = http.NewResponseController(p.ResponseWriter).Flush() }

func answer(r modeltest.Request) modeltest.Step {
	last := r.Last()
	if last.Role == "tool" {
		switch {
		case strings.Contains(last.Text, "run_yourself"):
			return modeltest.Say("That needs root, so it is yours to confirm.")
		case strings.Contains(last.Text, `"error"`):
			return modeltest.Say("I left everything as it was.")
		}
		return modeltest.Say("All done.")
	}
	// A question that failed is sent again before the next, and the desktop's state and the manner of answering after it.
	var question string
	for paragraph := range strings.SplitSeq(last.Text, "\n\n") {
		if !strings.ContainsAny(paragraph[:min(len(paragraph), 1)], "<[(") && !strings.HasPrefix(paragraph, "The user spoke") {
			question = paragraph
		}
	}
	_, argument, _ := strings.Cut(question, ": ")
	asks := func(words string) bool { return strings.Contains(strings.ToLower(question), words) }
	switch {
	case strings.HasPrefix(last.Text, "what arrived"):
		return arrived(last)
	case asks("call: "):
		tool, args, _ := strings.Cut(argument, " ")
		return modeltest.Call(tool, args)
	case asks("light theme"):
		return modeltest.Call("omarchy_theme", `{"action":"set","name":"Catppuccin Latte"}`)
	case asks("shopping list"):
		return modeltest.Call("write_file", `{"path":"~/notes/shopping.md","content":"# Shopping\n\n- oat milk\n- coffee beans\n- lemons\n"}`)
	case asks("green tea"):
		return modeltest.Say("Two minutes, in water at about 80 degrees. Any hotter and it turns bitter.")
	case asks("disk"):
		return modeltest.Say(tour)
	case asks("scripts"):
		return modeltest.Say(scripts)
	case asks("at length"):
		return modeltest.Say(strings.Repeat(tour+"\n\n", 50_000/len(tour)) + "Finished at last.")
	case strings.Contains(last.Text, "make it terser"):
		return modeltest.Say("+++\nid = \"general\"\nname = \"General\"\nsections = [\"All\"]\n+++\nUse fewer words.")
	case asks("stand-up"):
		return modeltest.Say("+++\nid = \"standup\"\nname = \"Stand-up\"\ndescription = \"What to tell the team.\"\nsections = [\"Blocked\", \"Shipped\"]\n+++\nPut blockers first.")
	case asks("forever"):
		return modeltest.Hang("Once upon a time")
	case asks("fail"):
		return modeltest.Fail(http.StatusBadRequest, `{"error":{"message":"The model is still loading its weights, and takes no requests until it has finished."}}`, nil)
	case asks("repeat the result"):
		i := slices.IndexFunc(r.Messages, func(m modeltest.Message) bool { return m.Role == "tool" })
		return modeltest.Say("```\n" + r.Messages[i].Text + "\n```\nNothing more.")
	case asks("context"):
		return modeltest.Say("```\n" + last.Text + "\n```")
	}
	return modeltest.Say("Hello from the scripted model.")
}
