package apps

import (
	"slices"
	"strings"
	"testing"
)

func FuzzEntry(f *testing.F) {
	f.Add(`run "a \\"b" 'c d' %U --name=%c %% %i\sx`, "-rf $(x) %k")
	f.Fuzz(func(t *testing.T, exec, arg string) {
		app := &App{Name: "App", Terminal: true, exec: splitExec(unescape(exec)), keywords: splitList(exec)}
		if len(app.Command()) == 0 {
			return
		}
		if with := app.Command(arg); len(with) != len(app.Command())+1 || !slices.Contains(with, arg) {
			t.Errorf("%q did not stay one word in %q", arg, with)
		}
		if !app.Owns(strings.ToUpper(app.Name)) && !app.Owns(arg) {
			t.Error("it does not own the windows of its name")
		}
	})
}
