// Package witfake is the work item area of the fake. Every project has the
// same small process.
package witfake

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

type (
	call   = azdotest.Call
	reply  = azdotest.Reply
	object = azdotest.Object
)

const (
	when       = "2026-03-02T09:00:00.12Z"
	parentLink = "System.LinkTypes.Hierarchy-Reverse"
	childLink  = "System.LinkTypes.Hierarchy-Forward"
)

// Fake is the state of the area.
type Fake struct {
	Items map[int]*Item
	// Queries maps the paths of a project's saved queries to their WIQL.
	Queries map[*azdotest.Project]map[string]string
	// Teams maps a project to its teams, the default one first.
	Teams map[*azdotest.Project][]string

	s           *azdotest.Server
	attachments map[string]string
}

// Item is a work item. An identity field holds a *[azdotest.Person].
type Item struct {
	ID, Rev   int
	Fields    object
	Relations []Relation
	// Markdown lists the long texts that are not stored as HTML.
	Markdown []string
	Comments []Comment

	updates []object
}

// Relation is a link to the item with the id Target, or else to a URL.
type Relation struct {
	Rel, URL, Name string
	Target         int
}

// Comment is an entry of an item's discussion.
type Comment struct {
	Text     string
	Markdown bool
	Rev      int
}

// New adds the area to a fake.
func New(s *azdotest.Server) *Fake {
	f := &Fake{
		Items: map[int]*Item{}, Queries: map[*azdotest.Project]map[string]string{}, Teams: map[*azdotest.Project][]string{},
		s: s, attachments: map[string]string{},
	}
	const patch = "application/json-patch+json"
	s.Add([]azdotest.Route{
		{Pattern: "GET wit/workitems/{id}", Query: []string{"fields", "$expand"}, Handle: f.in(f.get)},
		{Pattern: "POST wit/workitemsbatch", IsRead: true, Handle: f.batch},
		{Pattern: "POST wit/workitems/${type}", MediaType: patch, NeedsProject: true, Handle: f.create},
		{Pattern: "PATCH wit/workitems/{id}", MediaType: patch, Handle: f.in(f.patch)},
		{Pattern: "POST wit/wiql", IsRead: true, Query: []string{"$top", "timePrecision"}, Handle: f.wiql},
		{Pattern: "GET wit/wiql/{query}", Query: []string{"$top"}, Handle: f.runSaved},
	}...)
	f.addDetailRoutes()
	return f
}

// Add adds an item of a type, in its first state. Pairs of a field's name and
// its value follow the title.
func (f *Fake) Add(id int, p *azdotest.Project, itemType, title string, pairs ...any) *Item {
	it := f.blank(id, p, itemType)
	it.Fields["System.Title"] = title
	for pair := range slices.Chunk(pairs, 2) {
		it.Fields[pair[0].(string)] = pair[1]
	}
	f.record(it, object{})
	f.Items[id] = it
	return it
}

func (f *Fake) blank(id int, p *azdotest.Project, itemType string) *Item {
	me := f.s.People[0]
	return &Item{ID: id, Fields: object{
		"System.TeamProject": p.Name, "System.AreaPath": p.Name, "System.IterationPath": p.Name, "System.WorkItemType": itemType,
		"System.State": states[0], "System.Reason": "New", "System.CreatedBy": me, "System.CreatedDate": when,
		"System.ChangedBy": me, "System.ChangedDate": when, "System.CommentCount": 0, "Microsoft.VSTS.Common.Priority": 2,
	}}
}

// record makes a revision of what differs from before.
func (f *Fake) record(it *Item, before object) {
	it.Rev++
	changes := object{"System.Rev": object{"newValue": it.Rev}, "System.ChangedDate": object{"newValue": when}}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(it.Fields))) {
		if before[name] != it.Fields[name] {
			changes[name] = object{"oldValue": wire(before[name]), "newValue": wire(it.Fields[name])}
		}
	}
	it.updates = append(it.updates, object{
		"id": len(it.updates) + 1, "workItemId": it.ID, "rev": it.Rev, "revisedBy": f.s.People[0].JSON(), "revisedDate": "9999-01-01T00:00:00Z", "fields": changes,
	})
}

// Set changes a field as someone else would.
func (f *Fake) Set(id int, field string, value any) {
	it := f.Items[id]
	before := maps.Clone(it.Fields)
	it.Fields[field] = value
	f.record(it, before)
}

func opposite(rel string) string {
	return strings.NewReplacer("-Forward", "-Reverse", "-Reverse", "-Forward").Replace(rel)
}

// Link links two items, on both sides.
func (f *Fake) Link(from int, rel string, to int) {
	f.Items[from].Relations = append(f.Items[from].Relations, Relation{Rel: rel, Target: to})
	f.Items[to].Relations = append(f.Items[to].Relations, Relation{Rel: opposite(rel), Target: from})
}

