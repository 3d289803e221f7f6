package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"example.invalid/agile-mcp.git/shared/fault"
)

// systemEntry is a synthetic entry in the real store. Only a run that has set
// up a disposable store asks for that.
func systemEntry(t *testing.T) Entry {
	if os.Getenv("TEST_SYSTEM_VAULT") != "1" {
		if os.Getenv("REQUIRE_INTEGRATION") == "1" {
			t.Fatal("REQUIRE_INTEGRATION is set, but TEST_SYSTEM_VAULT is not")
		}
		t.Skip("needs a disposable system vault; set TEST_SYSTEM_VAULT=1")
	}
	e := Entry{Target: "agile-mcp-test:" + rand.Text(), SetCommand: "app credentials set"}
	t.Cleanup(func() { _ = e.Delete(context.Background()) })
	return e
}

func TestSystemStore(t *testing.T) {
	e, ctx := systemEntry(t), t.Context()
	for _, want := range []Credential{{`DOMAIN\üser`, "pä55 密码 🔑\"'$"}, {"other", strings.Repeat("r", 1280)}} {
		if err := e.Set(ctx, want); err != nil {
			t.Fatal(err)
		}
		if got, err := e.Get(ctx); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if err := e.Delete(ctx); err != nil {
		t.Fatal(err)
	}
	_, err := e.Get(ctx)
	if !errors.Is(err, ErrNotFound) || !strings.Contains(fault.From(err).Hint, e.SetCommand) || !errors.Is(e.Delete(ctx), ErrNotFound) {
		t.Errorf("after deletion: %v", err)
	}
}

type stub struct {
	Store
	get func() (Credential, error)
}

func (s stub) Get(string) (Credential, error) { return s.get() }

func use(t *testing.T, get func() (Credential, error)) {
	Default = stub{get: get}
	t.Cleanup(func() { Default = system{} })
}

func TestASilentStoreIsGivenUp(t *testing.T) {
	use(t, func() (Credential, error) {
		<-t.Context().Done()
		return Credential{}, nil
	})
	for range cap(callers) + 1 {
		if _, err := (Entry{Timeout: time.Millisecond}).Get(t.Context()); !fault.Is(err, fault.Timeout) || fault.From(err).Hint != unlockHint {
			t.Fatalf("got %v", err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Entry{}).Get(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALockedStoreNamesTheFix(t *testing.T) {
	use(t, func() (Credential, error) { return Credential{}, errors.New("collection is locked") })
	if _, err := (Entry{}).Get(t.Context()); !fault.Is(err, fault.AuthFailed) || fault.From(err).Hint != unlockHint || errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsReadIsRedacted(t *testing.T) {
	use(t, func() (Credential, error) { return Credential{Secret: "from-the-vault"}, nil })
	if _, err := (Entry{}).Get(t.Context()); err != nil || fault.Redact("from-the-vault") == "from-the-vault" {
		t.Errorf("not redacted (%v)", err)
	}
}

func TestSizeLimitCountsUTF16(t *testing.T) {
	use(t, nil)
	if err := (Entry{}).Set(t.Context(), Credential{Secret: strings.Repeat("🔑", 641)}); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}
