package mermaid

import "testing"

func TestLabel(t *testing.T) {
	for text, want := range map[string]string{
		"a\"]\n<b>": `"a#34;#93; #60;b#62;"`,
		"\x1b":      `" "`,
		"日本語のとても長い題名です": `"日本語のとても長い…"`,
	} {
		if got := Label(text, 10); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
