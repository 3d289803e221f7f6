// Package patch writes a file's change as git does, so that git apply takes it.
package patch

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Side is a file before or after a change. The zero value is a file that is
// not there. A path has no leading slash.
type Side struct {
	Path    string
	Content []byte
}

// IsBinary judges content as git does.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// Unified returns the patch from one side to the other, with three lines of
// context. Line endings and byte order marks count as content.
func Unified(from, to Side) string {
	var b strings.Builder
	fromName, toName := quote("a/"+from.Path), quote("b/"+to.Path)
	switch {
	case from.Path == "":
		fmt.Fprintf(&b, "diff --git %s %s\nnew file mode 100644\n", quote("a/"+to.Path), toName)
		fromName = "/dev/null"
	case to.Path == "":
		fmt.Fprintf(&b, "diff --git %s %s\ndeleted file mode 100644\n", fromName, quote("b/"+from.Path))
		toName = "/dev/null"
	case from.Path != to.Path:
		fmt.Fprintf(&b, "diff --git %s %s\nrename from %s\nrename to %s\n", fromName, toName, quote(from.Path), quote(to.Path))
	case bytes.Equal(from.Content, to.Content):
		return ""
	default:
		fmt.Fprintf(&b, "diff --git %s %s\n", fromName, toName)
	}
	if _, hunks, differ := bytes.Cut(diff.Diff("", from.Content, "", to.Content), []byte("\n@@")); differ {
		fmt.Fprintf(&b, "--- %s\n+++ %s\n@@%s", delimit(fromName), delimit(toName), hunks)
	}
	return b.String()
}

// delimit ends a name that holds a space with a tab.
func delimit(name string) string {
	if strings.Contains(name, " ") && name[0] != '"' {
		return name + "\t"
	}
	return name
}

func quote(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			b.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) {
		return name
	}
	return `"` + b.String() + `"`
}
