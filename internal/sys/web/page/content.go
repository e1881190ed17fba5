package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// placeOf returns the place inside an element that starts at another.
func placeOf(t html.Token, at place) place {
	style := strings.ReplaceAll(strings.ToLower(attribute(t, "style")), " ", "")
	hidden := slices.ContainsFunc(t.Attr, func(a html.Attribute) bool { return a.Key == "hidden" && a.Val != "until-found" }) ||
		attribute(t, "aria-hidden") == "true" || strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")
	if hidden && t.Data != "body" && t.Data != "html" { // which a script shows once it has run
		return at | unseen
	}
	for _, role := range []string{attribute(t, "role"), t.Data} {
		switch role {
		case "script", "style", "template", "title", "svg", "select", "textarea", "iframe", "noembed", "noframes", "audio", "video", "canvas":
			return at | unseen
		case "main":
			return at&^furniture | inMain
		case "article":
			return at | inArticle
		case "pre":
			return at | inPre
		case "td", "th":
			return at | inCell
		case "nav", "navigation", "footer", "contentinfo", "banner", "complementary", "search", "dialog", "noscript":
			return at | furniture
		case "header", "aside":
			if at&(inMain|inArticle) == 0 {
				return at | furniture
			}
		}
	}
	if t.Data == "div" || t.Data == "ul" || t.Data == "section" || t.Data == "table" {
		for name := range strings.FieldsSeq(strings.ToLower(attribute(t, "class") + " " + attribute(t, "id"))) {
			switch name {
			case "nav", "navbar", "navbox", "navigation", "menu", "sidebar", "sphinxsidebar", "footer", "site-footer", "site-header", "breadcrumb",
				"breadcrumbs", "cookie-banner", "cookie-consent", "cookie-notice", "advertisement", "ad", "ads", "share", "newsletter":
				return at | furniture
			}
		}
	}
	return at
}

// mainContent picks the narrowest part of a page that holds a fair share of its text.
func mainContent(blocks []block) []block {
	within := func(wanted place) (part []block, size int) {
		for _, b := range blocks {
			if b.place&(wanted|furniture) == wanted {
				part, size = append(part, b), size+len(b.plain)
			}
		}
		return part, size
	}
	body, whole := within(0)
	if whole == 0 {
		return blocks
	}
	if part, size := within(inMain); size*10 > whole {
		return part
	}
	if part, size := within(inArticle); size*3 > whole*2 {
		return part
	}
	return body
}

func isBlock(name string) bool {
	switch name {
	case "address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure",
		"footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "noscript", "ol", "p", "pre", "section", "summary", "table", "tr", "ul":
		return true
	}
	return false
}

func isVoid(name string) bool {
	switch name {
	case "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr":
		return true
	}
	return false
}
