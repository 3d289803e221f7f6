package repo

import (
	"os"
	"path/filepath"
	"testing"

	"example.invalid/agile-mcp.git/shared/mcptest"
)

func TestPinGoesStaleWithShared(t *testing.T) {
	mcptest.Program(t, "git")
	r := Repo(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	must := func(_ string, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	commit := func(file, text string) {
		must("", os.MkdirAll(filepath.Dir(r.Path(file)), 0o755))
		must("", os.WriteFile(r.Path(file), []byte(text), 0o644))
		must(r.Run("git", "add", "."))
		must(r.Run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", file))
	}
	want := func(fresh bool) {
		t.Helper()
		if err := r.CheckPin(); (err == nil) != fresh {
			t.Fatalf("want fresh %v, got %v", fresh, err)
		}
	}
	const unpinned = "require p/shared v0.0.0-00010101000000-000000000000\n"
	must(r.Run("git", "init"))
	for _, file := range []string{"go.work", "scripts/go.mod", "a-mcp/go.mod", "shared/a.go"} {
		commit(file, unpinned)
	}
	want(false)
	version, err := r.HeadVersion()
	must("", err)
	must("", r.SetPin(version))
	commit("a-mcp/main.go", "")
	want(true)
	commit("shared/a.go", "changed")
	want(false)
}
