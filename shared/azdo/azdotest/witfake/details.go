package witfake

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

func (f *Fake) addDetailRoutes() {
	routes := []azdotest.Route{
		{Pattern: "GET wit/workitems/{id}/comments", Query: []string{"$top", "order", "fromRevision", "continuationToken"}, Preview: azdotest.AllVersions, Handle: f.in(f.comments)},
		{Pattern: "POST wit/workitems/{id}/comments", Query: []string{"format"}, Since: "6.0", Preview: azdotest.AllVersions, Handle: f.in(f.addComment)},
		{Pattern: "GET wit/workitems/{id}/updates", Query: []string{"$top", "$skip"}, Handle: f.in(func(c *call, it *Item) reply {
			return azdotest.List(azdotest.Window(it.updates, c.Int("$skip", 0), min(c.Int("$top", 200), 200)), "")
		})},
		{Pattern: "GET wit/attachments/{id}", Query: []string{"download"}, Handle: f.attachment},
		{Pattern: "GET wit/workitemtypes", Handle: func(*call) reply { return names(types) }},
		{Pattern: "GET wit/workitemtypes/{type}/states", Preview: []string{"5.0"}, Handle: ofType(func() reply { return names(states) })},
		{Pattern: "GET wit/workitemtypes/{type}/fields", Query: []string{"$expand"}, Handle: ofType(f.typeFields)},
		{Pattern: "GET wit/queries", Query: []string{"$depth"}, Handle: f.saved},
		{Pattern: "GET wit/queries/{a}", Query: []string{"$depth"}, Handle: f.saved},
		{Pattern: "GET wit/queries/{a}/{b}", Query: []string{"$depth"}, Unlisted: []string{azdotest.WholeOperation}, Handle: f.saved},
		{Pattern: "GET wit/queries/{a}/{b}/{c}", Query: []string{"$depth"}, Unlisted: []string{azdotest.WholeOperation}, Handle: f.saved},
	}
	for _, r := range routes {
		r.NeedsProject = true
		f.s.Add(r)
	}
	f.s.Add(azdotest.Route{Pattern: "GET projects/{project}/teams", Query: []string{"$top", "$skip"}, Handle: func(c *call) reply {
		return names(azdotest.Window(f.Teams[f.s.Project(c.Param("project"))], c.Int("$skip", 0), c.Int("$top", 100)))
	}})
}

func names(list []string) reply {
	var all []object
	for _, name := range list {
		all = append(all, object{"name": name})
	}
	return azdotest.List(all, "")
}

func ofType(answer func() reply) func(*call) reply {
	return func(c *call) reply {
		if spelled(c.Param("type"), types) == "" {
			return noSuchType
		}
		return answer()
	}
}

func (f *Fake) typeFields() reply {
	var all []object
	for _, name := range fields {
		o := object{"referenceName": name, "name": path.Ext(name)[1:], "alwaysRequired": name == "System.Title", "defaultValue": nil, "allowedValues": []any{}}
		switch name {
		case "Microsoft.VSTS.Common.Priority":
			o["defaultValue"], o["allowedValues"] = "2", []string{"1", "2", "3", "4"}
		case "System.AssignedTo":
			o["allowedValues"] = []object{f.s.People[0].JSON()}
		}
		all = append(all, o)
	}
	return azdotest.List(all, "")
}

func (f *Fake) commentJSON(version string, it *Item, i int) object {
	c, by := it.Comments[i], f.s.People[0].JSON()
	if version == "5.0" {
		return object{"revision": c.Rev, "text": c.Text, "revisedBy": by, "revisedDate": when}
	}
	o := object{"id": i + 1, "workItemId": it.ID, "version": 1, "text": c.Text, "createdBy": by, "createdDate": when}
	if version == "7.1" {
		o["format"] = map[bool]string{false: "html", true: "markdown"}[c.Markdown]
	}
	return o
}

