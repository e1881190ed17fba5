// Package browser holds the WebExtension, which needs no build tools: its builds
// differ only in their manifests.
package browser

import (
	"embed"
	"encoding/json"
	"strings"

	"otomo"
)

//go:embed *.js *.html *.png manifest.json
var source embed.FS

// An Engine is what a build is for.
type Engine string

// The engines.
const (
	Chromium Engine = "chromium"
	Firefox  Engine = "firefox"
)

// The names by which a browser connects the extension to its relay.
const (
	Host           = "otomo.assistant"
	ChromiumOrigin = "chrome-extension://ifbnadgcffldoimjgjkbpfdgfcldmphm/"
	FirefoxID      = "companion@otomo.assistant"
)

// publicKey gives an unpacked extension the id in [ChromiumOrigin], wherever it lies.
// Nothing is signed with it.
const publicKey = "MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAwBWsNwJ2HCdjVGXy88qyMIh3LnHqXB7sX2MPdSVKHwAjQbbbQJCHHB" +
	"WC7ic5verRmqv+iZ14UI6vVgIWBuxKvQ2+TU7iVAdQTmiTWJ+RF0GM1wxsCuWC5kAA6RzKh978XPGXLbsnOFoJX9/1ofPurMnb" +
	"P06xjA02kRf1qJs9xaFzxxPygY4AIsyWxfyw1pozu1pwbrpEH0Z52gEr0vBAtPnapiSp+yEwH02qr/CEZe7LIk06frrk/2+YOG" +
	"pekeNkDmwRQ59VZELOYQl8iutkF7Cl1A0mybvifqYPHK/PO1MZJ6eiYS8zRCOg5tXihDQlZMI2FkoDd+5OA1ZlBEv8KQIDAQAB"

// Build returns the extension's files, by name.
func Build(engine Engine) map[string]string {
	files := map[string]string{}
	entries, _ := source.ReadDir(".") // they are embedded
	for _, entry := range entries {
		content, _ := source.ReadFile(entry.Name())
		files[entry.Name()] = string(content)
	}
	files["manifest.json"] = manifest(files["manifest.json"], engine)
	return files
}

func manifest(shared string, engine Engine) string {
	type object = map[string]any
	var m object
	if err := json.Unmarshal([]byte(shared), &m); err != nil {
		panic("browser/manifest.json: " + err.Error())
	}
	m["version"], _, _ = strings.Cut(otomo.Version(), "-")
	if engine == Chromium {
		m["key"], m["minimum_chrome_version"] = publicKey, "121"
		m["background"] = object{"service_worker": "background.js", "type": "module"}
	} else {
		m["background"] = object{"scripts": []string{"background.js"}, "type": "module"}
		m["browser_specific_settings"] = object{"gecko": object{
			"id": FirefoxID, "strict_min_version": "142.0", "data_collection_permissions": object{"required": []string{"websiteContent"}},
		}}
	}
	built, _ := json.MarshalIndent(m, "", "  ") // it came from JSON
	return string(built) + "\n"
}
