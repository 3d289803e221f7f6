package tool

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Schema is the part of JSON Schema that every client loads. The zero value
// allows anything.
type Schema struct {
	Type        Types      `json:"type,omitempty"`
	Description string     `json:"description,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Default     any        `json:"default,omitempty"`
	Minimum     *float64   `json:"minimum,omitempty"`
	Maximum     *float64   `json:"maximum,omitempty"`
	MinLength   *float64   `json:"minLength,omitempty"`
	MaxLength   *float64   `json:"maxLength,omitempty"`
	MinItems    *float64   `json:"minItems,omitempty"`
	MaxItems    *float64   `json:"maxItems,omitempty"`
	Items       *Schema    `json:"items,omitempty"`
	Properties  Properties `json:"properties,omitzero"`
	Required    []string   `json:"required,omitempty"`
	// Values is the schema of a map's values.
	Values *Schema `json:"additionalProperties,omitempty"`

	reason   string // of an error about this argument
	closed   bool   // a struct: other members are refused
	nonBlank bool
	lenient  bool // the Go type judges a value that does not fit
	never    bool // written as the schema "false"
}

// Shaper is a type whose JSON is not what its Go shape suggests. As an
// argument it also gets the values that do not fit its schema, so an integer
// id can accept a pasted URL in its UnmarshalJSON.
type Shaper interface{ Schema() *Schema }

// SchemaFor returns the output schema of T, for a [Shaper] to build on.
func SchemaFor[T any]() *Schema { return describeType[T](output).clone() }

// Types is one JSON type, or several.
type Types []string

// Properties are an object's members, in order.
type Properties []Property

// Property is one member of an object.
type Property struct {
	Name   string
	Schema *Schema
}

// MarshalJSON implements [json.Marshaler].
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s.never {
		return []byte("false"), nil
	}
	type plain Schema
	return Marshal((*plain)(s))
}

// MarshalJSON writes a lone type as a string.
func (t Types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// MarshalJSON writes an object that keeps the members' order.
func (ps Properties) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(ps))
	for i, p := range ps {
		name, err := Marshal(p.Name)
		if err != nil {
			return nil, err
		}
		schema, err := p.Schema.MarshalJSON()
		if err != nil {
			return nil, err
		}
		members[i] = slices.Concat(name, []byte(":"), schema)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

func (s *Schema) is(jsonType string) bool { return slices.Contains(s.Type, jsonType) }

func (s *Schema) property(name string) *Schema {
	for _, p := range s.Properties {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

func (s *Schema) names() []string {
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = p.Name
	}
	return names
}

// clone copies one level, so that a cached schema is never changed.
func (s *Schema) clone() *Schema {
	c := *s
	c.Type, c.Properties, c.Required = slices.Clone(s.Type), slices.Clone(s.Properties), slices.Clone(s.Required)
	return &c
}

// set adds or replaces a member.
func (s *Schema) set(name string, member *Schema) {
	if i := slices.IndexFunc(s.Properties, func(p Property) bool { return p.Name == name }); i >= 0 {
		s.Properties[i].Schema = member
		return
	}
	s.Properties = append(s.Properties, Property{name, member})
}
