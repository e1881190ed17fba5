package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"otomo"
)

// An executable is the binary for one architecture, and what was linked into it.
type executable struct {
	arch    string
	binary  []byte
	modules []module
	// cldr is the licence of the data from the Unicode CLDR.
	cldr []byte
}

type module struct {
	path, version string
	// licences holds the text of each licence and notice file.
	licences []string
}

func build(arch string) (*executable, error) {
	dir, err := os.MkdirTemp("", "otomo-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	p, file := &executable{arch: arch}, filepath.Join(dir, "otomo")
	env := []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=", "GOWORK=off"}
	if _, err := run(env, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", file, "./cmd/otomo"); err != nil {
		return nil, err
	}
	if p.binary, err = os.ReadFile(file); err != nil {
		return nil, err
	}
	if p.cldr, err = os.ReadFile("internal/digest/source/ical/LICENSE-unicode"); err != nil {
		return nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(p.binary))
	if err != nil {
		return nil, err
	}
	err = p.add("stdlib", info.GoVersion, "go", "env", "GOROOT")
	for _, dep := range info.Deps {
		if err == nil {
			err = p.add(dep.Path, dep.Version, "go", "list", "-m", "-f", "{{.Dir}}", dep.Path)
		}
	}
	return p, err
}

var licenceFile = regexp.MustCompile(`(?i)^([a-z0-9]+-)?(licen[cs]e|copying|notice|patents)([-.][a-z0-9.-]+)?$`)

// add records a module, with the licences in the folder that a command prints.
func (p *executable) add(path, version string, where ...string) error {
	dir, err := run(nil, where...)
	if err != nil {
		return err
	}
	dir = strings.TrimSpace(dir)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	m := module{path: path, version: version}
	for _, entry := range entries {
		if entry.IsDir() || !licenceFile.MatchString(entry.Name()) || strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		m.licences = append(m.licences, string(text))
	}
	if len(m.licenceIDs()) == 0 {
		return fmt.Errorf("%s has no licence that is known to allow shipping it", path)
	}
	p.modules = append(p.modules, m)
	return nil
}

// licenceIDs returns the SPDX names of the licences whose wording a module's files hold.
func (m module) licenceIDs() (ids []string) {
	text := strings.ToLower(strings.Join(strings.Fields(strings.Join(m.licences, " ")), " "))
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	bsd, noEndorsement := has("redistribution and use in source and binary forms"), has("to endorse or promote")
	mit, attribution := has("permission is hereby granted, free of charge"), has("shall be included in all copies")
	for id, applies := range map[string]bool{
		"Apache-2.0":   has("apache license version 2.0", "apache license, version 2.0"),
		"BSD-2-Clause": bsd && !noEndorsement,
		"BSD-3-Clause": bsd && noEndorsement,
		"ISC":          has("for any purpose with or without fee is hereby granted"),
		"MIT":          mit && attribution,
		"MIT-0":        mit && !attribution,
	} {
		if applies {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (p *executable) notices() []byte {
	var b bytes.Buffer
	b.WriteString("The otomo binary contains Go's standard library and these modules.\n")
	for _, m := range p.modules {
		fmt.Fprintf(&b, "\n%s\n%s %s\n\n%s\n", strings.Repeat("=", 80), m.path, m.version, strings.TrimSpace(strings.Join(m.licences, "\n")))
	}
	fmt.Fprintf(&b, "\n%s\nWindows' names for time zones, from the Unicode CLDR\n\n%s", strings.Repeat("=", 80), p.cldr)
	return b.Bytes()
}

// sbom describes the binary in CycloneDX 1.6.
func (p *executable) sbom(date time.Time) ([]byte, error) {
	type object = map[string]any
	component := func(kind, name, version string, ids ...string) object {
		var licences []object
		for _, id := range ids {
			licences = append(licences, object{"license": object{"id": id}})
		}
		purl := "pkg:golang/" + name + "@" + version
		return object{"type": kind, "bom-ref": purl, "purl": purl, "name": name, "version": version, "licenses": licences}
	}
	self := component("application", "otomo", otomo.Version(), "MIT")
	self["hashes"] = []object{{"alg": "SHA-256", "content": checksum(p.binary)}}
	self["properties"] = []object{{"name": "GOARCH", "value": p.arch}}
	var components []object
	var refs []any
	for _, m := range p.modules {
		c := component("library", m.path, m.version, m.licenceIDs()...)
		components, refs = append(components, c), append(refs, c["bom-ref"])
	}
	return json.MarshalIndent(object{
		"bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
		"metadata":   object{"timestamp": date, "component": self},
		"components": components, "dependencies": []object{{"ref": self["bom-ref"], "dependsOn": refs}},
	}, "", "  ")
}
