package vault

import (
	"testing"

	"github.com/danieljoos/wincred"
)

func TestEntriesAreControlPanels(t *testing.T) {
	const secret, blob = "a€🔑", "a\x00\xac\x20\x3d\xd8\x11\xdd"
	ours, theirs := systemEntry(t), systemEntry(t)
	if err := ours.Set(t.Context(), Credential{Secret: secret}); err != nil {
		t.Fatal(err)
	}
	if raw, err := wincred.GetGenericCredential(ours.Target); err != nil || string(raw.CredentialBlob) != blob || raw.UserName == "" {
		t.Errorf("stored %+v, %v", raw, err)
	}
	raw := wincred.NewGenericCredential(theirs.Target)
	raw.UserName, raw.CredentialBlob = "user", []byte(blob)
	if err := raw.Write(); err != nil {
		t.Fatal(err)
	}
	if got, err := theirs.Get(t.Context()); err != nil || got != (Credential{"user", secret}) {
		t.Errorf("read %+v, %v", got, err)
	}
}
