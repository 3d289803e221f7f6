package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/ados-mcp/internal/winauth"
	"example.invalid/agile-mcp.git/shared/app"
	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/toolsets"
	"example.invalid/agile-mcp.git/shared/fault"
)

// A checkup only reads, and stays inside the allowlist.
type checkup struct {
	*settings
	*app.Report
	client *azdo.Client
}

func doctor(ctx context.Context, env app.Env[settings], r *app.Report) {
	c := checkup{env.Settings, r, newClient(env)}
	c.address()
	if !c.credential(ctx) {
		return
	}
	me, err := c.client.Me(ctx)
	if !r.Check("sign-in", fmt.Sprintf("%s, at %s", me, c.client.BaseURL), c.explainSignIn(err)) {
		return
	}
	if !c.Allowlist.IsSet && !env.ReadOnly && slices.Contains(c.Toolsets, toolsets.Repositories) {
		r.Warn("allowlist", "There is none, so every repository can be read and none can be written to.",
			`To create pull requests, set ADO_ALLOWED_REPOSITORIES to [{"project":"...","repository":"..."}].`)
	}
	c.repositories(ctx)
	if project := c.project(ctx); project != "" {
		c.scopes(ctx, project)
	}
}

func (c checkup) address() {
	u, _ := url.Parse(c.ServerURL) // Validate has parsed it
	if u.Scheme == "http" {
		c.Warn("transport", "HTTP is not encrypted, so the sign-in and all data can be read on the network.", "Use an https:// URL if the server has one.")
	}
	if u.Hostname() == "dev.azure.com" || strings.HasSuffix(u.Hostname(), ".visualstudio.com") {
		c.Warn("server", "This is Azure DevOps Services, where search and people have hosts of their own.", "Use ado-cloud-mcp.")
	}
}

func (c checkup) credential(ctx context.Context) bool {
	if c.Token != "" && c.AuthType != authPAT {
		c.Warn("credential", "ADO_TOKEN is set but not used, as ADO_AUTH_TYPE is "+c.AuthType+".", "Remove it.")
	}
	switch {
	case c.AuthType == authWindows:
		_, err := winauth.LoggedOnUser(ctx)
		return c.Check("credential", "the logged-on user", err)
	case c.AuthType == authNTLM:
		stored, err := c.entry().Get(ctx)
		if err == nil && !strings.ContainsAny(stored.User, `\@`) {
			c.Warn("credential", "The user name has no domain, so it may be taken for an account of the server itself.",
				`Store it as DOMAIN\user or user@domain; quote it, or the shell may drop the backslash.`)
		}
		return c.Check("credential", stored.User+", stored under "+c.entry().Target, err)
	case c.Token != "":
		return c.Check("credential", "ADO_TOKEN", nil)
	}
	_, err := c.token(ctx)
	return c.Check("credential", "stored under "+c.entry().Target, err)
}

// explainSignIn says what a failure of the first request means for the settings.
func (c checkup) explainSignIn(err error) error {
	if !fault.Is(err, fault.NotFound) {
		return explainVersion(err)
	}
	fix := splitHint
	if name, _ := url.PathUnescape(path.Base(c.ServerURL)); strings.EqualFold(name, c.Collection) {
		fix = "The server's URL must not hold the collection: use " + c.ServerURL[:strings.LastIndex(c.ServerURL, "/")]
	} else if name, err := url.PathUnescape(c.Collection); err == nil && name != c.Collection {
		fix = fmt.Sprintf("Write the collection's name as it reads: %q.", name)
	} else if strings.Count(c.ServerURL, "/") == 2 {
		fix = "The server's URL may lack /tfs. " + fix
	}
	return fault.New(fault.Config, "There is no collection at %s.", c.client.BaseURL).WithHint("%s", fix)
}

