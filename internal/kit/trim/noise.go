package trim

// A kind is what a line of noise was.
type kind uint8

const (
	signal kind = iota // Not noise.
	passedTest
	passedPackage
	untestedPackage
	testStart  // Stays if the test goes on to print something.
	testDetail // Noise only after other noise.
	testProgress
	building
	folder // Stays if anything goes wrong, to say where it ran.
	installing
	progress
	banner
	kinds
)

// noun names one line of the kind in the note, if it is worth naming.
func (k kind) noun() string {
	switch k {
	case passedTest:
		return "passing test"
	case passedPackage:
		return "passing package"
	case untestedPackage:
		return "untested package"
	case building:
		return "build step"
	case installing:
		return "install step"
	case progress:
		return "progress line"
	case banner:
		return "banner line"
	}
	return ""
}

// A family is some shapes of noise, written for [fits] without their indent.
type family struct {
	kind kind
	// witnesses is for shapes that any program might print: the output must
	// hold one of these too.
	witnesses []string
	shapes    []string
}

// noise is constant data, which costs nothing at start-up.
var noise = []family{
	// Go
	{passedTest, nil, []string{`--- PASS: \w (\ds)`}},
	{testStart, nil, []string{`=== RUN \w`, `=== PAUSE \w`, `=== CONT \w`, `=== NAME \w`, `=== NAME`}},
	{testDetail, []string{"--- PASS: "}, []string{`PASS`}},
	{passedPackage, nil, []string{`ok \w \ds`, `ok \w (cached)`}},
	{untestedPackage, nil, []string{`? \w [no test files]`}},
	{installing, nil, []string{`go: downloading \w v\w`, `go: finding module for package \w`, `go: found \w in \w v\w`}},

	// Cargo
	{passedTest, nil, []string{`test \w ... ok`, `test \w - \* ... ok`, `PASS [\_\ds] \*`}},
	{building, nil, []string{
		`Compiling \w v\w`, `Compiling \w v\w (\w)`, `Checking \w v\w`, `Checking \w v\w (\w)`,
		`Documenting \w v\w`, `Documenting \w v\w (\w)`, `Fresh \w v\w`, `Fresh \w v\w (\w)`,
	}},
	{installing, nil, []string{`Downloading crates ...`, `Downloaded \w v\w`, `Updating \w index`}},
	{banner, []string{"\ntest result: "}, []string{`running \d tests`, `running 1 test`}},

	// Node's runner, Jest, Vitest, Mocha, Bun and TAP
	{
		passedTest,
		[]string{" passing", "ℹ tests ", "Test Suites:", "Test Files", "\nRan ", " passed ("},
		[]string{`✓ \*`, `✔ \*`, `√ \*`, `(pass) \*`},
	},
	{testProgress, []string{"Test Suites:"}, []string{`PASS \w`, `PASS \w (\d s)`}},
	{passedTest, []string{"TAP version ", "\n1.."}, []string{`ok \d`, `ok \d \*`}},
	{testStart, []string{"TAP version "}, []string{`# Subtest: \*`}},
	{testDetail, []string{"TAP version "}, []string{`---`, `duration_ms: \d`, `type: 'test'`, `type: 'suite'`, `...`}},
	{testDetail, []string{"TAP version "}, []string{`1..\d`}},
	{testStart, []string{"ℹ tests "}, []string{`▶ \*`}},
	{banner, []string{"TAP version ", "ℹ tests "}, []string{`TAP version \d`, `\w suites \d`, `\w cancelled 0`, `\w skipped 0`, `\w todo 0`}},

	// npm, pnpm and Yarn
	{installing, nil, []string{
		`npm http fetch GET 200 \*`, `npm http fetch POST 200 \*`, `npm http cache \*`, `npm timing \w Completed in \dms`,
		`npm info using \w`, `npm info run \w \w { code: 0, signal: null }`, `npm info ok`,
		`Progress: resolved \d, reused \d, downloaded \d, added \d`,
		`[\d/\d] Resolving packages...`, `[\d/\d] Fetching packages...`, `[\d/\d] Linking dependencies...`, `[\d/\d] Building fresh packages...`,
	}},

	// pytest and unittest
	{passedTest, []string{"test session starts"}, []string{`\w PASSED [\_\d%]`, `\w PASSED`, `[gw\d] [\_\d%] PASSED \w`, `\w \* PASSED [\_\d%]`}},
	{testProgress, nil, []string{`\. [\_\d%]`}},
	{testProgress, []string{"test session starts"}, []string{`\w \. [\_\d%]`, `cachedir: \w`}},
	{banner, []string{"test session starts"}, []string{`=\w test session starts =\w`, `plugins: \*`, `collecting ... collected \d items`, `collected \d items`}},
	{folder, []string{"test session starts"}, []string{`platform \w -- Python \*`, `rootdir: \*`, `configfile: \w`}},
	{passedTest, []string{"\nRan "}, []string{`\w (\w) ... ok`}},

	// pip
	{installing, []string{"Installing collected packages", "Requirement already satisfied", "Successfully ", "ERROR: "}, []string{
		`Collecting \w`, `Collecting \w (from \*`, `Downloading \w (\d \w)`, `Using cached \w (\d \w)`,
		`Requirement already satisfied: \*`, `Obtaining dependency information for \w from \w`, `Installing collected packages: \*`,
		`Installing build dependencies: \*`, `Getting requirements to build \*`, `Preparing metadata (\w): \*`,
		`Building wheel for \w (\w): \*`, `Created wheel for \w: \*`, `Stored in directory: \w`,
	}},
	{banner, nil, []string{`[notice] A new release of pip is available: \*`, `[notice] To update, run: \*`}},
	{progress, nil, []string{`━\w \d/\d \w \* eta \w`}},

	// apt
	{installing, []string{"Reading package lists..."}, []string{
		`Reading package lists...`, `Building dependency tree...`, `Reading state information...`, `Get:\d \*`, `Hit:\d \*`,
		`Selecting previously unselected package \w`, `Preparing to unpack \w ...`, `Unpacking \w (\w) ...`, `Unpacking \w (\w) over (\w) ...`,
		`Setting up \w (\w) ...`, `Processing triggers for \w (\w) ...`, `update-alternatives: using \* in auto mode`,
		`Removing \w (\w) ...`, `Purging configuration files for \w (\w) ...`,
	}},
	{progress, nil, []string{`(Reading database ...`, `(Reading database ... \d%`, `(Reading database ... \d files and directories currently installed.)`}},

	// git
	{progress, nil, []string{
		`remote: Enumerating objects: \d, done.`, `Enumerating objects: \d, done.`, `Delta compression using up to \d threads`,
		`remote: Total \d (delta \d), reused \*`, `Total \d (delta \d), reused \*`, `Rebasing (\d/\d)`,
		`remote: \w objects: \d% (\d/\d)\*`, `remote: Resolving deltas: \d% (\d/\d)\*`,
		`Counting objects: \d% (\d/\d)\*`, `Compressing objects: \d% (\d/\d)\*`, `Writing objects: \d% (\d/\d)\*`,
		`Receiving objects: \d% (\d/\d)\*`, `Unpacking objects: \d% (\d/\d)\*`, `Resolving deltas: \d% (\d/\d)\*`, `Updating files: \d% (\d/\d)\*`,
	}},

	// make, CMake, Ninja and Autoconf
	{building, nil, []string{
		`cc -\*`, `gcc -\*`, `g++ -\*`, `c++ -\*`, `clang -\*`, `clang++ -\*`,
		`CC \w`, `CXX \w`, `CCLD \w`, `CXXLD \w`, `libtool: compile: \*`, `libtool: link: \*`,
		`[\_\d%] Building \w object \w`, `[\_\d%] Linking \*`, `[\_\d%] Built target \w`,
		`[\d/\d] Building \w object \w`, `[\d/\d] Compiling \w object \w`, `[\d/\d] Linking \*`, `checking \* yes`,
		`ar rcs \*`, `ar rc \*`, `ranlib \w`,
	}},
	{building, []string{"-- Configuring "}, []string{
		`-- Detecting \* info`, `-- Detecting \* features`, `-- Detecting \* - done`, `-- Check for working \* - skipped`,
		`-- Configuring done`, `-- Configuring done (\ds)`, `-- Generating done`, `-- Generating done (\ds)`,
	}},
	{testStart, []string{"Test project "}, []string{`Start \d: \*`}},
	{passedTest, []string{"Test project "}, []string{`\d/\d Test #\d: \* Passed \d sec`}},
	{folder, nil, []string{`make: Entering directory \*`, `make: Leaving directory \*`, `make[\d]: Entering directory \*`, `make[\d]: Leaving directory \*`}},

	// curl and wget
	{progress, []string{"% Received % Xferd"}, []string{
		`% Total % Received % Xferd Average Speed Time Time Time Current`, `Dload Upload Total Spent Left Speed`, `\d \w \d \w \d \w \w \w \w \w \w \w`,
	}},
	{progress, []string{"Saving to: "}, []string{`\dK \.\*`}},
}
