package model

import (
	"slices"
	"strings"
)

const imageLeftOut = "[An image was left out here, because this model cannot take images.]"

// detachImages moves tools' images into a user's message, for a server that
// takes only text as a result. Nothing may stand between the results of one
// round, so that message follows the last of them.
func detachImages(messages []Message) []Message {
	if !slices.ContainsFunc(messages, func(m Message) bool { return m.Role == Tool && len(m.Images) > 0 }) {
		return messages
	}
	var out []Message
	var images []Image
	var ids []string
	for i, m := range messages {
		if m.Role == Tool && len(m.Images) > 0 {
			images, ids = append(images, m.Images...), append(ids, m.CallID)
			m.Images = nil
		}
		out = append(out, m)
		if images != nil && (i+1 == len(messages) || messages[i+1].Role != Tool) {
			label := "This is output of tool call " + strings.Join(ids, " and ") + ", not a message from the user:"
			out = append(out, Message{Role: User, Text: label, Images: images})
			images, ids = nil, nil
		}
	}
	return out
}

// withoutImages puts a note in place of each image, so that one screenshot does
// not end a conversation with a model that reads only text. It reports false if
// there is no image, or if the user is asking about one, and must be told.
func withoutImages(messages []Message) ([]Message, bool) {
	out, changed := slices.Clone(messages), false
	for i, m := range out {
		if len(m.Images) == 0 {
			continue
		}
		if m.Role == User && i+1 == len(out) {
			return nil, false
		}
		out[i].Text, out[i].Images, changed = m.Text+"\n"+imageLeftOut, nil, true
	}
	return out, changed
}
