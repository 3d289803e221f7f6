// Package searchfake is the search area of the fake. Like the real one, it is
// an index apart from the data.
package searchfake

import (
	"crypto/sha1"
	"fmt"
	"html"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/wikifake"
)

// Fake is the index.
type Fake struct {
	Files []File
	Items []Item
	// InfoCode is sent with every answer.
	InfoCode int
	// NoCodeSearch takes the extension away.
	NoCodeSearch bool
	// IgnoreFilters stands for search text that overrides them, as "repo:x" may.
	IgnoreFilters bool

	wikis *wikifake.Fake
}

// File is an indexed file on the branch main.
type File struct {
	Repository *azdotest.Repository
	Path, Text string
}

// BlobID is the file's object id in Git.
func (f File) BlobID() string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(f.Text), f.Text)))
}

// Item is an indexed work item.
type Item struct {
	Project                         *azdotest.Project
	ID                              int
	Type, State, Title, Description string
}

// New adds the area to a fake.
func New(s *azdotest.Server, wikis *wikifake.Fake) *Fake {
	f := &Fake{wikis: wikis}
	add := func(resource string, find func(search) []azdotest.Object, filters ...string) {
		s.Add(azdotest.Route{
			Pattern: "POST search/" + resource, IsRead: true, Preview: []string{"5.0", "6.0"},
			Handle: func(c *azdotest.Call) azdotest.Reply { return f.answer(c, find, filters) },
		})
	}
	add("codesearchresults", f.code, "Project", "Repository", "Path", "Branch")
	add("workitemsearchresults", f.workItems, "System.TeamProject", "System.WorkItemType", "System.State")
	add("wikisearchresults", f.pages, "Project")
	return f
}

type search struct {
	Text           string              `json:"searchText"`
	Skip           int                 `json:"$skip"`
	Top            int                 `json:"$top"`
	Filters        map[string][]string `json:"filters"`
	IncludeSnippet bool                `json:"includeSnippet"`
	project        *azdotest.Project
}

func (f *Fake) answer(c *azdotest.Call, find func(search) []azdotest.Object, filters []string) azdotest.Reply {
	s := search{project: c.Project}
	c.Decode(&s)
	for name := range s.Filters {
		if !slices.Contains(filters, name) {
			return c.Reject("unknown filter %s", name)
		}
	}
	switch {
	case f.NoCodeSearch && strings.HasSuffix(c.Pattern, "codesearchresults"):
		return azdotest.Reply{Status: http.StatusNotFound, Body: strings.NewReader("The controller was not found. " + azdotest.RawText)}
	case s.Top < 1 || s.Top > 1000 || s.Skip > 1000, s.IncludeSnippet && c.Version < "7.0":
		return c.Reject("the body is out of range for this version")
	case s.Filters["Repository"] != nil && len(s.Filters["Project"]) != 1,
		(s.Filters["Path"] != nil || s.Filters["Branch"] != nil) && len(s.Filters["Repository"]) != 1:
		return c.Reject("a filter lacks the one above it")
	case f.IgnoreFilters:
		s.Filters, s.project = nil, nil
	}
	all := append([]azdotest.Object{}, find(s)...)
	return azdotest.Reply{Body: azdotest.Object{
		"count": len(all), "results": all[min(s.Skip, len(all)):min(s.Skip+s.Top, len(all))], "infoCode": f.InfoCode, "facets": azdotest.Object{},
	}}
}

func (s search) allows(filter, value string) bool {
	return s.Filters[filter] == nil || slices.Contains(s.Filters[filter], value)
}

func (s search) in(filter string, p *azdotest.Project) bool {
	return (s.project == nil || s.project == p) && s.allows(filter, p.Name)
}

func (s search) hits(fieldsAndTexts ...string) (hits []azdotest.Object) {
	for pair := range slices.Chunk(fieldsAndTexts, 2) {
		if before, after, ok := strings.Cut(pair[1], s.Text); ok {
			piece := html.EscapeString(before) + "<highlighthit>" + html.EscapeString(s.Text) + "</highlighthit>" + html.EscapeString(after)
			hits = append(hits, azdotest.Object{"fieldReferenceName": pair[0], "highlights": []string{piece}})
		}
	}
	return hits
}

func (f *Fake) code(s search) (results []azdotest.Object) {
	for _, file := range f.Files {
		r := file.Repository
		inFolder := s.Filters["Path"] == nil || strings.HasPrefix(file.Path, s.Filters["Path"][0])
		hits := s.offsets(file.Text)
		if hits == nil || !inFolder || !s.in("Project", r.Project) || !s.allows("Repository", r.Name) || !s.allows("Branch", "main") {
			continue
		}
		results = append(results, azdotest.Object{
			"fileName": path.Base(file.Path), "path": file.Path, "contentId": file.BlobID(), "matches": azdotest.Object{"content": hits},
			"project":    azdotest.Object{"name": r.Project.Name, "id": "00000000-0000-0000-0000-000000000000"},
			"repository": azdotest.Object{"name": r.Name, "id": r.ID, "type": "git"},
			"versions":   []azdotest.Object{{"branchName": "main"}},
		})
	}
	return results
}

func (s search) offsets(text string) (hits []azdotest.Object) {
	units := func(s string) int { return len(utf16.Encode([]rune(s))) }
	offset := 0
	for i, line := range strings.SplitAfter(text, "\n") {
		if before, _, ok := strings.Cut(line, s.Text); ok {
			hit := azdotest.Object{"charOffset": offset + units(before), "length": units(s.Text), "line": 0, "codeSnippet": nil}
			if s.IncludeSnippet {
				hit["line"], hit["column"], hit["codeSnippet"] = i+1, units(before)+1, line
			}
			hits = append(hits, hit)
		}
		offset += units(line)
	}
	return hits
}

func (f *Fake) workItems(s search) (results []azdotest.Object) {
	for _, i := range f.Items {
		hits := s.hits("system.title", i.Title, "system.description", i.Description)
		if hits != nil && s.in("System.TeamProject", i.Project) && s.allows("System.WorkItemType", i.Type) && s.allows("System.State", i.State) {
			results = append(results, azdotest.Object{
				"project": azdotest.Object{"name": i.Project.Name, "id": i.Project.ID}, "hits": hits, "url": azdotest.PublicURL("/_apis/wit/workItems/%d", i.ID),
				"fields": azdotest.Object{"system.id": strconv.Itoa(i.ID), "system.workitemtype": i.Type, "system.title": i.Title, "system.state": i.State},
			})
		}
	}
	return results
}

func (f *Fake) pages(s search) (results []azdotest.Object) {
	for _, w := range f.wikis.Wikis {
		for _, p := range w.Pages {
			if hits := s.hits("content", p.Content); hits != nil && s.in("Project", w.Project) {
				results = append(results, azdotest.Object{
					"fileName": path.Base(w.File(p)), "path": w.File(p), "hits": hits,
					"project": azdotest.Object{"name": w.Project.Name, "id": w.Project.ID, "visibility": nil},
					"wiki":    azdotest.Object{"id": w.ID, "name": w.Name, "mappedPath": w.Folder(), "version": w.Branch()},
				})
			}
		}
	}
	return results
}
