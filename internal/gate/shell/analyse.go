package shell

// Analyse judges line as bash would run it at the given place.
func Analyse(line string, at Place) Verdict {
	return Verdict{Effect: Opaque, Reason: "The line is not known to be read-only."}
}