// SetParent links a child to its parent.
func (f *Fake) SetParent(child, parent int) { f.Link(child, parentLink, parent) }

// Parent is 0 for an item without one.
func (it *Item) Parent() int {
	if i := slices.IndexFunc(it.Relations, func(r Relation) bool { return r.Rel == parentLink }); i >= 0 {
		return it.Relations[i].Target
	}
	return 0
}

// Linking lists the items that link to a URL.
func (f *Fake) Linking(url string) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Items)), func(id int) bool {
		return !slices.ContainsFunc(f.Items[id].Relations, func(r Relation) bool { return strings.EqualFold(r.URL, url) })
	})
}

func wire(value any) any {
	if p, ok := value.(*azdotest.Person); ok {
		return p.JSON()
	}
	return value
}

func itemURL(id int) string {
	return azdotest.PublicURL("/00000000-0000-4000-8000-000000000000/_apis/wit/workItems/%d", id)
}

// json has the parent only with the relations or by name, and then only in the cloud.
func (f *Fake) json(it *Item, names []string, expand bool) object {
	all := maps.Clone(it.Fields)
	if it.Parent() != 0 && f.s.Cloud && (expand || names != nil) {
		all["System.Parent"] = it.Parent()
	}
	if expand {
		all["System.RelatedLinkCount"] = len(it.Relations)
	}
	fields, formats := object{}, object{}
	for name, value := range all {
		if names == nil || slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
			fields[name] = wire(value)
			if slices.Contains(longTexts, name) {
				formats[name] = map[bool]string{false: "html", true: "markdown"}[slices.Contains(it.Markdown, name)]
			}
		}
	}
	o := object{"id": it.ID, "rev": it.Rev, "fields": fields, "url": itemURL(it.ID), "_links": object{"self": object{"href": itemURL(it.ID)}}}
	if f.s.Cloud {
		o["multilineFieldsFormat"] = formats
	}
	var relations []object
	for _, r := range it.Relations {
		attributes := object{"isLocked": false, "name": r.Name}
		if content, ok := f.attachments[r.URL]; ok {
			attributes["resourceSize"] = len(content)
		}
		relations = append(relations, object{"rel": r.Rel, "url": cmp.Or(r.URL, itemURL(r.Target)), "attributes": attributes})
	}
	if expand && relations != nil {
		o["relations"] = relations
	}
	return o
}

var noSuchItem = azdotest.Error(http.StatusNotFound, "WorkItemUnauthorizedAccessException", "TF401232: No such work item.")

// An id is found under any project, as it is by the real service.
func (f *Fake) in(handle func(*call, *Item) reply) func(*call) reply {
	return func(c *call) reply {
		if it := f.Items[c.Int("id", 0)]; it != nil {
			return handle(c, it)
		}
		return noSuchItem
	}
}

func (f *Fake) checkSelection(c *call, names []string, expand string) (refusal reply, ok bool) {
	if names != nil && expand != "" {
		return c.Reject("fields and $expand exclude each other"), false
	}
	for _, name := range names {
		if fieldNamed(name) == "" || name == "System.Parent" && !f.s.Cloud {
			return noSuchField(name), false
		}
	}
	return reply{}, true
}

func noSuchField(name string) reply {
	return azdotest.Error(http.StatusBadRequest, "WorkItemTrackingFieldDefinitionNotFoundException", fmt.Sprintf("TF51535: Cannot find field %s.", name))
}

func (f *Fake) get(c *call, it *Item) reply {
	var names []string
	if c.Query.Has("fields") {
		names = strings.Split(c.Query.Get("fields"), ",")
	}
	if refusal, ok := f.checkSelection(c, names, c.Query.Get("$expand")); !ok {
		return refusal
	}
	return reply{Body: f.json(it, names, c.Query.Has("$expand"))}
}

// batch answers in the order of the ids' values.
func (f *Fake) batch(c *call) reply {
	var body struct {
		IDs         []int
		Fields      []string
		Expand      string `json:"$expand"`
		ErrorPolicy string
	}
	c.Decode(&body)
	if len(body.IDs) == 0 || len(body.IDs) > 200 {
		return c.Reject("%d ids", len(body.IDs))
	}
	if refusal, ok := f.checkSelection(c, body.Fields, body.Expand); !ok {
		return refusal
	}
	all := make([]object, len(body.IDs))
	for i, id := range slices.Sorted(slices.Values(body.IDs)) {
		if it := f.Items[id]; it != nil {
			all[i] = f.json(it, body.Fields, body.Expand != "")
		} else if !strings.EqualFold(body.ErrorPolicy, "omit") {
			return noSuchItem
		}
	}
	return azdotest.List(all, "")
}
