module example.invalid/agile-mcp.git/scripts

go 1.26.0

require (
	example.invalid/agile-mcp.git/shared v0.0.0-00010101000000-000000000000
	golang.org/x/mod v0.43.0
)
