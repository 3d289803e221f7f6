package datadir

import "testing"

// The file was sealed with Node's own cipher, under Node's names: win32 and x64.
func TestDecrypt(t *testing.T) {
	const file = "QueK8of3OwsTTIV9wYQoLA==:xpNqubmqOCZGeQ6mJuuXpGJ0Ar3CLijdJIky0n+NOSSbXTpY4jReAyX3akxkKqbM"
	if got := string(decrypt(signInKeys("/home/dev", "windows")[0], []byte(file))); got != `{"authType":"apiKey","apiKey":"k"}` {
		t.Errorf("got %q", got)
	}
}
