module example.invalid/agile-mcp.git/agilebuilder-mcp

go 1.26.0

require (
	example.invalid/agile-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/dop251/goja v0.0.0-20261118204651-8dfece3d1e1d
	github.com/google/go-cmp v0.7.0
	github.com/google/uuid v1.6.0
	github.com/spf13/cobra v1.10.2
	github.com/tidwall/jsonc v0.3.3
	github.com/tidwall/sjson v1.2.11
	go.yaml.in/yaml/v3 v3.0.6
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
	mvdan.cc/sh/v3 v3.14.1
)
