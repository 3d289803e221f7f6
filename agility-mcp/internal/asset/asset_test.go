package asset

import (
	"strings"
	"testing"
	"unicode/utf8"

	"example.invalid/agile-mcp.git/shared/fault"
)

func FuzzDecode(f *testing.F) {
	f.Add(`<Assets total="1"><Asset id="Story:1"><Attribute name="A"><Value>x</Value></Attribute><Relation name="Super"><Asset idref="Epic:2:3"/></Relation></Asset></Assets>`)
	f.Add(`<!DOCTYPE a [<!ENTITY e "x">]><Asset id="Story:1">&e;</Asset>`)
	f.Fuzz(func(t *testing.T, body string) {
		rows, err := Decode([]byte(body))
		if err != nil && !fault.Is(err, fault.BadResponse) {
			t.Errorf("the error is not ours: %v", err)
		}
		for _, a := range rows.Assets {
			if a.Place(TypeOf(a.OID)); strings.ContainsAny(a.OID, `/'"?&;|`) {
				t.Errorf("%q could alter a path or a filter", a.OID)
			}
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add(" <a>&amp;\r\n]]> ")
	f.Fuzz(func(t *testing.T, text string) {
		body, err := Change{Attributes: map[string]string{"Name": text}}.Encode()
		if err != nil || !utf8.ValidString(text) { // JSON arguments are always valid
			return
		}
		if rows, err := Decode(body); err != nil || rows.Assets[0].Text("Name") != text {
			t.Errorf("%q came back as %+v, %v", text, rows, err)
		}
	})
}
