// Package tools is what an MCP client sees of the server: four tools, and the
// workspace's documents as resources. Results use the field names of the Node
// server, and an error carries that server's code as its reason.
package tools

import (
	"cmp"
	"context"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/scaffold"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/workspace"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/tool"
)

type tools struct {
	workspaces workspace.Workspaces
	scaffolder *scaffold.Scaffolder
}

// Server returns the server for a user's workspaces.
func Server(workspaces workspace.Workspaces, scaffolder *scaffold.Scaffolder) *tool.Server {
	t := tools{workspaces, scaffolder}
	return &tool.Server{
		Instructions: "Read the team's documents before writing code; " + catalogURI + " lists them. " +
			"get_resource shows a template's variables. Set overwrite or allowHooks only with the user's consent; dryRun shows what they would do.",
		Tools: []tool.Tool{
			tool.Read("list_resources", "List the project templates and team documents of the current workspace.", reasoned(t.list)),
			tool.Read("search_resources", "Search the current workspace's templates and documents by keyword.", reasoned(t.search)),
			tool.Read("get_resource", "Get a document with its content, or a template with its variables.", reasoned(t.get)),
			tool.Destructive("create_project", "Scaffold a project from a template's resourceId or gitUrl. All or nothing: an error leaves the target as it was.", reasoned(t.create)),
		},
		Resources: t.resources(),
	}
}

// reasoned gives a failure that has no finer reason the Node server's catch-all.
func reasoned[A, R any](fn tool.Func[A, R]) tool.Func[A, R] {
	return func(ctx context.Context, args A) (R, error) {
		result, err := fn(ctx, args)
		if err != nil {
			e := fault.From(err)
			return result, e.WithReason(cmp.Or(e.Reason, "UNEXPECTED_ERROR"))
		}
		return result, nil
	}
}
