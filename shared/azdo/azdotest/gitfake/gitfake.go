// Package gitfake is the Git area of the fake: branches, files, pull requests
// and their threads.
package gitfake

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

type (
	call       = azdotest.Call
	reply      = azdotest.Reply
	object     = azdotest.Object
	repository = azdotest.Repository
)

const when = "2026-03-02T09:00:00.1234567Z"

// Files maps paths, each with a leading slash, to content.
type Files = map[string]string

// Commit is a whole tree, with at most one parent.
type Commit struct {
	ID, Message string
	Files       Files
	Parent      *Commit
}

// Fake is the state of the area.
type Fake struct {
	PullRequests []*PullRequest
	// RefsPerPage caps a page of refs, whatever was asked.
	RefsPerPage int
	// LinkedItems gives the ids of the work items that link to an artifact.
	LinkedItems func(url string) []int

	s     *azdotest.Server
	refs  map[*repository]map[string]*Commit
	blobs map[*repository]map[string]string
}

// New adds the area to a fake.
func New(s *azdotest.Server) *Fake {
	f := &Fake{
		RefsPerPage: 1000, LinkedItems: func(string) []int { return nil },
		s: s, refs: map[*repository]map[string]*Commit{}, blobs: map[*repository]map[string]string{},
	}
	const in = " git/repositories/{repository}/"
	s.Add(
		azdotest.Route{Pattern: "GET" + in + "refs", Query: []string{"filter", "$top", "continuationToken"}, Handle: s.InRepository(f.listRefs)},
		azdotest.Route{Pattern: "GET" + in + "blobs/{id}", Query: []string{"$format"}, Handle: s.InRepository(f.blob)},
		azdotest.Route{
			Pattern: "GET" + in + "items", Handle: s.InRepository(f.items),
			Query: []string{"path", "scopePath", "recursionLevel", "$format", "versionDescriptor.version", "versionDescriptor.versionType"},
		},
		azdotest.Route{
			Pattern: "GET" + in + "commits", Handle: s.InRepository(f.commits),
			Query: []string{"searchCriteria.$top", "searchCriteria.$skip", "searchCriteria.itemPath", "searchCriteria.itemVersion.version", "searchCriteria.itemVersion.versionType"},
		})
	f.addPullRequestRoutes()
	return f
}

func hash(kind, content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)))
}

// Push makes a commit of a whole tree the tip of a ref, such as refs/heads/main.
// A new ref starts from main.
func (f *Fake) Push(r *repository, ref, message string, files Files) *Commit {
	if f.refs[r] == nil {
		f.refs[r], f.blobs[r] = map[string]*Commit{}, map[string]string{}
	}
	c := &Commit{ID: hash("commit", f.s.GUID()), Message: message, Files: files, Parent: cmp.Or(f.refs[r][ref], f.refs[r]["refs/heads/main"])}
	f.refs[r][ref] = c
	for _, content := range files {
		f.blobs[r][hash("blob", content)] = content
	}
	for _, pr := range f.PullRequests {
		if pr.Repository == r && pr.Source == ref {
			pr.pushes = append(pr.pushes, c)
		}
	}
	return c
}

// listRefs promises no order, so an exact match comes after its longer namesakes.
func (f *Fake) listRefs(c *call, r *repository) reply {
	filter := c.Query.Get("filter")
	if strings.HasPrefix(filter, "refs/") || c.Int("$top", 1) > 1000 {
		return c.Reject("the filter leaves off refs/, and $top is at most 1000")
	}
	var all []object
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f.refs[r]))) {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower("refs/"+filter)) {
			all = append(all, object{"name": name, "objectId": f.refs[r][name].ID, "creator": f.s.People[0].JSON(), "url": azdotest.PublicURL("/_apis/git/repositories/%s/refs", r.ID)})
		}
	}
	if c.Int("$top", 1000) > f.RefsPerPage {
		c.Query.Set("$top", fmt.Sprint(f.RefsPerPage))
	}
	return azdotest.Paged(c, all, f.RefsPerPage)
}

func (f *Fake) blob(c *call, r *repository) reply {
	content, ok := f.blobs[r][c.Param("id")]
	if !ok {
		return azdotest.Error(http.StatusNotFound, "GitObjectDoesNotExistException", "TF401035: No such object.")
	}
	if c.Query.Get("$format") != "octetstream" {
		return c.Reject("without $format, a blob is described rather than sent")
	}
	return reply{Header: http.Header{"Content-Type": {"application/octet-stream"}}, Body: strings.NewReader(content)}
}

var noSuchVersion = azdotest.Error(http.StatusNotFound, "GitUnresolvableToCommitException", "TF401175: No such version.")

func (f *Fake) version(c *call, r *repository, parameter string) *Commit {
	name := c.Query.Get(parameter + ".version")
	switch c.Query.Get(parameter + ".versionType") {
	case "":
		return f.refs[r][r.DefaultBranch]
	case "branch":
		return f.refs[r]["refs/heads/"+name]
	case "tag":
		return f.refs[r]["refs/tags/"+name]
	}
	for _, commit := range f.refs[r] {
		for ; commit != nil; commit = commit.Parent {
			if commit.ID == name {
				return commit
			}
		}
	}
	return nil
}

func (f *Fake) items(c *call, r *repository) reply {
	commit := f.version(c, r, "versionDescriptor")
	if commit == nil {
		return noSuchVersion
	}
	tree := map[string]object{}
	for name, content := range commit.Files {
		tree[name] = object{"path": name, "objectId": hash("blob", content), "gitObjectType": "blob", "commitId": commit.ID}
		for name != "/" {
			name = path.Dir(name)
			tree[name] = object{"path": name, "objectId": hash("tree", name), "gitObjectType": "tree", "commitId": commit.ID, "isFolder": true}
		}
	}
	wanted := cmp.Or(c.Query.Get("path"), c.Query.Get("scopePath"))
	switch {
	case tree[wanted] == nil:
		return azdotest.Error(http.StatusNotFound, "GitItemNotFoundException", "TF401174: No such item.")
	case c.Query.Has("path") && c.Query.Get("$format") == "json":
		return reply{Body: tree[wanted]}
	case c.Query.Has("path") || c.Query.Get("recursionLevel") != "oneLevel":
		return c.Reject("a path needs $format=json, and a scopePath a recursionLevel")
	}
	found := []object{tree[wanted]}
	for name, item := range tree {
		if name != wanted && path.Dir(name) == wanted {
			found = append(found, item)
		}
	}
	return azdotest.List(found, "")
}

func (f *Fake) commitJSON(c *Commit) object {
	author := object{"name": f.s.People[0].Name, "email": f.s.People[0].Mail, "date": "2026-03-02T09:00:00Z"}
	subject, _, cut := strings.Cut(c.Message, "\n")
	return object{"commitId": c.ID, "author": author, "committer": author, "comment": subject, "commentTruncated": cut}
}

func (f *Fake) commits(c *call, r *repository) reply {
	commit := f.version(c, r, "searchCriteria.itemVersion")
	if commit == nil {
		return noSuchVersion
	}
	var all []object
	for name := c.Query.Get("searchCriteria.itemPath"); commit != nil; commit = commit.Parent {
		if name == "" || commit.Files[name] != cmp.Or(commit.Parent, &Commit{}).Files[name] {
			all = append(all, f.commitJSON(commit))
		}
	}
	return azdotest.List(azdotest.Window(all, c.Int("searchCriteria.$skip", 0), c.Int("searchCriteria.$top", 100)), "")
}
