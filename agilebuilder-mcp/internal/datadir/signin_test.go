package datadir

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"testing"
)

// The file was sealed with Node's own cipher, under Node's names: win32 and x64.
func TestDecrypt(t *testing.T) {
	const file = "QueK8of3OwsTTIV9wYQoLA==:xpNqubmqOCZGeQ6mJuuXpGJ0Ar3CLijdJIky0n+NOSSbXTpY4jReAyX3akxkKqbM"
	if got := string(decrypt(signInKeys("/home/dev", "windows")[0], []byte(file))); got != `{"authType":"apiKey","apiKey":"k"}` {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheCLIDoesDuringARenewalStands(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	d := Dir{Path: t.TempDir()}
	login := func(token string) error {
		plain := fmt.Appendf(nil, `{"authType":"oauth","accessToken":%q}`, token)
		return os.WriteFile(d.pathOf(signInFile), encrypt(signInKeys(home, runtime.GOOS)[0], plain), 0o600)
	}
	for want, meanwhile := range map[string]func() error{
		"renewed-token": func() error { return nil },
		"another-token": func() error { return login("another-token") },
		"":              func() error { return os.Remove(d.pathOf(signInFile)) },
	} {
		if err := login("expired-token"); err != nil {
			t.Fatal(err)
		}
		returned, err := d.RenewSignIn(t.Context(), func(s *SignIn) error {
			s.AccessToken = "renewed-token"
			return meanwhile()
		})
		stored, errStored := d.SignIn()
		for _, s := range []*SignIn{returned, stored} {
			if got := cmp.Or(s, &SignIn{}).AccessToken; got != want || err != nil || errStored != nil {
				t.Errorf("got %q, %v and %v, want %q", got, err, errStored, want)
			}
		}
	}
}
