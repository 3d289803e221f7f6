package azdo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Project is a team project.
type Project struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	State      string `json:"state,omitempty"`
	Visibility string `json:"visibility,omitempty"`
}

// Repository is a Git repository, as the service describes it.
type Repository struct {
	ID            string  `json:"id"`
	Name          string  `json:"name"`
	Project       Project `json:"project"`
	DefaultBranch string  `json:"defaultBranch"`
	Size          int64   `json:"size"`
	IsDisabled    bool    `json:"isDisabled"`
	SSHURL        string  `json:"sshUrl"`
}

// is reports whether the entry stands for r. An empty project matches any.
func (e Entry) is(r Repository) bool {
	return (e.Project == "" || names(e.Project, r.Project.Name, r.Project.ID)) && names(e.Repository, r.Name, r.ID)
}

// Access is what a caller means to do in a repository.
type Access bool

// Writing needs an allowlist; reading only obeys one.
const (
	Reading Access = false
	Writing Access = true
)

// ProjectArg is the project argument of a tool.
type ProjectArg struct {
	Project string `json:"project,omitempty" desc:"Name or id; default: as configured"`
}

// Repository resolves a name, GUID or remote URL. It is the one gate of every
// repository operation, which then addresses the repository by its ID.
//
// With an allowlist it asks the service only about listed repositories, and
// afresh on each call, since a name may since have passed to another.
func (c *Client) Repository(ctx context.Context, project, repository string, access Access) (Repository, error) {
	if access == Writing {
		if err := c.NeedAllowlist(); err != nil {
			return Repository{}, err
		}
	}
	wanted, err := c.wanted(project, repository)
	if err != nil {
		return Repository{}, err
	}
	if !c.Allowlist.IsSet {
		return c.fetchRepository(ctx, wanted)
	}
	var likely, possible []Entry
	listed := false
	for _, e := range c.Allowlist.Entries {
		last, seen := c.lastSeen.Load(e)
		literal := strings.EqualFold(e.Project, wanted.Project) && strings.EqualFold(e.Repository, wanted.Repository)
		listed = listed || literal
		switch {
		case literal, seen && wanted.is(last.(Repository)):
			likely = append(likely, e)
		case mayEqual(e.Repository, wanted.Repository) && (wanted.Project == "" || mayEqual(e.Project, wanted.Project)):
			possible = append(possible, e)
		}
	}
	for _, entries := range [][]Entry{likely, possible} {
		repos, err := c.resolve(ctx, entries)
		if err != nil {
			return Repository{}, err
		}
		if i := slices.IndexFunc(repos, wanted.is); i >= 0 {
			return repos[i], nil
		}
	}
	if listed {
		return Repository{}, fault.New(fault.NotFound, "Repository %q is in the allowlist, but the service shows none of that name in project %q.", wanted.Repository, wanted.Project).
			WithHint("It may be renamed, disabled or hidden from the account. Correct %s; GUIDs survive a rename.", c.AllowlistSetting)
	}
	return Repository{}, c.Outside("That repository")
}

// NeedAllowlist refuses a repository write unless an allowlist is set.
func (c *Client) NeedAllowlist() error {
	if c.Allowlist.IsSet {
		return nil
	}
	return fault.New(fault.NotAllowed, "Repository writes are off until %s lists the repository.", c.AllowlistSetting).
		WithHint(`Whoever runs the server can set it to [{"project":"...","repository":"..."}].`)
}

// Outside is the error for something beyond the allowlist. The subject must
// tell nothing that was learned from the service.
func (c *Client) Outside(subject string) error {
	return fault.New(fault.NotAllowed, "%s is outside %s.", subject, c.AllowlistSetting).
		WithHint("Only whoever runs the server can change that. Listing projects or repositories shows what is inside.")
}

func (c *Client) wanted(project, repository string) (Entry, error) {
	if IsURL(repository) {
		l, err := c.Locate(repository)
		if err != nil {
			return Entry{}, err
		}
		if l.Repository() == "" {
			return Entry{}, fault.New(fault.InvalidArgument, "The URL is not that of a repository.").WithHint("Give the remote URL, or the name.")
		}
		if project != "" && !mayEqual(project, l.Project()) {
			return Entry{}, fault.New(fault.InvalidArgument, "The URL names another project than the project argument.").WithHint("Leave out the project.")
		}
		return Entry{l.Project(), l.Repository()}, nil
	}
	if project == "" && IsGUID(repository) {
		return Entry{"", repository}, nil
	}
	project, err := c.orDefault(project)
	return Entry{project, repository}, err
}

