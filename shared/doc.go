// Package shared holds what two or more agile-mcp servers need.
//
// It is not a public library, and its Go API may change in any commit. The
// product's interface, which stays compatible, is the servers' tools, commands
// and files.
package shared
