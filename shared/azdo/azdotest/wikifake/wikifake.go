// Package wikifake is the wiki area of the fake.
package wikifake

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

// Fake holds the wikis.
type Fake struct {
	Wikis []*Wiki
	s     *azdotest.Server
}

// Wiki is a project wiki or, with a repository, a code wiki.
type Wiki struct {
	ID, Name   string
	Project    *azdotest.Project
	Repository *azdotest.Repository
	Pages      []*Page
}

// Page is a page. Its id is its place in the wiki, from 1.
type Page struct{ Path, Content, Comment string }

// New adds the area to a fake.
func New(s *azdotest.Server) *Fake {
	f := &Fake{s: s}
	located := []string{"path", "versionDescriptor.version", "versionDescriptor.versionType"}
	shaped := []string{"recursionLevel", "includeContent"}
	s.Add(
		azdotest.Route{Pattern: "GET wiki/wikis", Handle: f.list},
		azdotest.Route{Pattern: "GET wiki/wikis/{wiki}/pages", NeedsProject: true, Query: slices.Concat(located, shaped), Handle: f.in((*Wiki).get)},
		azdotest.Route{Pattern: "GET wiki/wikis/{wiki}/pages/{id}", NeedsProject: true, Since: "6.0", Preview: []string{"6.0"}, Query: shaped, Handle: f.in((*Wiki).get)},
		azdotest.Route{Pattern: "PUT wiki/wikis/{wiki}/pages", NeedsProject: true, Query: append(located, "comment"), Handle: f.in((*Wiki).put)},
	)
	return f
}

// Add adds a wiki. The repository is nil for a project wiki.
func (f *Fake) Add(p *azdotest.Project, r *azdotest.Repository, name string, pages ...*Page) *Wiki {
	w := &Wiki{f.s.GUID(), name, p, r, pages}
	f.Wikis = append(f.Wikis, w)
	return w
}

// Branch is the branch that holds the pages.
func (w *Wiki) Branch() string {
	if w.Repository != nil {
		return "main"
	}
	return "wikiMaster"
}

// Folder is the folder of the repository that holds the pages.
func (w *Wiki) Folder() string {
	if w.Repository != nil {
		return "/docs"
	}
	return "/"
}

// File is the path of a page in the repository.
func (w *Wiki) File(p *Page) string {
	return path.Join(w.Folder(), strings.NewReplacer("-", "%2D", " ", "-", ":", "%3A", "?", "%3F").Replace(p.Path)) + ".md"
}

// Version is the page's entity tag, without quotes.
func (p *Page) Version() string { return fmt.Sprintf("%x", sha1.Sum([]byte(p.Content))) }

// Page finds a page, or returns nil.
func (w *Wiki) Page(pagePath string) *Page {
	if i := slices.IndexFunc(w.Pages, func(p *Page) bool { return p.Path == pagePath }); i >= 0 {
		return w.Pages[i]
	}
	return nil
}

func (f *Fake) list(c *azdotest.Call) azdotest.Reply {
	var all []azdotest.Object
	for _, w := range f.Wikis {
		if c.Project != nil && c.Project != w.Project {
			continue
		}
		kind, repository := "projectWiki", w.ID
		if w.Repository != nil {
			kind, repository = "codeWiki", w.Repository.ID
		}
		all = append(all, azdotest.Object{
			"id": w.ID, "name": w.Name, "type": kind, "projectId": w.Project.ID, "repositoryId": repository, "mappedPath": w.Folder(),
			"versions": []azdotest.Object{{"version": w.Branch()}}, "remoteUrl": azdotest.PublicURL("/%s/_wiki/wikis/%s", w.Project.ID, w.ID),
		})
	}
	return azdotest.List(all, "")
}

// in finds a wiki's id under any project, as nothing says that the service checks.
func (f *Fake) in(handle func(*Wiki, *azdotest.Call) azdotest.Reply) func(*azdotest.Call) azdotest.Reply {
	return func(c *azdotest.Call) azdotest.Reply {
		for _, w := range f.Wikis {
			if w.ID == c.Param("wiki") || w.Project == c.Project && w.Name == c.Param("wiki") {
				return handle(w, c)
			}
		}
		return azdotest.Error(http.StatusNotFound, "WikiNotFoundException", "No such wiki.")
	}
}

func (w *Wiki) get(c *azdotest.Call) azdotest.Reply {
	p := w.Page(c.Query.Get("path"))
	switch id := c.Int("id", 0); {
	case id > 0 && id <= len(w.Pages):
		p = w.Pages[id-1]
	case c.Query.Get("path") == "/":
		p = &Page{Path: "/"}
	case p == nil:
		return azdotest.Error(http.StatusNotFound, "WikiPageNotFoundException", "No such page.")
	}
	return w.reply(http.StatusOK, p, c.Query.Get("includeContent") == "true", c.Query.Get("recursionLevel") == "full")
}

func (w *Wiki) put(c *azdotest.Call) azdotest.Reply {
	var body struct{ Content *string }
	c.Decode(&body)
	pagePath, tag := c.Query.Get("path"), strings.Trim(c.Header.Get("If-Match"), `"`)
	p, status := w.Page(pagePath), http.StatusOK
	switch parent := path.Dir(pagePath); {
	case w.Repository != nil:
		return c.Reject("editing a code wiki is a push")
	case body.Content == nil, c.Query.Get("versionDescriptor.version") != w.Branch(), c.Query.Get("versionDescriptor.versionType") != "branch":
		return c.Reject("a write needs content and the wiki's branch")
	case p != nil && tag == "":
		return azdotest.Error(http.StatusInternalServerError, "WikiPageAlreadyExistsException", "The page exists.")
	case tag != "" && (p == nil || tag != p.Version()):
		return azdotest.Error(http.StatusPreconditionFailed, "WikiPageHasConflictsException", "The page has changed.")
	case parent != "/" && w.Page(parent) == nil:
		return azdotest.Error(http.StatusNotFound, "WikiAncestorPageNotFoundException", "No such parent.")
	case p == nil:
		p, status = &Page{Path: pagePath}, http.StatusCreated
		w.Pages = append(w.Pages, p)
	}
	p.Content, p.Comment = *body.Content, c.Query.Get("comment")
	return w.reply(status, p, true, false)
}

func (w *Wiki) reply(status int, p *Page, withContent, deep bool) azdotest.Reply {
	body := w.json(p, deep)
	if withContent {
		body["content"] = p.Content
	}
	return azdotest.Reply{Status: status, Header: http.Header{"Etag": {`"` + p.Version() + `"`}}, Body: body}
}

func (w *Wiki) json(p *Page, deep bool) azdotest.Object {
	children := []azdotest.Object{}
	for _, child := range slices.Backward(w.Pages) { // the service does not sort them
		if deep && path.Dir(child.Path) == p.Path {
			children = append(children, w.json(child, true))
		}
	}
	return azdotest.Object{
		"path": p.Path, "order": slices.Index(w.Pages, p), "gitItemPath": w.File(p), "subPages": children, "content": "",
		"remoteUrl": azdotest.PublicURL("/%s/_wiki/wikis/%s?pagePath=%s", w.Project.ID, w.ID, url.QueryEscape(p.Path)),
	}
}
