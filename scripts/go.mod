module example.invalid/agile-mcp.git/scripts

go 1.26.0
