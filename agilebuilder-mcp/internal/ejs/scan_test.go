package ejs

import (
	"strings"
	"testing"
)

func FuzzScan(f *testing.F) {
	f.Add("a <%= b -%>\r\n<%_ c _%> <%% d %%> <%# e %> %>", "%")
	f.Add("<?- a ?>\xff", "?")
	f.Fuzz(func(t *testing.T, source, delimiter string) {
		if delimiter == "" { // a configuration never gives that
			return
		}
		lines := 1 + strings.Count(source, "\n")
		pieces, failure := scan(source, delimiter)
		if failure != nil && (failure.Line < 1 || failure.Line > lines) {
			t.Errorf("the error is on line %d of %d", failure.Line, lines)
		}
		var all strings.Builder
		last := 1
		for _, p := range pieces {
			if all.WriteString(p.body); p.line < last || p.line > lines {
				t.Errorf("line %d follows %d, of %d", p.line, last, lines)
			}
			last = p.line
		}
		if all.Len() > len(source) || !HasTags(source, delimiter) && all.String() != source {
			t.Errorf("%q became %q", source, &all)
		}
	})
}
