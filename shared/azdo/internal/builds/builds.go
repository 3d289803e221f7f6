// Package builds reads builds inside the allowlist. A build counts as the
// repository that it builds, so one from GitHub or TFVC is outside every list.
package builds

import (
	"cmp"
	"context"
	"strconv"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/fault"
)

// AzureRepos is the type of a [Source] that is a Git repository of the service.
const AzureRepos = "TfsGit"

// Source is the repository of a build or a pipeline.
type Source struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

// Inside reports whether the scope has the repository.
func (s Source) Inside(scope azdo.Scope) bool {
	return !scope.Restricted || s.Type == AzureRepos && scope.HasRepository(s.ID)
}

// Build is one run of a pipeline, as the service describes it.
type Build struct {
	ID         int    `json:"id"`
	Number     string `json:"buildNumber"`
	Status     string `json:"status"`
	Result     string `json:"result"`
	Reason     string `json:"reason"`
	Branch     string `json:"sourceBranch"`
	Commit     string `json:"sourceVersion"`
	QueueTime  string `json:"queueTime"`
	StartTime  string `json:"startTime"`
	FinishTime string `json:"finishTime"`
	Definition struct {
		ID   int    `json:"id"`
		Name string `json:"name"`
	} `json:"definition"`
	Project           azdo.Project `json:"project"`
	Repository        Source       `json:"repository"`
	RequestedFor      azdo.Person  `json:"requestedFor"`
	ValidationResults []struct {
		Result  string `json:"result"`
		Message string `json:"message"`
	} `json:"validationResults"`
}

// Inside reports whether the scope has the build.
func (b Build) Inside(scope azdo.Scope) bool {
	return scope.HasProject(b.Project.ID) && b.Repository.Inside(scope)
}

// Request is a request for something below the build, such as "/timeline".
func (b Build) Request(route string, args ...any) azdo.Request {
	return azdo.Request{Project: b.Project.ID, Route: "build/builds/{}" + route, Args: append([]any{b.ID}, args...)}
}

// Link returns the browser URL of a build.
func Link(c *azdo.Client, project string, id int) string {
	return c.Link(project, "_build", "results") + "?buildId=" + strconv.Itoa(id)
}

// Target is an id, and the project that it is looked up in.
type Target struct {
	ID      int
	Project string
	Scope   azdo.Scope
}

// Locate resolves an id argument and checks its project, which a pasted URL
// names. The caller still has to check what the service returns for the id.
func Locate(ctx context.Context, c *azdo.Client, project string, ref azdo.Ref, kind azdo.Kind) (t Target, err error) {
	if t.ID, err = c.ID(ref, kind); err != nil {
		return t, err
	}
	t.Project, t.Scope, err = c.ProjectScope(ctx, ProjectOf(c, ref, project))
	return t, err
}

// ProjectOf returns the project of a pasted URL, or else the one given.
func ProjectOf(c *azdo.Client, ref azdo.Ref, project string) string {
	l, _ := c.Locate(ref.URL) // reading the id reports a bad URL
	return cmp.Or(l.Project(), project)
}

// Get is the one gate of every operation on a build.
func Get(ctx context.Context, c *azdo.Client, project string, ref azdo.Ref) (Build, error) {
	t, err := Locate(ctx, c, project, ref, azdo.BuildRef)
	if err != nil {
		return Build{}, err
	}
	var b Build
	_, err = c.Read(ctx, azdo.Request{Project: t.Project, Route: "build/builds/{}", Args: []any{t.ID}}, &b)
	switch {
	case azdo.RefusalOf(err).TypeKey == "BuildNotFoundException":
		return Build{}, fault.New(fault.NotFound, "Project %q has no build %d.", t.Project, t.ID).
			WithHint("List the builds. The id is not the build number, and retention deletes old builds.")
	case err != nil:
		return Build{}, err
	case b.ID == 0 || b.Project.ID == "":
		return Build{}, azdo.Malformed("a build")
	case !b.Inside(t.Scope):
		return Build{}, c.Outside("That build")
	}
	return b, nil
}