func (c *Client) orDefault(project string) (string, error) {
	if project = cmp.Or(strings.TrimSpace(project), c.DefaultProject); project == "" {
		return "", fault.New(fault.InvalidArgument, "Missing argument \"project\".").WithHint("List the projects to find it, or set %s.", c.ProjectSetting)
	}
	return project, nil
}

func (c *Client) fetchRepository(ctx context.Context, e Entry) (r Repository, err error) {
	_, err = c.Read(ctx, Request{Project: e.Project, Route: "git/repositories/{}", Args: []any{e.Repository}}, &r)
	if err == nil && (r.ID == "" || r.Project.ID == "") {
		err = Malformed("a repository")
	}
	return r, err
}

// resolve returns the repositories that entries stand for now, in their order.
func (c *Client) resolve(ctx context.Context, entries []Entry) ([]Repository, error) {
	found := make([]Repository, len(entries))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(Parallel)
	for i, e := range entries {
		g.Go(func() error {
			r, err := c.fetchRepository(ctx, e)
			// The service also answers to a project's former name, and finds a
			// repository's GUID under any project.
			if err == nil && e.is(r) {
				found[i] = r
				c.lastSeen.Store(e, r)
			}
			if fault.Is(err, fault.NotFound) {
				return nil
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	var repos []Repository
	for _, r := range found {
		if r.ID != "" && !slices.ContainsFunc(repos, func(other Repository) bool { return other.ID == r.ID }) {
			repos = append(repos, r)
		}
	}
	return repos, nil
}

// Parallel is how many requests one call should have in flight, so that many
// calls together stay within the client's queue.
const Parallel = 6

// Scope is what the allowlist lets one call reach.
type Scope struct {
	// Restricted is false without an allowlist, when all is inside.
	Restricted   bool
	Repositories []Repository
}

// Scope resolves the allowlist. Without one it makes no request.
func (c *Client) Scope(ctx context.Context) (Scope, error) {
	repos, err := c.resolve(ctx, c.Allowlist.Entries)
	return Scope{c.Allowlist.IsSet, repos}, err
}

// IsEmpty reports whether nothing at all is inside.
func (s Scope) IsEmpty() bool { return s.Restricted && len(s.Repositories) == 0 }

// HasRepository reports whether the repository with this GUID is inside.
func (s Scope) HasRepository(id string) bool {
	return !s.Restricted || slices.ContainsFunc(s.Repositories, func(r Repository) bool { return strings.EqualFold(r.ID, id) })
}

// HasProject reports whether a project has an allowed repository.
func (s Scope) HasProject(nameOrID string) bool {
	return !s.Restricted ||
		slices.ContainsFunc(s.Repositories, func(r Repository) bool { return names(nameOrID, r.Project.Name, r.Project.ID) })
}

// Projects lists the projects of the allowed repositories.
func (s Scope) Projects() []Project {
	var projects []Project
	for _, r := range s.Repositories {
		if !slices.ContainsFunc(projects, func(p Project) bool { return p.ID == r.Project.ID }) {
			projects = append(projects, r.Project)
		}
	}
	return projects
}

// Project returns the project that a call is for, given its argument: that or
// the default, if it is inside the allowlist.
func (c *Client) Project(ctx context.Context, project string) (string, error) {
	project, _, err := c.ProjectScope(ctx, project)
	return project, err
}

// ProjectScope is [Client.Project] for a call that needs the [Scope] too.
func (c *Client) ProjectScope(ctx context.Context, project string) (string, Scope, error) {
	project, err := c.orDefault(project)
	if err != nil {
		return "", Scope{}, err
	}
	scope, err := c.Scope(ctx)
	if err != nil {
		return "", Scope{}, err
	}
	if !scope.HasProject(project) {
		return "", Scope{}, c.Outside("That project")
	}
	return project, scope, nil
}

// Repositories lists a project's repositories. With an allowlist it asks the
// service only about the listed ones.
func (c *Client) Repositories(ctx context.Context, project string) ([]Repository, error) {
	project, scope, err := c.ProjectScope(ctx, project)
	if err != nil {
		return nil, err
	}
	if scope.Restricted {
		return slices.DeleteFunc(scope.Repositories, func(r Repository) bool { return !names(project, r.Project.Name, r.Project.ID) }), nil
	}
	page, err := List[Repository](ctx, c, Request{Project: project, Route: "git/repositories"})
	return page.Items, err
}
