module example.invalid/agile-mcp.git/knbn-mcp

go 1.26.0

require (
	example.invalid/agile-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/rivo/uniseg v0.4.7
	go.yaml.in/yaml/v3 v3.0.6
)