// explainVersion picks the server's newest version from its refusal of a newer
// one. The wording may be translated, but it is the lower of the two named.
func explainVersion(err error) error {
	if r := azdo.RefusalOf(err); r.TypeKey == "VssVersionOutOfRangeException" {
		if named := regexp.MustCompile(`\b[5-7]\.\d\b`).FindAllString(r.Message, -1); len(named) == 2 {
			newest := slices.Min(named)
			if newest < string(azdo.V70) {
				newest = newest[:1] + ".0" // 5.1 and 6.1 are not offered
			}
			return fault.From(err).WithHint("Set ADO_API_VERSION=%s.", newest)
		}
	}
	return err
}

func (c checkup) repositories(ctx context.Context) {
	if c.Allowlist.IsSet && len(c.Allowlist.Entries) == 0 {
		c.Warn("allowlist", "It is empty, which allows nothing.", "Add a repository to ADO_ALLOWED_REPOSITORIES.")
	}
	for _, e := range c.Allowlist.Entries {
		repo, err := c.client.Repository(ctx, e.Project, e.Repository, azdo.Reading)
		c.Check("allowlist", repo.Project.Name+"/"+repo.Name, c.explainScope(err, "Code (Read)"))
		if fault.Is(err, fault.AuthFailed) {
			return
		}
	}
}

// project checks the default project, and returns one to try the scopes in.
func (c checkup) project(ctx context.Context) string {
	scope := "Project and Team (Read)"
	if c.Allowlist.IsSet {
		scope = "Code (Read)" // the projects are then those of the repositories
	}
	page, err := c.client.Projects(ctx, 1, "")
	if err == nil && len(page.Items) == 0 {
		c.Warn("projects", "None is visible.", "Check the allowlist, or ask an administrator for access to a project.")
		return ""
	}
	listed := c.Check("projects", "visible", c.explainScope(err, scope))
	switch {
	case c.Project != "" && (listed || !c.Allowlist.IsSet):
		project, err := c.client.Project(ctx, "")
		if err != nil {
			c.Fail("project", fault.From(err).WithHint("Set ADO_PROJECT to the project of an allowed repository."))
		}
		return project
	case listed:
		return page.Items[0].Name
	}
	return ""
}

// scopes makes one cheap read for each toolset that is on. No read can show
// whether a token may also write.
func (c checkup) scopes(ctx context.Context, project string) {
	one := url.Values{"$top": {"1"}}
	for _, probe := range []struct {
		domain, scope string
		request       azdo.Request
	}{
		{toolsets.Repositories, "Code (Read)", azdo.Request{Route: "git/repositories"}},
		{toolsets.WorkItems, "Work Items (Read)", azdo.Request{Method: http.MethodPost, Route: "wit/wiql", Query: one, Body: map[string]string{
			"query": "SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project AND [System.Id] = 1",
		}}},
		{"pipelines", "Build (Read)", azdo.Request{Route: "build/definitions", Query: one}},
		{"wiki", "Wiki (Read)", azdo.Request{Route: "wiki/wikis"}},
		{"work", "Work Items (Read)", azdo.Request{Route: "work/teamsettings"}},
		{"test-plans", "Test Management (Read)", azdo.Request{Route: "test/runs", Query: one}},
	} {
		if !slices.Contains(c.Toolsets, probe.domain) || probe.domain == toolsets.Repositories && c.Allowlist.IsSet {
			continue
		}
		probe.request.Project = project
		_, err := c.client.Read(ctx, probe.request, nil)
		if azdo.RefusalOf(err).Code == "TF200016" {
			c.Fail("project", fault.From(err).WithHint("Correct ADO_PROJECT; 'ados-mcp call server_info action=list_projects' lists the names."))
			return
		}
		c.Check(probe.domain, "readable in "+project, c.explainScope(err, probe.scope))
	}
}

// explainScope reads a 401 after a good sign-in as a missing scope.
func (c checkup) explainScope(err error, scope string) error {
	if c.AuthType == authPAT && azdo.RefusalOf(err).Status == http.StatusUnauthorized {
		return fault.New(fault.AuthFailed, "The token signs in, but lacks a scope.").WithHint("Edit the token and add the scope %s.", scope)
	}
	return explainVersion(err)
}
