// Package scripts holds the tests that span all servers. The commands below it
// maintain the workspace; they are Go so that they run on Windows too.
package scripts
