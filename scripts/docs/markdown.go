package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/config"
)

type toolEntry struct {
	Name, Description string
	Annotations       struct{ ReadOnlyHint, DestructiveHint bool }
	InputSchema       schema
}

type schema struct {
	Type                                  json.RawMessage
	Description                           string
	Enum, Required                        []string
	Default                               json.RawMessage
	Minimum, Maximum, MaxLength, MaxItems json.Number
	Items                                 *schema
	Properties                            properties
}

type property struct {
	name string
	schema
}

// properties keep the order that the code gives them.
type properties []property

func (ps *properties) UnmarshalJSON(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	_, err := dec.Token()
	for err == nil && dec.More() {
		var name json.Token
		if name, err = dec.Token(); err == nil {
			p := property{name: fmt.Sprint(name)}
			err = dec.Decode(&p.schema)
			*ps = append(*ps, p)
		}
	}
	return err
}

func settingsTable(settings []config.Setting) string {
	header := []string{"Flag", "Variable", "Key in the file", "Default", "Meaning"}
	rows := [][]string{header, slices.Repeat([]string{"---"}, len(header))}
	for _, s := range settings {
		value, flag := code(s.Default), ""
		if s.Required {
			value = "required"
		}
		if s.Flag != "" {
			flag = code("--" + s.Flag)
		}
		rows = append(rows, []string{flag, code(s.Env), code(s.Key), value, sentences(text(s.Desc), choices(s.Enum), span(s.Min, s.Max))})
	}
	rows = append(rows, []string{code("--read-only"), "", "", "", "Offer no tool that writes, and refuse every write."})
	hasKeys := slices.ContainsFunc(settings, func(s config.Setting) bool { return s.Key != "" })
	var b strings.Builder
	for _, cells := range rows {
		if !hasKeys {
			cells = slices.Delete(cells, 2, 3)
		}
		b.WriteString(row(cells...))
	}
	return b.String()
}

func toolReference(tools []toolEntry) string {
	var b strings.Builder
	for _, t := range tools {
		effect := "Writes"
		if t.Annotations.ReadOnlyHint {
			effect = "Reads"
		} else if t.Annotations.DestructiveHint {
			effect = "May overwrite or remove"
		}
		fmt.Fprintf(&b, "\n### %s\n\n%s *%s.*\n", t.Name, text(t.Description), effect)
		args := t.InputSchema
		if len(args.Properties) > 0 && args.Properties[0].name == "action" {
			b.WriteString("\n" + actionList(args.Properties[0].Description))
			args.Properties = args.Properties[1:]
		}
		if len(args.Properties) > 0 {
			b.WriteString("\n" + row("Argument", "Type", "Notes") + row("---", "---", "---") + argumentRows("", args))
		}
	}
	return b.String() + "\n"
}

// actionList sets out a description of the form "get(id) note; list(top?)".
func actionList(usage string) string {
	var list strings.Builder
	list.WriteString("`action`, with its own arguments (`?` marks an optional one):\n")
	for part := range strings.SplitSeq(usage, "; ") {
		call, note, isCall := strings.Cut(part, ")")
		if name, _, _ := strings.Cut(call, "("); !isCall || strings.Contains(name, " ") {
			list.WriteString("; " + text(part)) // the note itself has a semicolon
			continue
		}
		list.WriteString("\n- " + code(strings.ReplaceAll(call, ",", ", ")+")") + text(note))
	}
	return list.String() + "\n"
}

func argumentRows(prefix string, object schema) (rows string) {
	for _, p := range object.Properties {
		var required, value, most string
		if slices.Contains(object.Required, p.name) {
			required = "Required"
		}
		if p.Default != nil {
			value = "Default " + code(string(p.Default))
		}
		if p.MaxLength != "" {
			most = fmt.Sprintf("At most %s characters", p.MaxLength)
		} else if p.MaxItems != "" {
			most = fmt.Sprintf("At most %s items", p.MaxItems)
		}
		kind, element, path := p.typeName(), p.schema, prefix+p.name+"."
		if p.Items != nil {
			kind, element, path = kind+" of "+p.Items.typeName(), *p.Items, prefix+p.name+"[]."
		}
		notes := sentences(required, text(p.Description), choices(element.Enum), span(string(p.Minimum), string(p.Maximum)), most, value)
		rows += row(code(prefix+p.name), kind, notes) + argumentRows(path, element)
	}
	return rows
}

func (s schema) typeName() string {
	if s.Type == nil {
		return "any"
	}
	return strings.NewReplacer(`"`, "", "[", "", "]", "", ",", " or ").Replace(string(s.Type))
}

func choices(values []string) string {
	if values == nil {
		return ""
	}
	return "One of " + code(strings.Join(values, "`, `"))
}

func span(low, high string) string {
	switch {
	case low != "" && high != "":
		return low + " to " + high
	case low != "":
		return "At least " + low
	case high != "":
		return "At most " + high
	}
	return ""
}

func sentences(parts ...string) string {
	var out []string
	for _, part := range parts {
		if part != "" {
			out = append(out, strings.TrimSuffix(part, ".")+".")
		}
	}
	return strings.Join(out, " ")
}

func code(s string) string {
	if s == "" {
		return ""
	}
	return "`" + s + "`"
}

func text(s string) string { return strings.NewReplacer("<", `\<`, "*", `\*`).Replace(s) }

func row(cells ...string) string {
	for i := range cells {
		cells[i] = strings.ReplaceAll(cells[i], "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
