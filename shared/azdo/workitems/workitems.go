// Package workitems is a toolset.
package workitems

import (
	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/tool"
)

// Tools returns the toolset.
func Tools(*azdo.Client) []tool.Tool { return nil }
