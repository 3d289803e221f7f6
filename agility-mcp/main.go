// Command agility-mcp is an MCP server for Digital.ai Agility, formerly
// VersionOne. Its manual is docs/agility-mcp.md.
package main

import (
	"slices"

	"github.com/spf13/cobra"

	"example.invalid/agile-mcp.git/agility-mcp/internal/tools"
	"example.invalid/agile-mcp.git/shared/app"
	"example.invalid/agile-mcp.git/shared/config"
	"example.invalid/agile-mcp.git/shared/credentials"
	"example.invalid/agile-mcp.git/shared/tool"
	"example.invalid/agile-mcp.git/shared/vault"
)

func main() {
	app.App[settings]{
		Name:    "agility-mcp",
		Summary: "Read and change work in Digital.ai Agility (VersionOne).",
		Server:  func(env app.Env[settings]) (*tool.Server, error) { return tools.Server(newClient(env)), nil },
		Doctor:  doctor,
		Commands: func(load app.Loader[settings]) []*cobra.Command {
			return []*cobra.Command{credentials.Command(func() (credentials.Slot, error) {
				env, err := load()
				return env.Settings.slot(), err
			})}
		},
		Inherits: slices.Concat(vault.Variables, config.ProxyVariables),
	}.Main()
}
