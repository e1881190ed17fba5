// Package shell judges a bash command line from its syntax tree, without running it.
//
// [Read] is an allow-list of programs and their options, so whatever the
// package does not understand is [Opaque]. It looks at the file system only to
// expand globs and to learn whether a file exists. It trusts the environment
// and configuration files that the line starts with: the caller's sandbox
// answers for those.
package shell

// Effect is the worst thing that a command line can do.
type Effect string

// The effects, from the mildest to the worst.
const (
	Read    Effect = "read"    // changes nothing
	Change  Effect = "change"  // a routine change that loses no work
	Opaque  Effect = "opaque"  // cannot be told from the line
	Destroy Effect = "destroy" // can lose work or data for good
)

// Place is where a line would run. Both folders are absolute.
type Place struct{ Dir, Home string }

// Command is one program that a line would start.
type Command struct {
	Argv    []string // an unknown word is kept as its source text
	Dir     string   // empty when unknown
	Dynamic bool     // some word is known only when the line runs
	Piped   bool     // its input comes from a pipe
}

// Verdict is what [Analyse] learned. Paths are absolute and clean, with
// symbolic links left as they are.
type Verdict struct {
	Effect Effect
	// Reason is one sentence that names the command that decided Effect.
	Reason string
	// Commands holds every program that would start, both wrappers and what they wrap.
	Commands []Command
	// Paths holds every path that an argument or a redirect may name.
	Paths []string
	// Reads holds the files whose content is read.
	Reads []string
	// Searches holds the folders whose files are read recursively.
	Searches []string
	// Writes holds the files that are plainly written or removed.
	Writes []string
	// Losses holds what each destructive command reaches.
	Losses []Loss
	// Risks holds what routine commands reach that may be work all the same. Only git can tell.
	Risks []Loss
	// Sets holds the variables that are set or unset.
	Sets []string
	// Lingers reports that a process may outlive the line.
	Lingers bool
	// BlindReads reports that content is read from paths that cannot be known beforehand.
	BlindReads bool
	// NeedsSession reports that a reading command needs the network or a socket.
	NeedsSession bool
	// Root reports that the line asks for root, or plainly needs it.
	Root bool
}
