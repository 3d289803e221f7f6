package scripts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/scripts/internal/repo"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

const root = repo.Repo("..")

// TestSchemasArePortable reads the snapshots, which each server's own tests
// hold to its real tools/list.
func TestSchemasArePortable(t *testing.T) {
	if len(root.Servers()) == 0 {
		t.Fatal("no servers")
	}
	for _, server := range root.Servers() {
		files, _ := filepath.Glob(root.Path(server, "testdata", "tools", "*.json"))
		if len(files) == 0 {
			t.Errorf("%s has no snapshots", server)
		}
		for _, file := range files {
			var entry mcptest.Tool
			if err := json.Unmarshal(read(t, file), &entry); err != nil {
				t.Fatal(err)
			}
			for _, flaw := range toolFlaws(entry) {
				t.Errorf("%s: %s", file, flaw)
			}
		}
	}
}

func TestThePortabilityRulesBite(t *testing.T) {
	for _, schema := range []string{
		`{"type":"array"}`, `{"anyOf":[]}`, `{"properties":{"a":{"$ref":"#"}}}`, `{"type":"integer","enum":[1]}`,
		`{"type":"array","items":{"type":["array","null"]}}`, `{"type":"object","required":["a"]}`,
	} {
		if schemaFlaws("", json.RawMessage(schema)) == nil {
			t.Errorf("%s passes", schema)
		}
	}
}

func toolFlaws(e mcptest.Tool) (flaws []string) {
	if !regexp.MustCompile(`^[a-z_]{1,40}$`).MatchString(e.Name) || e.Title == "" || e.Description == "" || len(e.Annotations) != 4 {
		flaws = append(flaws, "a tool needs a short name, a title, a description and all four annotations")
	}
	for name, schema := range map[string]json.RawMessage{"input": e.InputSchema, "output": e.OutputSchema} {
		var top struct{ Type string }
		if json.Unmarshal(schema, &top) != nil || top.Type != "object" {
			flaws = append(flaws, name+" is not an object")
		}
		flaws = append(flaws, schemaFlaws(name, schema)...)
	}
	return flaws
}

func schemaFlaws(path string, raw json.RawMessage) (flaws []string) {
	if raw == nil || string(raw) == "false" {
		return nil
	}
	var s struct {
		Type, Items, AdditionalProperties, OneOf, AnyOf, AllOf json.RawMessage
		Ref                                                    string `json:"$ref"`
		Enum, Required                                         []string
		Properties                                             map[string]json.RawMessage
	}
	switch err := json.Unmarshal(raw, &s); {
	case err != nil:
		return []string{fmt.Sprintf("%s: %v", path, err)}
	case s.OneOf != nil || s.AnyOf != nil || s.AllOf != nil || s.Ref != "":
		return []string{path + " combines or refers to schemas"}
	case strings.Contains(string(s.Type), `"array"`) && s.Items == nil:
		return []string{path + " is an array without items"}
	case slices.ContainsFunc(s.Required, func(name string) bool { return s.Properties[name] == nil }):
		return []string{path + " requires a member that it lacks"}
	}
	for name, member := range s.Properties {
		flaws = append(flaws, schemaFlaws(path+"."+name, member)...)
	}
	return slices.Concat(flaws, schemaFlaws(path+"[]", s.Items), schemaFlaws(path+".*", s.AdditionalProperties))
}

func TestEveryModuleIsInTheMatrix(t *testing.T) {
	matrix := regexp.MustCompile(`module: \[(.*)\]`).FindSubmatch(read(t, root.Path(".github", "workflows", "test.yml")))
	for _, module := range append(root.Modules(), "shared") {
		if matrix == nil || !slices.Contains(strings.Split(string(matrix[1]), ", "), module) {
			t.Errorf("the workflow does not test %s", module)
		}
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
