package datadir

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"example.invalid/agile-mcp.git/shared/tool"
)

// object is a JSON object that keeps its members and their order, so that a
// file changes only where it is meant to.
type object []member

type member struct {
	key   string
	value any // a json.RawMessage until it is set
}

func (o *object) UnmarshalJSON(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	if open, _ := dec.Token(); open != json.Delim('{') {
		return &json.UnmarshalTypeError{Value: "non-object", Type: reflect.TypeFor[object]()}
	}
	for dec.More() {
		key, err := dec.Token()
		var value json.RawMessage
		if err == nil {
			err = dec.Decode(&value)
		}
		if err != nil {
			return err
		}
		o.set(key.(string), value)
	}
	return nil
}

func (o object) MarshalJSON() ([]byte, error) {
	data := []byte("{")
	for _, m := range o {
		key, _ := tool.Marshal(m.key) // a string always encodes
		value, err := tool.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		data = append(data, slices.Concat(key, []byte(":"), value, []byte(","))...)
	}
	return append(bytes.TrimSuffix(data, []byte(",")), '}'), nil
}

func (o *object) set(key string, value any) {
	if i := slices.IndexFunc(*o, func(m member) bool { return m.key == key }); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{key, value})
}

// file returns the object as ag writes a file.
func (o object) file() ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(o)
	return b.Bytes(), err
}
