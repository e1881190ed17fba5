package voice

import (
	"slices"
	"strings"
	"unicode"
)

// A command is a whole utterance that Voice obeys itself, with no model.
type command int

const (
	noCommand command = iota
	stopCommand
	byeCommand
	forgetCommand
)

func wordsOf(s string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.NewReplacer("'", "", "’", "").Replace(s)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func commandIn(utterance string) command {
	words := slices.DeleteFunc(wordsOf(utterance), func(word string) bool {
		return slices.Contains([]string{"please", "ok", "okay", "otomo", "oh", "now", "thanks"}, word)
	})
	switch strings.TrimPrefix(strings.Join(slices.Compact(words), " "), "thank you ") {
	case "stop", "stop it", "stop that", "cancel", "cancel that", "never mind", "nevermind", "quiet", "be quiet":
		return stopCommand
	case "bye", "goodbye", "good bye", "thats all", "that is all":
		return byeCommand
	case "forget that", "forget all that", "forget this conversation", "forget that conversation":
		return forgetCommand
	}
	return noCommand
}

// echoes reports whether heard is mostly a run of what was spoken, as an echo is.
func echoes(heard, spoken string) bool {
	words, source := wordsOf(heard), " "+strings.Join(wordsOf(spoken), " ")+" "
	if len(words) < 2 {
		return false
	}
	repeated := 0
	for i := range words[1:] {
		if strings.Contains(source, " "+words[i]+" "+words[i+1]+" ") {
			repeated++
		}
	}
	return 3*repeated >= 2*(len(words)-1)
}
