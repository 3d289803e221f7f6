// Package swagger checks Azure DevOps traffic against Microsoft's Swagger files:
// the specification folder of github.com/MicrosoftDocs/vsts-rest-api-specs.
// Each file is read once, when a request first needs it.
package swagger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const newest = "7.1"

// Exchange is one request, and its answer if that was a success in JSON.
type Exchange struct {
	Method string
	// Route is the segments that follow _apis.
	Route        []string
	HasProject   bool
	Query        url.Values
	Body, Answer []byte
	// Unlisted names parameters and members that the files are known to omit.
	Unlisted []string
}

// Check returns what is wrong with an exchange, going by the files below dir.
//
// A request must fit the file of its own version, or the newest where an area
// has no other. An answer may fit either, since a new server sends its new
// members whichever version is asked for.
func Check(dir string, x Exchange) []string {
	version, _, _ := strings.Cut(x.Query.Get("api-version"), "-")
	latest, err := load(dir, x.Route[0], newest)
	if err != nil {
		return []string{err.Error()}
	}
	own, err := load(dir, x.Route[0], version)
	if err != nil {
		own = latest
	}
	problems := own.best(x, func(op operation) []string { return own.checkRequest(op, x, own.version == version) })
	if len(problems) > 0 || x.Answer == nil {
		return problems
	}
	for _, f := range []*file{latest, own} {
		if problems = f.best(x, func(op operation) []string { return f.checkAnswer(op, x) }); len(problems) == 0 {
			break
		}
	}
	return problems
}

type file struct {
	Paths       map[string]map[string]operation
	MorePaths   map[string]map[string]operation `json:"x-ms-paths"`
	Definitions map[string]*schema

	version    string
	operations []operation
}

type operation struct {
	Version    string `json:"x-ms-docs-override-version"`
	Parameters []parameter
	Responses  map[string]struct{ Schema *schema }

	method string
	route  []string
}

type parameter struct {
	In, Name, Type string
	Enum           []string
	Required       bool
	// The files mark every path parameter as required, and tell the truth here.
	ReallyRequired *bool `json:"x-ms-required"`
	Schema         *schema
}

// folders holds the areas whose folder has another name.
var folders = map[string]string{
	"projects": "core", "teams": "core", "identities": "ims", "testplan": "testPlan", "testresults": "testResults",
}

var files sync.Map // glob pattern to func() (*file, error)

func load(dir, area, version string) (*file, error) {
	area = strings.ToLower(area)
	if folder, ok := folders[area]; ok {
		area = folder
	}
	folder := version
	if version != newest {
		folder = "azure-devops-server-" + version
	}
	pattern := filepath.Join(dir, area, folder, "*.json")
	once, _ := files.LoadOrStore(pattern, sync.OnceValues(func() (*file, error) { return read(pattern, version) }))
	return once.(func() (*file, error))()
}

func read(pattern, version string) (*file, error) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		return nil, fmt.Errorf("want one file at %s", pattern)
	}
	f := &file{version: version}
	if err := ReadJSON(paths[0], f); err != nil {
		return nil, err
	}
	for _, paths := range []map[string]map[string]operation{f.Paths, f.MorePaths} {
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			_, route, _ := strings.Cut(path, "/_apis/")
			route, _, _ = strings.Cut(route, "?")
			for method, op := range paths[path] {
				op.method, op.route = strings.ToUpper(method), strings.Split(route, "/")
				f.operations = append(f.operations, op)
				last := len(op.route) - 1
				if slices.ContainsFunc(op.Parameters, func(p parameter) bool {
					return op.route[last] == "{"+p.Name+"}" && p.ReallyRequired != nil && !*p.ReallyRequired
				}) {
					op.route = op.route[:last]
					f.operations = append(f.operations, op)
				}
			}
		}
	}
	return f, nil
}

// ReadJSON reads one of the files, some of which start with a byte order mark.
func ReadJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// best judges each operation of the exchange's route, which may have several
// that differ in their parameters, and returns the fewest problems.
func (f *file) best(x Exchange, judge func(operation) []string) []string {
	fewest, found := []string{"the " + f.version + " file has no such operation"}, false
	for _, op := range f.operations {
		if op.method != x.Method || !slices.EqualFunc(op.route, x.Route, fits) {
			continue
		}
		if problems := judge(op); !found || len(problems) < len(fewest) {
			fewest, found = problems, true
		}
	}
	return fewest
}

func fits(template, segment string) bool {
	if literal, _, isVariable := strings.Cut(template, "{"); isVariable {
		return strings.HasPrefix(segment, literal)
	}
	return strings.EqualFold(template, segment)
}
