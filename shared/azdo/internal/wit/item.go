// Package wit reads and patches work items inside the allowlist. Their ids are
// collection-wide, so what counts is each item's own System.TeamProject.
package wit

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo"
)

// The fields that the toolsets know.
const (
	Project       = "System.TeamProject"
	Type          = "System.WorkItemType"
	Title         = "System.Title"
	State         = "System.State"
	Parent        = "System.Parent"
	AssignedTo    = "System.AssignedTo"
	Description   = "System.Description"
	Tags          = "System.Tags"
	AreaPath      = "System.AreaPath"
	IterationPath = "System.IterationPath"
	RemainingWork = "Microsoft.VSTS.Scheduling.RemainingWork"
)

// The kinds of relation that the toolsets know.
const (
	ParentLink   = "System.LinkTypes.Hierarchy-Reverse"
	ChildLink    = "System.LinkTypes.Hierarchy-Forward"
	ArtifactLink = "ArtifactLink"
	Attachment   = "AttachedFile"
	Hyperlink    = "Hyperlink"
)

// Item is a work item, as the service describes it. An unset field is absent.
type Item struct {
	ID        int                        `json:"id"`
	Rev       int                        `json:"rev"`
	Fields    map[string]json.RawMessage `json:"fields"`
	Relations []Relation                 `json:"relations"`
	Formats   map[string]string          `json:"multilineFieldsFormat"`
}

// Field returns a field's own spelling and its value, which is nil if unset.
func (it Item) Field(name string) (string, json.RawMessage) {
	if value, ok := it.Fields[name]; ok {
		return name, value
	}
	for own, value := range it.Fields {
		if strings.EqualFold(own, name) {
			return own, value
		}
	}
	return name, nil
}

// Value returns a field as a T, or the zero T if it is unset or of another type.
func Value[T any](it Item, name string) (v T) {
	_ = json.Unmarshal(it.Fields[name], &v)
	return v
}

// Text returns a field that is a string.
func (it Item) Text(name string) string { return Value[string](it, name) }

// IsMarkdown reports whether a long text is stored as Markdown rather than HTML.
func (it Item) IsMarkdown(field string) bool { return strings.EqualFold(it.Formats[field], "markdown") }

// ParentID is 0 for an item without a parent.
func (it Item) ParentID() int {
	for _, r := range it.Relations {
		if r.Rel == ParentLink {
			return r.WorkItemID()
		}
	}
	return Value[int](it, Parent)
}

// Link returns the item's browser URL.
func (it Item) Link(c *azdo.Client) string {
	return c.Link(it.Text(Project), "_workitems", "edit", it.ID)
}

// Relation is a link or an attachment.
type Relation struct {
	Rel        string     `json:"rel"`
	URL        string     `json:"url"`
	Attributes Attributes `json:"attributes,omitzero"`
}

// Attributes describe a relation.
type Attributes struct {
	Name    string `json:"name,omitempty"`
	Comment string `json:"comment,omitempty"`
	Size    int64  `json:"resourceSize,omitempty"`
}

// RelationTo returns a link to another work item.
func RelationTo(c *azdo.Client, rel string, id int) Relation {
	return Relation{Rel: rel, URL: c.Link("_apis", "wit", "workItems", id)}
}

// PullRequestRelation returns a link to a pull request.
func PullRequestRelation(r azdo.Repository, id int) Relation {
	return Relation{ArtifactLink, fmt.Sprintf("vstfs:///Git/PullRequestId/%s%%2F%s%%2F%d", r.Project.ID, r.ID, id), Attributes{Name: "Pull Request"}}
}

// WorkItemID is the id of the work item at the other end, or else 0. A remote
// link's id is that of another organization.
func (r Relation) WorkItemID() int {
	if r.Rel == Hyperlink || strings.HasPrefix(r.Rel, "System.LinkTypes.Remote.") || !strings.EqualFold(path.Base(path.Dir(r.URL)), "workItems") {
		return 0
	}
	id, _ := strconv.Atoi(path.Base(r.URL))
	return id
}

// GitArtifact is a pull request, a commit or a ref that an item links to.
type GitArtifact struct{ Kind, ProjectID, RepositoryID, ID string }

// Git parses a link such as vstfs:///Git/Commit/{project}%2F{repository}%2F{id}.
func (r Relation) Git() (GitArtifact, bool) {
	rest, isGit := strings.CutPrefix(strings.NewReplacer("%2F", "/", "%2f", "/").Replace(r.URL), "vstfs:///Git/")
	if parts := strings.SplitN(rest, "/", 4); isGit && len(parts) == 4 {
		return GitArtifact{parts[0], parts[1], parts[2], parts[3]}, true
	}
	return GitArtifact{}, false
}

// Same reports whether two relations are one link. The service respells the
// URLs that it stores.
func (r Relation) Same(other Relation) bool {
	if !strings.EqualFold(r.Rel, other.Rel) {
		return false
	}
	if id := r.WorkItemID(); id != 0 {
		return id == other.WorkItemID()
	}
	return r.URL == other.URL || r.Rel == ArtifactLink && strings.EqualFold(r.URL, other.URL)
}
