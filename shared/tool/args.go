package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.invalid/agile-mcp.git/shared/fault"
)

// object is decoded JSON whose shape has not been bound to a Go type yet.
type object = map[string]any

// Nullable is an argument that null clears. Tag it omitzero.
type Nullable[T any] struct {
	Given bool // the argument was present
	Value *T   // nil if it was absent or null
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	n.Given = true
	return json.Unmarshal(data, &n.Value)
}

func (*Nullable[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgument, format, args...).WithHint("Correct the argument and call again.")
}

func decode(data []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return dec.Decode(into)
}

func bind[A any](checked object) (args A, err error) {
	data, err := json.Marshal(checked)
	if err == nil {
		err = decode(data, &args)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return args, invalid("Argument %q cannot hold %s.", e.Field, fault.Clip(e.Value))
	}
	return args, err
}

// check returns v in the form that s asks for, or says what is wrong with it.
func (s *Schema) check(path string, v any) (any, error) {
	if len(s.Type) == 0 {
		return v, nil
	}
	fitted, ok := s.coerce(v)
	if !ok {
		if s.lenient && v != nil {
			return v, nil
		}
		shown, _ := Marshal(v)
		return nil, invalid("Argument %q must be %s, not %s.", path, strings.Join(s.Type, " or "), fault.Clip(string(shown)))
	}
	switch v := fitted.(type) {
	case string:
		return v, s.checkString(path, v)
	case json.Number:
		n, _ := v.Float64() // out of range gives an infinity, which bounds refuse
		return v, within(path, n, s.Minimum, s.Maximum, "")
	case []any:
		return s.checkArray(path, v)
	case object:
		return s.checkObject(path+".", v, nil)
	}
	return fitted, nil
}

// coerce accepts the spellings that models use, where s leaves no doubt.
func (s *Schema) coerce(v any) (any, bool) {
	switch v := v.(type) {
	case nil:
		return nil, s.is("null")
	case bool:
		return v, s.is("boolean")
	case []any:
		return v, s.is("array")
	case object:
		return v, s.is("object")
	case json.Number:
		const exact = 1 << 53
		n, err := v.Float64()
		switch {
		case s.is("number"):
			return v, err == nil
		case s.is("integer"):
			return json.Number(strconv.FormatInt(int64(n), 10)), n == math.Trunc(n) && math.Abs(n) < exact
		}
		return v.String(), s.is("string")
	case string:
		if s.is("string") {
			return v, true
		}
		var inner any
		if !json.Valid([]byte(v)) || decode([]byte(v), &inner) != nil {
			return nil, false
		}
		return s.coerce(inner)
	}
	return nil, false
}

func (s *Schema) checkString(path, v string) error {
	if s.Enum != nil && !slices.Contains(s.Enum, v) {
		return invalid("Argument %q cannot be %q.", path, fault.Clip(v)).WithHint("%s", fault.Suggest(v, s.Enum))
	}
	if s.nonBlank && strings.TrimSpace(v) == "" {
		return invalid("Argument %q must not be empty.", path)
	}
	units := 0
	for _, r := range v {
		units += utf16.RuneLen(r)
	}
	return within(path, float64(units), s.MinLength, s.MaxLength, " characters (UTF-16 units)")
}

func within(path string, n float64, low, high *float64, unit string) error {
	show := func(n float64) string { return strconv.FormatFloat(n, 'g', 15, 64) }
	if low != nil && n < *low {
		return invalid("Argument %q must be at least %s%s, not %s.", path, show(*low), unit, show(n))
	}
	if high != nil && n > *high {
		return invalid("Argument %q must be at most %s%s, not %s.", path, show(*high), unit, show(n))
	}
	return nil
}

func (s *Schema) checkArray(path string, list []any) ([]any, error) {
	if err := within(path, float64(len(list)), s.MinItems, s.MaxItems, " items"); err != nil {
		return nil, err
	}
	for i, item := range list {
		var err error
		if list[i], err = s.Items.check(fmt.Sprintf("%s[%d]", path, i), item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (s *Schema) checkObject(prefix string, given object, alsoKnown []string) (object, error) {
	checked := make(object, len(given))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, member := given[name], s.property(name)
		switch {
		case member == nil && s.closed:
			return nil, invalid("Unknown argument %q.", fault.Clip(prefix+name)).
				WithHint("%s", fault.Suggest(name, append(s.names(), alsoKnown...)))
		case member == nil && s.Values == nil:
			checked[name] = value
			continue
		case member == nil:
			member = s.Values
		case value == nil && !member.is("null"):
			continue
		}
		var err error
		if checked[name], err = member.check(fault.Clip(prefix+name), value); err != nil {
			e := fault.From(err)
			return nil, e.WithReason(cmp.Or(e.Reason, member.reason))
		}
	}
	var missing []string
	var reason string
	for _, p := range s.Properties {
		switch _, present := checked[p.Name]; {
		case present:
		case p.Schema.Default != nil:
			checked[p.Name] = p.Schema.Default
		case slices.Contains(s.Required, p.Name):
			missing, reason = append(missing, strconv.Quote(prefix+p.Name)), cmp.Or(reason, p.Schema.reason)
		}
	}
	if missing != nil {
		return nil, invalid("Missing argument %s.", strings.Join(missing, ", ")).
			WithHint("Required: %s.", fault.Choices(s.Required)).WithReason(reason)
	}
	return checked, nil
}

// ParseWords turns a command line's key=value words into a call's arguments.
// A list is given as JSON or by repeating its key; "null" clears.
func (t Tool) ParseWords(words []string) (json.RawMessage, error) {
	schema, args := t.InputSchema(), object{}
	for _, word := range words {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return nil, invalid("%q is not of the form key=value.", fault.Clip(word))
		}
		member := schema.property(name)
		earlier, repeated := args[name]
		list, isList := earlier.([]any)
		switch {
		case member != nil && member.is("null") && text == "null" && !repeated:
			args[name] = nil
		case member != nil && member.is("array") && (isList || !repeated && !strings.HasPrefix(text, "[")):
			args[name] = append(list, text)
		case repeated:
			return nil, invalid("Argument %q is given twice.", name)
		default:
			args[name] = text
		}
	}
	return json.Marshal(args)
}
