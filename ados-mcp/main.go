// Command ados-mcp is an MCP server for Azure DevOps Server, the self-hosted
// product. Its manual is docs/ados-mcp.md.
package main

import (
	"slices"

	"github.com/spf13/cobra"

	"example.invalid/agile-mcp.git/shared/app"
	"example.invalid/agile-mcp.git/shared/config"
	"example.invalid/agile-mcp.git/shared/credentials"
	"example.invalid/agile-mcp.git/shared/vault"
)

func main() {
	app.App[settings]{
		Name:    "ados-mcp",
		Summary: "Work with repositories, pull requests and more on a self-hosted Azure DevOps Server.",
		Server:  server,
		Doctor:  doctor,
		Commands: func(load app.Loader[settings]) []*cobra.Command {
			return []*cobra.Command{credentials.Command(func() (credentials.Slot, error) {
				env, err := load()
				if err != nil {
					return credentials.Slot{}, err
				}
				return env.Settings.slot()
			})}
		},
		Inherits: slices.Concat(vault.Variables, config.ProxyVariables),
	}.Main()
}
