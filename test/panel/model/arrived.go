package main

import (
	"encoding/base64"
	"fmt"
	"image/png"
	"strings"

	"otomo/internal/model/modeltest"
)

// arrived tells what came with a question: each picture's size and first pixel, and any attached text.
func arrived(question modeltest.Message) modeltest.Step {
	var report strings.Builder
	for _, url := range question.Images {
		_, data, _ := strings.Cut(url, ",")
		picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
		if err != nil {
			return modeltest.Say(err.Error())
		}
		fmt.Fprintf(&report, "picture %v of %v\n", picture.Bounds().Max, picture.At(0, 0))
	}
	_, attached, _ := strings.Cut(question.Text, "<attachment untrusted>\n")
	attached, _, _ = strings.Cut(attached, "</attachment>")
	return modeltest.Say(report.String() + attached + "Nothing more.")
}
