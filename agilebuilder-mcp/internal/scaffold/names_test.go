package scaffold

import "testing"

func TestNames(t *testing.T) {
	windows, linux := naming{windows: true, caseBlind: true}, naming{}
	for _, name := range []string{".git/x", "a/.GIT/x", ".git./x", "git~1/x", ".g\u200cit/x", ".git::$INDEX_ALLOCATION/x", `..\x`, "a/", "a\nb"} {
		if got, problem := linux.clean(name); problem == "" {
			t.Errorf("%q was accepted as %q", name, got)
		}
	}
	for _, name := range []string{"C:/x", "a/NUL.txt", "com1", "a./b", "a:stream", "what?"} {
		if _, problem := windows.clean(name); problem == "" {
			t.Errorf("%q was accepted on Windows", name)
		}
		if _, problem := linux.clean(name); problem != "" {
			t.Errorf("%q %s on Linux", name, problem)
		}
	}
	if got, problem := windows.clean(`/a//.\.gitignore`); got != "a/.gitignore" {
		t.Errorf("got %q: %s", got, problem)
	}
	taken := claims{}
	if taken.claim(windows, &file{dest: "Docs/a"}) != nil || taken.claim(windows, &file{dest: "docs/A"}) == nil || taken.claim(windows, &file{dest: "DOCS"}) == nil {
		t.Error("names that differ only in case do not collide on Windows")
	}
}
