package fspath

import "testing"

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a", "/a"}: true, {"/a", "/a/b"}: true, {"/a/", "/a/b"}: true, {"/", "/a"}: true, {"/", "/"}: true,
		{"/a", "/ab"}: false, {"/a/b", "/a"}: false, {"/", "a"}: false, {"", "/a"}: false, {"/", ""}: false,
	} {
		if Within(pair[0], pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestHome(t *testing.T) {
	for short, long := range map[string]string{"~": "/home/a", "~/b/../c": "/home/a/b/../c", "~b": "~b", "/home/ab": "/home/ab"} {
		if got := [2]string{Short("/home/a", long), Expand("/home/a", short)}; got != [2]string{short, long} {
			t.Errorf("got %q, want %q and %q", got, short, long)
		}
	}
}
