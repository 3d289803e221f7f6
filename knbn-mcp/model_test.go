package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/boardfile"
	"example.invalid/agile-mcp.git/knbn-mcp/internal/tools"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

// awkward are texts that YAML would take for something else.
var awkward = []string{
	"no", "123", "2025-01-01", "a: b # c", "null", "~", "0o17", "1_000", "1e3", "1:30", "<<", "- x", "it's", `"q"`, "a\tb", "[x], {y}", "*a", "&a", "!t", "%d", "@", "`",
	"two\nlines", "ends\n", "ends twice\n\n", " leading\nspace", "trailing \nspace", "cr\r\nlf", "a\n# b\n---\n  3:\n", "x\u2028y", "x\u00a0y", "x\x1by", "計画 🎉", "<<<<<<< HEAD",
}

// model is a board in plain values. Its file must decode to it.
type model struct {
	Columns, Labels, Sprints []named
	Tasks                    map[string]*modelTask
	Extra                    string
	nextID                   int
}

type named struct{ Name string }

type modelTask struct {
	Title, Description, Column, Sprint, Own string
	Labels                                  []string
	Priority                                *float64
	DependsOn                               []int `yaml:"dependsOn"`
	Notes                                   []struct{ Text string }
}

var styles = map[string]string{
	"block": "# top\nextra: kept # aside\ncolumns:\n  # first\n  - name: a\n\n  - name: b # last\ntasks:\n  # one\n  1:\n    title: x\n    own: kept\n    column: a\n\n" +
		"  2:\n    title: y\n    description: |+\n      kept\n\n# end\nmetadata:\n  version: '0.2'\n",
	"wide CRLF": "extra: \"kept\"\r\nmetadata:\r\n    version: \"0.2\"\r\ncolumns:\r\n- name: a\r\n- name: b\r\ntasks:\r\n    \"2\":\r\n        title: y\r\n    \"1\":\r\n        title: x\r\n        own: kept",
	"JSON":      `{"extra": "kept", "columns": [{"name": "a"}, {"name": "b"}], "tasks": {"1": {"title": "x", "own": "kept"}, "2": {"title": "y"}}, "metadata": {"version": "0.2"}}`,
	"anchors":   "extra: &k kept\ncolumns:\n  - name: &a a\n  - {name: b}\ntasks:\n  1: &one\n    title: x\n    own: *k\n    column: *a\n    labels: &l [p, q]\n  2:\n    <<: *one\n    title: y\nmetadata: {version: '0.2'}\n",
}

func TestRandomEditsAgreeWithAModel(t *testing.T) {
	for style, text := range styles {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint(style, seed), func(t *testing.T) {
				f := newFolder(t).put(".knbn", text)
				c := mcptest.Serve(t, tools.Server(boardfile.New(f.dir, false)))
				m, random := model{nextID: 3}, rand.New(rand.NewPCG(seed, uint64(len(text))))
				mcptest.Must(t, yaml.Unmarshal([]byte(text), &m))
				for range 60 {
					tool, args := m.step(random)
					before := f.text(".knbn")
					r := c.Call(tool, args)
					var stored model
					mcptest.Must(t, yaml.Unmarshal([]byte(f.text(".knbn")), &stored))
					if diff := cmp.Diff(m, stored, cmpopts.IgnoreUnexported(model{}), cmpopts.EquateEmpty()); diff != "" || r.Err != nil {
						t.Fatalf("%s %q: %s\n%s\nbefore:\n%s\nafter:\n%s", tool, args, r.Text, diff, before, f.text(".knbn"))
					}
				}
				for _, comment := range []string{"# top", "# aside", "# first", "# one", "# end"} {
					if strings.Contains(text, comment) && !strings.Contains(f.text(".knbn"), comment) {
						t.Errorf("lost %s:\n%s", comment, f.text(".knbn"))
					}
				}
			})
		}
	}
}

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// step changes the model, and returns the call that should do the same.
func (m *model) step(r *rand.Rand) (tool string, args map[string]any) {
	text, fresh := pick(r, awkward), fmt.Sprint(strings.TrimSpace(pick(r, awkward)), r.Uint32())
	if len(m.Tasks) == 0 || r.IntN(5) == 0 {
		m.Tasks[fmt.Sprint(m.nextID)] = &modelTask{Title: text}
		m.nextID++
		return "create_task", map[string]any{"title": text}
	}
	id := pick(r, slices.Sorted(maps.Keys(m.Tasks)))
	task, update := m.Tasks[id], func(key string, value any) (string, map[string]any) {
		return "update_task", map[string]any{"id": id, key: value}
	}
	switch r.IntN(12) {
	case 0:
		task.Title = text
		return update("title", text)
	case 1:
		task.Description = text
		return update("description", text)
	case 2:
		task.Priority = pick(r, []*float64{nil, new(0.0), new(-1.5), new(1e21)})
		return update("priority", task.Priority)
	case 3:
		task.Labels = []string{fresh}
		for _, l := range m.Labels[:r.IntN(len(m.Labels)+1)] {
			task.Labels = append(task.Labels, l.Name)
		}
		return update("labels", task.Labels)
	case 4:
		task.Column = pick(r, append(slices.Clone(m.Columns), named{})).Name
		return update("column", task.Column)
	case 5:
		task.Sprint = pick(r, append(slices.Clone(m.Sprints), named{})).Name
		return update("sprint", task.Sprint)
	case 6:
		task.Notes = append(task.Notes, struct{ Text string }{text})
		return "add_note", map[string]any{"id": id, "text": text}
	case 7:
		task.DependsOn = nil
		for other := 1; fmt.Sprint(other) != id; other++ {
			if m.Tasks[fmt.Sprint(other)] != nil && r.IntN(2) == 0 {
				task.DependsOn = append(task.DependsOn, other)
			}
		}
		return update("dependsOn", task.DependsOn)
	case 8:
		delete(m.Tasks, id)
		for _, t := range m.Tasks {
			t.DependsOn = slices.DeleteFunc(t.DependsOn, func(other int) bool { return fmt.Sprint(other) == id })
		}
		return "delete_task", map[string]any{"id": id}
	}
	return m.stepList(r, fresh)
}

// stepList adds, renames or removes a column, label or sprint.
func (m *model) stepList(r *rand.Rand, name string) (tool string, args map[string]any) {
	kind := pick(r, []string{"column", "label", "sprint"})
	list := map[string]*[]named{"column": &m.Columns, "label": &m.Labels, "sprint": &m.Sprints}[kind]
	if len(*list) == 0 || r.IntN(3) == 0 {
		*list = append(*list, named{name})
		return strings.Replace("add_"+kind, "add_column", "create_column", 1), map[string]any{"name": name}
	}
	i := r.IntN(len(*list))
	old := (*list)[i].Name
	(*list)[i].Name = name
	tool, args = "update_"+kind, map[string]any{"currentName": old, "newName": name}
	if r.IntN(2) == 0 {
		tool, args, name = "remove_"+kind, map[string]any{"name": old}, ""
		if *list = slices.Delete(*list, i, i+1); kind == "column" && len(*list) > 0 {
			name = m.Columns[0].Name
		}
	}
	for _, t := range m.Tasks {
		fields := []*string{&t.Column, &t.Sprint}
		for i := range t.Labels {
			fields = append(fields, &t.Labels[i])
		}
		for _, field := range fields {
			if *field == old {
				*field = name
			}
		}
		t.Labels = slices.DeleteFunc(t.Labels, func(l string) bool { return l == "" })
	}
	return tool, args
}
