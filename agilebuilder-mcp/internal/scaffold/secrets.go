package scaffold

import (
	"encoding/json"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/manifest"
)

// Hidden stands for a password in a result.
const Hidden = "[redacted]"

// noteSecret makes hide cover a password. It is not given to fault.Secret,
// where a weak one such as "postgres" would garble every later document.
func (j *job) noteSecret(value json.RawMessage) {
	const shortest = 4 // hiding less would garble ordinary text
	text := manifest.Text(value)
	if len(text) < shortest || string(value) == "null" {
		return
	}
	quoted := manifest.Quote(text)
	j.secrets = append(j.secrets, text, string(quoted[1:len(quoted)-1]))
	slices.SortFunc(j.secrets, func(a, b string) int { return len(b) - len(a) })
}

func (j *job) hide(text string) string {
	for _, secret := range j.secrets {
		text = strings.ReplaceAll(text, secret, Hidden)
	}
	return text
}
