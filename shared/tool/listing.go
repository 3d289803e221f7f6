package tool

import (
	"cmp"
	"slices"
	"strings"
)

// argsOf is the schema that a call of one action is checked against.
func (t Tool) argsOf(a Action) *Schema {
	s := inputSchema(a.args)
	for name, values := range t.enums {
		if member := s.property(name); member != nil {
			s, member = s.clone(), member.clone()
			member.Enum = values
			s.set(name, member)
		}
	}
	return s
}

// InputSchema describes the arguments of all the tool's actions in one flat
// object, since several clients cannot load oneOf.
func (t Tool) InputSchema() *Schema {
	all := t.argsOf(t.actions[0]).clone()
	for _, a := range t.actions[1:] {
		all = merge(all, t.argsOf(a))
	}
	if t.actions[0].name != "" {
		all.Properties = slices.Insert(all.Properties, 0, Property{"action", t.actionSchema()})
		all.Required = slices.Insert(all.Required, 0, "action")
	}
	if t.route != nil {
		extra := inputSchema(t.route.args)
		all.Properties = append(all.Properties, extra.Properties...)
		all.Required = append(all.Required, extra.Required...)
	}
	all.Values = &Schema{never: true}
	return all
}

// OutputSchema describes the results of all the tool's actions.
func (t Tool) OutputSchema() *Schema {
	all := cachedSchema(t.actions[0].result, output)
	for _, a := range t.actions[1:] {
		all = merge(all, cachedSchema(a.result, output))
	}
	return all
}

// actionSchema tells the model what each action takes, as in
// "get(branch); list(prefix?)", leaving out what all take alike.
func (t Tool) actionSchema() *Schema {
	takes := make([][]string, len(t.actions))
	count := map[string]int{}
	for i, a := range t.actions {
		args := inputSchema(a.args)
		for _, name := range args.names() {
			if !slices.Contains(args.Required, name) {
				name += "?"
			}
			takes[i] = append(takes[i], name)
			count[name]++
		}
	}
	s := &Schema{Type: Types{"string"}}
	var usage []string
	for i, a := range t.actions {
		own := slices.DeleteFunc(takes[i], func(name string) bool { return count[name] == len(t.actions) })
		s.Enum = append(s.Enum, a.name)
		usage = append(usage, strings.TrimSpace(a.name+"("+strings.Join(own, ",")+") "+a.note))
	}
	s.Description = strings.Join(usage, "; ")
	return s
}

// merge returns a schema that allows whatever a or b allows.
func merge(a, b *Schema) *Schema {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	m := &Schema{Description: cmp.Or(a.Description, b.Description)}
	if len(a.Type) == 0 || len(b.Type) == 0 {
		return m
	}
	m.Type = union(a.Type, b.Type)
	if a.Enum != nil && b.Enum != nil {
		m.Enum = union(a.Enum, b.Enum)
	}
	if a.Default == b.Default {
		m.Default = a.Default
	}
	m.Minimum, m.Maximum = widest(a.Minimum, b.Minimum, -1), widest(a.Maximum, b.Maximum, +1)
	m.MinLength, m.MaxLength = widest(a.MinLength, b.MinLength, -1), widest(a.MaxLength, b.MaxLength, +1)
	m.MinItems, m.MaxItems = widest(a.MinItems, b.MinItems, -1), widest(a.MaxItems, b.MaxItems, +1)
	m.Items = merge(a.Items, b.Items)
	if a.is("object") && !a.closed || b.is("object") && !b.closed {
		return m // a map's members may have any name, so no name has one schema
	}
	m.closed = true
	m.Properties = slices.Clone(a.Properties)
	for _, p := range b.Properties {
		m.set(p.Name, merge(a.property(p.Name), p.Schema))
	}
	for _, name := range a.Required {
		if slices.Contains(b.Required, name) {
			m.Required = append(m.Required, name)
		}
	}
	return m
}

func union(a, b []string) []string {
	all := slices.Clone(a)
	for _, s := range b {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// widest returns the bound that lies further in the given direction.
func widest(a, b *float64, direction int) *float64 {
	switch {
	case a == nil || b == nil:
		return nil
	case cmp.Compare(*a, *b) == direction:
		return a
	}
	return b
}
