package feed

import (
	"strings"
	"time"
	"unicode"
)

// parseTime reads a date as feeds write it, or returns the zero time. One with no zone is in UTC.
func parseTime(written string) time.Time {
	if written == "" {
		return time.Time{}
	}
	written, _, _ = strings.Cut(strings.ToUpper(written), "(")
	fields := strings.FieldsFunc(written, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(fields) > 3 && !strings.ContainsFunc(fields[0], unicode.IsDigit) && !isMonth(fields[0]) {
		fields = fields[1:] // the weekday, in any language
	}
	for i, field := range fields {
		if isMonth(field) {
			fields[i] = field[:3]
		} else if offset := zoneOffset(field); offset != "" {
			fields[i] = offset
		} else if len(field) > 4 && (strings.HasPrefix(field, "GMT") || strings.HasPrefix(field, "UTC")) {
			fields[i] = field[3:]
		}
	}
	written = strings.Join(fields, " ")
	for _, date := range []string{"2 Jan 2006 ", "2006-01-02T", "2006-01-02 ", "2 Jan 06 ", "Jan 2 2006 ", "2006/01/02 "} {
		for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"} {
			for _, zone := range []string{" Z0700", "Z07:00", " Z07:00", "Z0700", "Z07", " Z07", ""} {
				if t, err := time.ParseInLocation(date+clock+zone, written, time.UTC); err == nil {
					return t.UTC()
				}
			}
		}
		if t, err := time.Parse(date[:len(date)-1], written); err == nil {
			return t
		}
	}
	return time.Time{}
}

func isMonth(word string) bool {
	for month := time.January; month <= time.December; month++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToUpper(month.String()), strings.TrimSuffix(word, ".")) {
			return true
		}
	}
	return false
}

// zoneOffset knows the names of RFC 822, and others that mean one thing. Go would take them all for UTC.
func zoneOffset(name string) string {
	switch name {
	case "UT", "UTC", "GMT", "WET":
		return "+0000"
	case "EDT":
		return "-0400"
	case "EST", "CDT":
		return "-0500"
	case "CST", "MDT":
		return "-0600"
	case "MST", "PDT":
		return "-0700"
	case "PST":
		return "-0800"
	case "CET", "BST", "WEST":
		return "+0100"
	case "CEST", "EET":
		return "+0200"
	case "EEST", "MSK":
		return "+0300"
	case "JST", "KST":
		return "+0900"
	case "AEST":
		return "+1000"
	case "AEDT":
		return "+1100"
	}
	return ""
}
