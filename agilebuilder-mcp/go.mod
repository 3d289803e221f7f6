module example.invalid/agile-mcp.git/agilebuilder-mcp

go 1.26.0

require (
	example.invalid/agile-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/dop251/goja v0.0.0-20261118204651-8dfece3d1e1d
	go.yaml.in/yaml/v3 v3.0.6
)
