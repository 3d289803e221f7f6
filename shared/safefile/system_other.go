//go:build !windows

package safefile

import (
	"os"

	"github.com/gofrs/flock"
)

func isBusy(error) bool { return false }

// release removes the file while it is still locked, so never another's.
func release(lock *flock.Flock) {
	_ = os.Remove(lock.Path())
	_ = lock.Unlock()
}
