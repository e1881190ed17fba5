package attention

import "strings"

// TemplateFormat shows every field of a template's file.
func TemplateFormat() string { return templatePrompt[strings.Index(templatePrompt, "+++"):] }
