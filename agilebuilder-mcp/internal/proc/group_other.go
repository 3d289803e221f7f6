//go:build !windows

package proc

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// group is a session. Its members also carry a marker in their environment,
// by which those that start a session of their own are found.
type group struct{ marker string }

func newGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{marker: "AGILEBUILDER_PROCESS_TREE=" + rand.Text()}
	cmd.Env = append(cmd.Environ(), g.marker)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return g, nil
}

func (*group) adopt(*os.Process) error { return nil }

func (*group) release() {}

func (g *group) kill(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // fails if none is left
	// One may fork between being seen and being ended.
	for range 10 {
		if !g.killMarked() {
			return
		}
	}
}

// killMarked reports whether it found any. It needs /proc, which macOS lacks.
func (g *group) killMarked() (found bool) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		if env, _ := os.ReadFile("/proc/" + e.Name() + "/environ"); bytes.Contains(env, []byte(g.marker)) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			found = true
		}
	}
	return found
}

// Shell returns the command that runs a script.
func Shell(ctx context.Context, script string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", script)
}

// LimitMemory has the system refuse this process more than extra further
// bytes. It needs /proc, and does nothing without.
func LimitMemory(extra uint64) {
	statm, _ := os.ReadFile("/proc/self/statm")
	const dataField = 5
	if fields := bytes.Fields(statm); len(fields) > dataField {
		pages, _ := strconv.ParseUint(string(fields[dataField]), 10, 64)
		limit := pages*uint64(os.Getpagesize()) + extra
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}) // fails if already lower
	}
}
