package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

type calmSystemd struct{}

func (calmSystemd) ListUnitsFiltered([]string) ([]struct {
	A, B, C, D, E, F string
	G                dbus.ObjectPath
	H                uint32
	I                string
	J                dbus.ObjectPath
}, *dbus.Error) {
	return nil, nil
}

// serveSystem puts UPower, NetworkManager and systemd on one bus, which stands for both.
func serveSystem(b *testing.B, bin *testenv.Bin) {
	const base, path = "org.freedesktop.", "/org/freedesktop/"
	address := bin.Bus()
	bin.Env = append(bin.Env, "DBUS_SYSTEM_BUS_ADDRESS="+address)
	conn, err := dbus.Connect(address)
	testenv.Must(b, err)
	b.Cleanup(func() { conn.Close() })
	for object, props := range map[dbus.ObjectPath]prop.Map{
		path + "UPower":                       {base + "UPower": {"OnBattery": {Value: true}}},
		path + "UPower/devices/DisplayDevice": {base + "UPower.Device": {"IsPresent": {Value: true}, "Percentage": {Value: 80.0}}},
		path + "NetworkManager":               {base + "NetworkManager": {"State": {Value: uint32(70)}, "Connectivity": {Value: uint32(4)}}},
	} {
		_, err := prop.Export(conn, object, props)
		testenv.Must(b, err)
	}
	testenv.Must(b, conn.Export(calmSystemd{}, path+"systemd1", base+"systemd1.Manager"))
	for _, name := range []string{"UPower", "NetworkManager", "systemd1"} {
		_, err := conn.RequestName(base+name, 0)
		testenv.Must(b, err)
	}
}

// serveDocuments serves /feed/N with N entries, and /calendar/N with N events, a tenth of them weekly.
func serveDocuments(b *testing.B) string {
	filler := strings.Repeat("Some words about the roof. ", 30)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n int
		var doc strings.Builder
		if _, err := fmt.Sscanf(r.URL.Path, "/feed/%d", &n); err == nil {
			for i := range n {
				fmt.Fprintf(&doc, "<item><title>Entry %d</title><pubDate>%s</pubDate><description>&lt;p&gt;%s&lt;/p&gt;</description></item>", i, time.Now().AddDate(0, 0, -i).Format(time.RFC1123Z), filler)
			}
			_, _ = io.WriteString(w, "<rss><channel>"+doc.String()+"</channel></rss>")
			return
		}
		_, _ = fmt.Sscanf(r.URL.Path, "/calendar/%d", &n)
		for i := range n {
			start := time.Now().Add(-time.Duration(i) * 5 * time.Hour).Truncate(time.Hour)
			fmt.Fprintf(&doc, "BEGIN:VEVENT\r\nUID:%d\r\nSUMMARY:Meeting %[1]d\r\nDTSTART;TZID=Europe/Berlin:%s\r\nDURATION:PT1H\r\nDESCRIPTION:%s\r\n", i, start.Format("20060102T150405"), filler)
			if i%10 == 0 {
				doc.WriteString("RRULE:FREQ=WEEKLY;COUNT=50\r\n")
			}
			doc.WriteString("END:VEVENT\r\n")
		}
		_, _ = io.WriteString(w, "BEGIN:VCALENDAR\r\n"+doc.String()+"END:VCALENDAR\r\n")
	}))
	b.Cleanup(server.Close)
	return server.URL
}

func BenchmarkBudgetsSources(b *testing.B) {
	bin := testenv.NewBin(b)
	omarchytest.Install(bin)
	hyprtest.Start(bin)
	serveSystem(b, bin)
	bin.Sandbox()
	bin.Script("coredumpctl", "echo '[]'")
	bin.Script("omarchy-update-available", "echo 'Omarchy is up to date'; exit 1")
	bin.Script("checkupdates", "exit 2")
	bin.Script("herdr", `echo '{"result": {"agents": []}}'`)
	bin.Script("gh", `printf 'HTTP/2.0 200 OK\r\n\r\n[]'`)
	bin.Write("pond/connector.json", `{"protocol": 1, "id": "pond", "name": "Pond", "description": "Levels.", "run": "run", "categories": [{"id": "all", "label": "All"}]}`)
	bin.Write("pond/mock.json", "{}")
	testenv.Must(b, os.Chmod(bin.Write("pond/run", `#!/bin/sh
echo '{"type": "item", "id": "1", "category": "all", "time": "2099-01-01T00:00:00Z", "title": "High water"}'; echo '{"type": "done"}'`), 0o755))
	o, site := product.New(b, binary(b), bin.Env), serveDocuments(b)
	useInstantModel(b, o)
	o.ServeMCP()
	o.OK("config", "set", "digest.use_model", "never")
	o.OK("digest", "status")
	memory := func(when string, pid int, budget float64) {
		var kib float64
		_, status, _ := strings.Cut(proc(b, pid, "status"), "RssAnon:")
		_, err := fmt.Sscan(status, &kib)
		testenv.Must(b, err)
		report("Daemon idle, "+when, residentMiB(b, pid), budget, "MiB")
		report("Daemon idle, "+when+": without the binary's pages", kib/1024, 0, "MiB")
	}
	memory("no source on", idle(o), 0)

	o.OK("source", "install", "pond")
	add := func(name string, copies, size int) {
		for i := range copies {
			o.OK("source", "add", name, fmt.Sprint(site, "/", strings.TrimSuffix(name, "s"), "/", size, "?copy=", i))
		}
	}
	add("feeds", 10, 30)
	add("calendar", 1, 1000)
	for _, s := range product.JSON[[]api.Source](o, "source", "list") {
		o.OK("source", "enable", s.Name)
	}
	o.OK("config", "set", "voice.enabled", "true")
	o.OK("ask", "hello")
	// Long enough to hold two of the most frequent syncs.
	pid, cpu := idle(o), 0.0
	for range 6 {
		cpu += cpuPercent(b, pid) / 6
	}
	memory("every feature and source on", pid, 40)
	report("Daemon idle, every feature and source on: CPU", cpu, 0.1, "%")

	client := o.Connect(api.Script, nil)
	sync := func(what, name string) {
		median(what, 0, 5, timed(func(int) {
			if s := mustCall(b, client, api.SyncSource, api.SourceName{Name: name}); s.Health != api.SourceOK {
				b.Fatal(s.Status)
			}
		}))
	}
	median("Listing the sources", 0, 21, timed(func(int) { mustCall(b, client, api.ListSources, api.None{}) }))
	sync("Syncing a connector in its sandbox", "pond")
	sync("Syncing 10 feeds of 30 entries", "feeds")
	sync("Syncing a calendar of 1,000 events", "calendar")
	add("feeds", 10, 270)
	add("calendar", 1, 9000)
	sync("Syncing feeds of 3,000 entries in all", "feeds")
	sync("Syncing calendars of 10,000 events", "calendar")
	memory("after those", idle(o), 40)
}
