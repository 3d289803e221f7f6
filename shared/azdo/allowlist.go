package azdo

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/config"
	"example.invalid/agile-mcp.git/shared/fault"
)

const maxEntries = 100

// Allowlist names the repositories that a server may reach. The zero value is
// unset, which allows reading all and writing to none; an empty list allows nothing.
type Allowlist struct {
	IsSet   bool
	Entries []Entry
}

// Entry is one repository and its project, each by name or GUID.
type Entry struct {
	Project    string `json:"project"`
	Repository string `json:"repository"`
}

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Allowlist) UnmarshalJSON(data []byte) error { return a.UnmarshalText(data) }

// UnmarshalText parses the list's JSON. All that is doubtful is refused, null
// and the empty text too, since falling back to unset would allow more.
func (a *Allowlist) UnmarshalText(text []byte) error {
	refuse := func(format string, args ...any) error {
		return fault.New(fault.Config, format, args...).WithHint(`Write it as [{"project":"MyProject","repository":"MyRepo"}], with names or GUIDs.`)
	}
	var entries []map[string]json.RawMessage
	if err := config.UnmarshalJSON("the allowlist", text, &entries); err != nil {
		return refuse("%s", fault.From(err).Message)
	}
	if entries == nil || len(entries) > maxEntries {
		return refuse("the allowlist must be a list of at most %d entries.", maxEntries)
	}
	list := Allowlist{IsSet: true, Entries: make([]Entry, len(entries))}
	for i, members := range entries {
		e := &list.Entries[i]
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if key != "project" && key != "repository" {
				return refuse("entry %d of the allowlist has the unknown field %q.", i+1, fault.Clip(key))
			}
		}
		_ = json.Unmarshal(members["project"], &e.Project) // a wrong type leaves it empty
		_ = json.Unmarshal(members["repository"], &e.Repository)
		e.Project, e.Repository = strings.TrimSpace(e.Project), strings.TrimSpace(e.Repository)
		if strings.ContainsAny(e.Project+e.Repository, "*?") {
			return refuse("entry %d of the allowlist has a wildcard.", i+1)
		}
		if _, err := expand("", []any{e.Project, e.Repository}); err != nil {
			return refuse("entry %d of the allowlist needs a plain project and repository.", i+1)
		}
	}
	*a = list
	return nil
}

// IsGUID tells an id from a name.
func IsGUID(s string) bool {
	hex := strings.ReplaceAll(s, "-", "")
	return len(s) == 36 && len(hex) == 32 && s[8] == '-' && strings.Trim(strings.ToLower(hex), "0123456789abcdef") == ""
}

// mayEqual reports whether a and b, each a name or a GUID, could be one thing.
func mayEqual(a, b string) bool { return strings.EqualFold(a, b) || IsGUID(a) != IsGUID(b) }

// names reports whether nameOrID stands for the thing with this name and id.
// A GUID is only ever an id, so that no repository can be named into the list.
func names(nameOrID, name, id string) bool {
	if IsGUID(nameOrID) {
		return strings.EqualFold(nameOrID, id)
	}
	return strings.EqualFold(nameOrID, name)
}
