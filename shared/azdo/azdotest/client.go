package azdotest

import (
	"context"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/httpx"
	"example.invalid/agile-mcp.git/shared/mcptest"
	"example.invalid/agile-mcp.git/shared/tool"
)

// Config is the configuration of a client for the fake, whose default project
// is [InsideProject]. An empty allowlist leaves it unset.
func (s *Server) Config(allowlist string) azdo.Config {
	s.T.Helper()
	cfg := azdo.Config{
		BaseURL: s.URL, Version: azdo.Version(s.Version), DefaultProject: InsideProject,
		Auth:             func(context.Context) (string, error) { return httpx.Basic("", Token), nil },
		AllowlistSetting: "the allowlist", ProjectSetting: "a default project",
	}
	if s.Cloud {
		cfg.Org = Org
	}
	if allowlist != "" {
		if err := cfg.Allowlist.UnmarshalText([]byte(allowlist)); err != nil {
			s.T.Fatal(err)
		}
	}
	return cfg
}

// Serve connects an MCP client to a toolset that talks to the fake.
func (s *Server) Serve(tools func(*azdo.Client) []tool.Tool, allowlist string) *mcptest.Client {
	s.T.Helper()
	return mcptest.Serve(s.T, &tool.Server{Name: "azdotest", Version: "1", Tools: tools(azdo.New(s.Config(allowlist)))})
}
