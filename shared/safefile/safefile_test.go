package safefile_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"example.invalid/agile-mcp.git/shared/safefile"
)

func open(t *testing.T) *os.Root {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return root
}

func wantOnly(t *testing.T, dir, name, content string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	if data, err := os.ReadFile(filepath.Join(dir, name)); string(data) != content || len(entries) != 1 {
		t.Errorf("got %q, %v among %v; want only %q", data, err, entries, content)
	}
}

func TestParallelUpdatesLoseNothing(t *testing.T) {
	const writers, each = 8, 10
	path := filepath.Join(t.TempDir(), "new", "file")
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for range each {
				if err := safefile.Update(t.Context(), path, func(old []byte) ([]byte, error) { return append(old, 0), nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	wantOnly(t, filepath.Dir(path), "file", string(make([]byte, writers*each)))
}

func TestReplace(t *testing.T) {
	root := open(t)
	if err := errors.Join(root.WriteFile("f", []byte("old"), 0o640), root.WriteFile("f.lock.tmp", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := safefile.Replace(root, "f", "new", 0o600, nil); err != nil {
		t.Fatal(err)
	}
	stop := errors.New("changed meanwhile")
	if err := safefile.Replace(root, "f", "newer", 0o600, func() error { return stop }); !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, root.Name(), "f", "new")
	if info, _ := root.Stat("f"); runtime.GOOS != "windows" && info.Mode().Perm() != 0o640 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestReplaceWaitsForAReader(t *testing.T) {
	root := open(t)
	held, err := os.Create(filepath.Join(root.Name(), "f"))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	attempts := 0
	err = safefile.Replace(root, "f", "new", 0o600, func() error {
		if attempts++; attempts == 3 {
			return held.Close()
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	wantOnly(t, root.Name(), "f", "new")
}

func TestWaitingForALockEndsWithTheCall(t *testing.T) {
	root := open(t)
	unlock, err := safefile.Lock(t.Context(), root, "f")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := safefile.Lock(ctx, root, "f"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
