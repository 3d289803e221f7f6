package workitems

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/internal/wit"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/richtext"
)

// view is how much of an item to show.
type view struct {
	Fields    []string `json:"fields,omitempty" max:"100" desc:"More fields, by reference name: System.Description"`
	PlainText bool     `json:"plainText,omitempty" desc:"HTML as text"`

	allFields, relations bool
}

type item struct {
	wit.Row
	Parent int    `json:"parent,omitempty"`
	URL    string `json:"url"`
	Rev    int    `json:"rev,omitempty"`
	// Fields are those of the item's process, so their shapes are not known.
	Fields    map[string]any `json:"fields,omitempty"`
	Relations []relation     `json:"relations,omitzero"`
}

type relation struct {
	Rel string `json:"rel"`
	URL string `json:"url"`
}

var (
	referenceName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_-]+(\.[\pL\pN_-]+)+$`) })
	markup        = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<(br|hr|img|p|div|li)\b[^<>]*>|&(\w+|#\d+);`)
	})
)

func checkFieldName(name string) error {
	if referenceName().MatchString(name) {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%q is not a field's reference name.", fault.Clip(name)).
		WithHint("Give one such as System.AssignedTo. The action type of wit_work_item lists them.")
}

func (v view) selection() (wit.Selection, error) {
	for _, name := range v.Fields {
		if err := checkFieldName(name); err != nil {
			return wit.Selection{}, err
		}
	}
	return wit.Selection{Fields: append([]string{wit.Parent}, v.Fields...), Whole: v.allFields || v.relations}, nil
}

func (t tools) show(ctx context.Context, store wit.Store, items []wit.Item, v view) ([]item, error) {
	if err := store.Conceal(ctx, items, v.relations); err != nil {
		return nil, err
	}
	shown := make([]item, len(items))
	for i, it := range items {
		shown[i] = item{Row: it.Row(), Parent: it.ParentID(), URL: it.Link(t.Client), Fields: v.fields(it)}
		if v.allFields {
			shown[i].Rev = it.Rev
		}
		if v.relations {
			shown[i].Relations = []relation{}
			for _, r := range it.Relations {
				shown[i].Relations = append(shown[i].Relations, relation{r.Rel, r.URL})
			}
		}
	}
	return shown, nil
}

// fields gives a field that was asked for even if it is unset.
func (v view) fields(it wit.Item) map[string]any {
	fields := map[string]any{}
	for name, value := range it.Fields {
		if v.allFields {
			fields[name] = fieldValue(value, v.PlainText && isHTML(it, name))
		}
	}
	for _, asked := range v.Fields {
		name, value := it.Field(asked)
		switch {
		case strings.EqualFold(name, "System.Id"):
			fields["System.Id"] = it.ID
		case strings.EqualFold(name, "System.Rev"):
			fields["System.Rev"] = it.Rev
		default:
			fields[name] = fieldValue(value, v.PlainText && isHTML(it, name))
		}
	}
	return fields
}

// isHTML goes by what the service says. Older servers say nothing, and there a
// field is HTML if it holds markup and is not known to be a single line.
func isHTML(it wit.Item, field string) bool {
	if format, known := it.Formats[field]; known {
		return strings.EqualFold(format, "html")
	}
	return isMarkup(field, it.Text(field))
}

func isMarkup(field, value string) bool {
	return !slices.Contains([]string{wit.Title, wit.Tags, wit.AreaPath, wit.IterationPath}, field) && markup().MatchString(value)
}

// fieldValue makes an identity "Name <address>", and keeps a number's digits.
func fieldValue(raw json.RawMessage, htmlAsText bool) (value any) {
	var person azdo.Person
	if bytes.HasPrefix(raw, []byte("{")) && json.Unmarshal(raw, &person) == nil && person.String() != "" {
		return person.String()
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	_ = dec.Decode(&value) // an unset field stays nil
	if text, ok := value.(string); ok && htmlAsText {
		return richtext.PlainText(text)
	}
	return value
}
