// Package pulls reads pull requests inside the allowlist. Their ids are
// collection-wide, so what counts is the repository that the service names.
package pulls

import (
	"context"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/fault"
)

// PullRequest is a pull request, as the service describes it.
type PullRequest struct {
	ID           int             `json:"pullRequestId"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	Status       string          `json:"status"`
	IsDraft      bool            `json:"isDraft"`
	SourceRef    string          `json:"sourceRefName"`
	TargetRef    string          `json:"targetRefName"`
	MergeStatus  string          `json:"mergeStatus"`
	CreatedBy    azdo.Person     `json:"createdBy"`
	CreationDate string          `json:"creationDate"`
	ClosedDate   string          `json:"closedDate"`
	Repository   azdo.Repository `json:"repository"`
	Reviewers    []Reviewer      `json:"reviewers"`
	LastMerge    Commit          `json:"lastMergeCommit"`
	LastSource   Commit          `json:"lastMergeSourceCommit"`
}

// Reviewer is a person or a group, with a vote.
type Reviewer struct {
	ID          string `json:"id"`
	DisplayName string `json:"displayName"`
	Vote        int    `json:"vote"`
	IsRequired  bool   `json:"isRequired"`
}

// Commit points at a commit.
type Commit struct {
	ID string `json:"commitId"`
}

// Request is a request for something below the pull request, such as "/threads".
func (pr PullRequest) Request(route string, args ...any) azdo.Request {
	return azdo.Request{
		Project: pr.Repository.Project.ID, Route: "git/repositories/{}/pullrequests/{}" + route,
		Args: append([]any{pr.Repository.ID, pr.ID}, args...),
	}
}

// Link returns the browser URL of a pull request.
func Link(c *azdo.Client, r azdo.Repository, id int) string {
	return c.Link(r.Project.Name, "_git", r.Name, "pullrequest", id)
}

// Address names a pull request. The id is enough; the rest must then agree.
type Address struct {
	azdo.ProjectArg
	Repository string   `json:"repository,omitempty"`
	ID         azdo.Ref `json:"pullRequestId" desc:"Number or URL"`
}

// Get is the one gate of every operation on a pull request. The scope that it
// returns is the whole allowlist only if the address has no repository.
func Get(ctx context.Context, c *azdo.Client, at Address, access azdo.Access) (pr PullRequest, scope azdo.Scope, err error) {
	id, err := c.ID(at.ID, azdo.PullRequestRef)
	if err != nil {
		return pr, scope, err
	}
	if scope, err = reach(ctx, c, at, access); err != nil {
		return pr, scope, err
	}
	if scope.IsEmpty() {
		return pr, scope, c.Outside("That pull request")
	}
	_, err = c.Read(ctx, azdo.Request{Route: "git/pullrequests/{}", Args: []any{id}}, &pr)
	project := pr.Repository.Project
	switch {
	case err != nil:
	case pr.ID != id || pr.Repository.ID == "" || project.ID == "":
		err = azdo.Malformed("a pull request")
	case !scope.HasRepository(pr.Repository.ID) && at.Repository == "":
		err = c.Outside("That pull request")
	case !scope.HasRepository(pr.Repository.ID):
		err = fault.New(fault.NotFound, "That repository has no pull request %d.", id).WithHint("List its pull requests to find the id.")
	case at.Repository == "" && at.Project != "" && !strings.EqualFold(at.Project, project.Name) && !strings.EqualFold(at.Project, project.ID):
		err = fault.New(fault.NotFound, "That project has no pull request %d.", id).WithHint("Leave out the project: the id is enough.")
	}
	if err != nil {
		return PullRequest{}, scope, err
	}
	return pr, scope, nil
}

// reach returns the repositories that the pull request may be in.
func reach(ctx context.Context, c *azdo.Client, at Address, access azdo.Access) (azdo.Scope, error) {
	if at.Repository != "" {
		r, err := c.Repository(ctx, at.Project, at.Repository, access)
		return azdo.Scope{Restricted: true, Repositories: []azdo.Repository{r}}, err
	}
	if access == azdo.Writing {
		if err := c.NeedAllowlist(); err != nil {
			return azdo.Scope{}, err
		}
	}
	return c.Scope(ctx)
}
