// Command packaging writes a release into a folder: an archive and an SBOM for each
// architecture, a PKGBUILD, and their checksums. It packs the files that git tracks,
// and the same commit and Go version always give the same bytes.
//
//	go run ./packaging FOLDER [ARCH...]
package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"otomo"
)

//go:embed PKGBUILD.in
var pkgbuild string

// linuxNames gives the architectures, from Go's name to Arch's.
var linuxNames = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}

// files holds contents by path.
type files map[string][]byte

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./packaging FOLDER [ARCH...]")
	}
	arches := os.Args[2:]
	if len(arches) == 0 {
		arches = slices.Sorted(maps.Keys(linuxNames))
	}
	if err := release(os.Args[1], arches); err != nil {
		log.Fatal("packaging: ", err)
	}
}

func release(dir string, arches []string) error {
	date, err := commitTime()
	if err != nil {
		return err
	}
	shared, err := sharedFiles(date)
	if err != nil {
		return err
	}
	type source struct{ File, Sum string }
	out, sources := files{}, map[string]source{}
	for _, arch := range arches {
		if linuxNames[arch] == "" {
			return fmt.Errorf("%q is neither amd64 nor arm64", arch)
		}
		b, err := build(arch)
		if err != nil {
			return err
		}
		name := "otomo-" + otomo.Version() + "-linux-" + linuxNames[arch]
		if out[name+".cdx.json"], err = b.sbom(date); err != nil {
			return err
		}
		tree := files{"bin/otomo": b.binary, "share/licenses/otomo/THIRD-PARTY-NOTICES": b.notices(), "share/doc/otomo/sbom.cdx.json": out[name+".cdx.json"]}
		maps.Copy(tree, shared)
		if out[name+".tar.gz"], err = archive(name, tree, date); err != nil {
			return err
		}
		sources[linuxNames[arch]] = source{name + ".tar.gz", checksum(out[name+".tar.gz"])}
	}
	var recipe, sums bytes.Buffer
	if err := template.Must(template.New("").Parse(pkgbuild)).Execute(&recipe, map[string]any{"Version": otomo.Version(), "Sources": sources}); err != nil {
		return err
	}
	out["PKGBUILD"] = recipe.Bytes()
	for _, name := range slices.Sorted(maps.Keys(out)) {
		fmt.Fprintf(&sums, "%s  %s\n", checksum(out[name]), name)
	}
	out["SHA256SUMS"] = sums.Bytes()

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range out {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func commitTime() (time.Time, error) {
	out, err := run(nil, "git", "log", "-1", "--format=%ct")
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(strings.TrimSpace(out), 10, 64)
	return time.Unix(seconds, 0).UTC(), err
}

func run(env []string, argv ...string) (string, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return string(out), nil
}
