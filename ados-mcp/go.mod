module example.invalid/agile-mcp.git/ados-mcp

go 1.26.0

require (
	example.invalid/agile-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/Azure/go-ntlmssp v0.1.1
	github.com/alexbrainman/sspi v0.0.0-20250919150558-7d374ff0d59e
)
