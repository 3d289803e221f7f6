// Package repos is a toolset.
package repos

import (
	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/tool"
)

// Tools returns the toolset.
func Tools(*azdo.Client) []tool.Tool { return nil }

// VoteTools returns the tool that casts a vote.
func VoteTools(*azdo.Client) []tool.Tool { return nil }
