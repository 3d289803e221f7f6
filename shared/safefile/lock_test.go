//go:build !windows

package safefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
)

// Windows does not let an open lock file be removed.
func TestALockOnAReplacedFileDoesNotCount(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	lock := flock.New(filepath.Join(root.Name(), "f.lock"))
	defer lock.Close()
	if err := lock.Lock(); err != nil || !isCurrent(lock, root, "f.lock") {
		t.Fatalf("a fresh lock does not count: %v", err)
	}
	if err := root.Remove("f.lock"); err != nil || isCurrent(lock, root, "f.lock") {
		t.Errorf("a removed lock counts: %v", err)
	}
	if err := root.WriteFile("f.lock", nil, 0o600); err != nil || isCurrent(lock, root, "f.lock") {
		t.Errorf("a replaced lock counts: %v", err)
	}
}
