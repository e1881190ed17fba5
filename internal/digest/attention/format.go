package attention

import "strings"

// TemplateFormat shows every field of a template's file.
func TemplateFormat() string {
	_, format, _ := strings.Cut(templatePrompt, "\n\n")
	return format
}