func (f *Fake) comments(c *call, it *Item) reply {
	if c.Query.Get("order") != "desc" {
		return c.Reject("the fake has only the newest first")
	}
	all := []object{}
	for i, comment := range slices.Backward(it.Comments) {
		if c.Version != "5.0" || comment.Rev <= c.Int("fromRevision", 1) {
			all = append(all, f.commentJSON(c.Version, it, i))
		}
	}
	from := c.Int("continuationToken", 0)
	shown := azdotest.Window(all, from, c.Int("$top", 200))
	answer := object{"totalCount": len(it.Comments), "count": len(shown), "comments": shown}
	if next := from + len(shown); next < len(all) && c.Version != "5.0" {
		answer["continuationToken"] = strconv.Itoa(next)
	}
	return reply{Body: answer}
}

func (f *Fake) addComment(c *call, it *Item) reply {
	var body struct{ Text string }
	c.Decode(&body)
	f.Set(it.ID, "System.History", body.Text)
	it.Comments = append(it.Comments, Comment{body.Text, c.Query.Get("format") == "markdown", it.Rev})
	return reply{Body: f.commentJSON(c.Version, it, len(it.Comments)-1)}
}

// Upload stores a file, and returns its URL.
func (f *Fake) Upload(content string) string {
	url := azdotest.PublicURL("/_apis/wit/attachments/%s", f.s.GUID())
	f.attachments[url] = content
	return url
}

// Attach adds a file to an item, and returns the attachment's id.
func (f *Fake) Attach(id int, name, content string) string {
	url := f.Upload(content)
	f.Items[id].Relations = append(f.Items[id].Relations, Relation{Rel: "AttachedFile", URL: url, Name: name})
	return path.Base(url)
}

func (f *Fake) attachment(c *call) reply {
	content, ok := f.attachments[azdotest.PublicURL("/_apis/wit/attachments/%s", c.Param("id"))]
	if !ok {
		return azdotest.Error(http.StatusNotFound, "WorkItemAttachmentNotFoundException", "No such attachment.")
	}
	return reply{Header: http.Header{"Content-Type": {"application/octet-stream"}, "Content-Disposition": {"attachment"}}, Body: strings.NewReader(content)}
}

// QueryID is the id of a saved query.
func QueryID(p *azdotest.Project, path string) string {
	return fmt.Sprintf("%.4x-0000-4000-8000-000000000000", sha1.Sum([]byte(p.ID+path)))
}

var noSuchQuery = azdotest.Error(http.StatusNotFound, "QueryItemNotFoundException", "TF401243: No such query.")

// queryJSON gives a query, or a folder with children to a depth, or nil.
func (f *Fake) queryJSON(p *azdotest.Project, name string, depth int) object {
	o := object{"id": QueryID(p, name), "name": path.Base(name), "path": name}
	if f.Queries[p][name] != "" {
		return o
	}
	below := map[string]bool{}
	for query := range f.Queries[p] {
		if rest, ok := strings.CutPrefix("/"+query, path.Clean("/"+name)+strings.Repeat("/", min(len(name), 1))); ok {
			child, _, _ := strings.Cut(rest, "/")
			below[path.Join(name, child)] = true
		}
	}
	if len(below) == 0 && name != "" {
		return nil
	}
	o["isFolder"], o["hasChildren"] = true, true
	if depth > 0 {
		children := []object{}
		for _, child := range slices.Sorted(maps.Keys(below)) {
			children = append(children, f.queryJSON(p, child, depth-1))
		}
		o["children"] = children
	}
	return o
}

func (f *Fake) saved(c *call) reply {
	name, depth := path.Join(c.Param("a"), c.Param("b"), c.Param("c")), c.Int("$depth", 0)
	switch o := f.queryJSON(c.Project, name, depth); {
	case depth > 2:
		return c.Reject("$depth is at most 2")
	case name == "":
		return azdotest.List(f.queryJSON(c.Project, "", depth+1)["children"].([]object), "")
	case o == nil:
		return noSuchQuery
	default:
		return reply{Body: o}
	}
}

// A query's id is found under any project.
func (f *Fake) runSaved(c *call) reply {
	for p, queries := range f.Queries {
		for name, wiql := range queries {
			if QueryID(p, name) == c.Param("query") {
				return f.run(c, wiql)
			}
		}
	}
	return noSuchQuery
}
