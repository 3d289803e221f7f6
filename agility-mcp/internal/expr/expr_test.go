package expr

import (
	"slices"
	"strings"
	"testing"
)

func TestSelection(t *testing.T) {
	got, err := Selection([]string{"Name, Subs:Story[Name='a,]''b','c'].Estimate.@Sum", "Name"})
	if want := []string{"Name", "Subs:Story[Name='a,]''b','c'].Estimate.@Sum"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, wrong := range []string{"", "Name,", "Subs[", "Subs[]", "Subs[a]b]", "Subs[a][b]", "Subs[Name='x]", "@Sum", "a..b", "a:", "a&b=c", "-Name"} {
		if got, err := Selection([]string{wrong}); err == nil {
			t.Errorf("%q gave %q", wrong, got)
		}
	}
}

// Whatever is accepted must mean the same once it is joined into a request.
func FuzzSelection(f *testing.F) {
	f.Add("Name,Subs:Story[Owners='a,b';Children[+Name].@Count>\"0\"].Estimate.@Sum")
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := Selection([]string{text})
		if err != nil {
			return
		}
		if again, err := Selection([]string{strings.Join(fields, ",")}); err != nil || !slices.Equal(again, fields) {
			t.Errorf("%q became %q, %v", fields, again, err)
		}
		for _, field := range fields {
			if path, _ := Parse(field); path.String() != field {
				t.Errorf("%q became %q", field, path)
			}
		}
	})
}
