//go:build !windows

package vault

import (
	"testing"

	"github.com/zalando/go-keyring"
)

// Users' stored entries must open in every later release.
func TestStoredFormat(t *testing.T) {
	e := systemEntry(t)
	if err := keyring.Set("agile-mcp", e.Target, `{"user":"u","secret":"stored"}`); err != nil {
		t.Fatal(err)
	}
	if got, err := e.Get(t.Context()); err != nil || got != (Credential{"u", "stored"}) {
		t.Errorf("read %+v, %v", got, err)
	}
}
