// Package toolsets gathers the Azure DevOps toolsets that both servers offer,
// and decides which of their operations a configuration turns on.
package toolsets

import (
	"slices"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/pipelines"
	"example.invalid/agile-mcp.git/shared/azdo/repos"
	"example.invalid/agile-mcp.git/shared/azdo/search"
	"example.invalid/agile-mcp.git/shared/azdo/testplans"
	"example.invalid/agile-mcp.git/shared/azdo/wiki"
	"example.invalid/agile-mcp.git/shared/azdo/work"
	"example.invalid/agile-mcp.git/shared/azdo/workitems"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/tool"
)

// The domains that the servers' own code refers to. Each server has its own
// tools for Core.
const (
	Core         = "core"
	Repositories = "repositories"
	WorkItems    = "work-items"
	Votes        = "votes"
)

// Toolset is the tools of one domain.
type Toolset struct {
	Domain string
	Tools  func(*azdo.Client) []tool.Tool
}

// All is every shared toolset.
var All = []Toolset{
	{Repositories, repos.Tools},
	{WorkItems, workitems.Tools},
	{"pipelines", pipelines.Tools},
	{"wiki", wiki.Tools},
	{"work", work.Tools},
	{"test-plans", testplans.Tools},
	{"search", search.Tools},
	{Votes, repos.VoteTools},
}

// Domains lists every domain.
func Domains() []string {
	domains := []string{Core}
	for _, set := range All {
		domains = append(domains, set.Domain)
	}
	return domains
}

// Everyday lists every domain but votes, which is on only where it is named,
// since a vote can satisfy a policy.
func Everyday() []string {
	return slices.DeleteFunc(Domains(), func(d string) bool { return d == Votes })
}

// Policy is what one configuration turns on.
type Policy struct {
	Domains      []string
	ReadOnly     bool
	EnableWrites bool
	// OnByDefault, if set, picks the writes that do not need EnableWrites.
	OnByDefault func(domain string, op tool.Op) bool
	// These name the server's own settings in hints.
	DomainsSetting, WritesSetting string
}

// Permit says why an operation is off, if it is.
func (p Policy) Permit(domain string, op tool.Op) error {
	switch {
	case !slices.Contains(p.Domains, domain):
		return fault.New(fault.NotAllowed, "The %s domain is off.", domain).WithHint("Whoever runs the server can add it to %s.", p.DomainsSetting)
	case !op.Writes:
		return nil
	case p.ReadOnly:
		return fault.New(fault.NotAllowed, "This configuration is read-only.").WithHint("Only whoever runs the server can change that.")
	case !p.EnableWrites && (p.OnByDefault == nil || !p.OnByDefault(domain, op)):
		return fault.New(fault.NotAllowed, "This write is off.").WithHint("Whoever runs the server can turn it on with %s.", p.WritesSetting)
	}
	return nil
}

// Build returns the tools of the sets for one client, gated by permit.
func Build(c *azdo.Client, sets []Toolset, permit func(domain string, op tool.Op) error) []tool.Tool {
	var tools []tool.Tool
	for _, set := range sets {
		for _, t := range set.Tools(c) {
			tools = append(tools, t.Gate(func(op tool.Op) error { return permit(set.Domain, op) }))
		}
	}
	return tools
}
