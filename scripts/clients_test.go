package scripts

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.invalid/agile-mcp.git/shared/mcptest"
)

// user is someone with the real clients installed, a new home and no network.
type user struct {
	t         *testing.T
	home, bin string
}

func (u user) command(dir, program string, args ...string) *exec.Cmd {
	cmd := mcptest.Offline(u.t, program, args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + u.home, "PATH=" + u.bin + ":/usr/bin:/bin"}
	return cmd
}

func (u user) run(dir, program string, args ...string) string {
	u.t.Helper()
	out, err := u.command(dir, program, args...).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func TestSlowRealClients(t *testing.T) {
	mcptest.Slow(t)
	u := user{t, t.TempDir(), t.TempDir()}
	claudeFile, codexFile := filepath.Join(u.home, ".claude.json"), filepath.Join(u.home, ".codex", "config.toml")
	const comment = "# my settings\n"
	for _, err := range []error{
		os.Symlink(filepath.Join(mcptest.NPM(t, "@anthropic-ai/claude-code-linux-x64"), "claude"), filepath.Join(u.bin, "claude")),
		os.Symlink(filepath.Join(mcptest.NPM(t, "@openai/codex"), "bin", "codex.js"), filepath.Join(u.bin, "codex")),
		os.Symlink(mcptest.Program(t, "node"), filepath.Join(u.bin, "node")),
		// Claude Code starts servers only in a folder that the user has trusted.
		os.WriteFile(claudeFile, fmt.Appendf(nil, `{"projects":{%q:{"hasTrustDialogAccepted":true}}}`, u.home), 0o600),
		os.Mkdir(filepath.Dir(codexFile), 0o700),
		os.WriteFile(codexFile, []byte(comment), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	bin := t.TempDir()
	servers, err := root.Built(bin)
	if err = errors.Join(err, root.Build(bin)); err != nil {
		t.Fatal(err)
	}
	for _, s := range servers {
		for client, file := range map[string]string{"claude": claudeFile, "codex": codexFile} {
			register := append([]string{"register", client}, s.AllTools...)
			u.run(root.Path(s.Name), s.Binary, append(register, "--read-only")...)
			u.run(root.Path(s.Name), s.Binary, register...)
			before := read(t, file)
			if u.run(root.Path(s.Name), s.Binary, register...); !bytes.Equal(before, read(t, file)) {
				t.Errorf("%s: registering with %s again changed its file", s.Name, client)
			}
		}
	}
	if !bytes.HasPrefix(read(t, codexFile), []byte(comment)) {
		t.Error("the comment is gone")
	}

	listing, codexTools := u.run(u.home, "claude", "mcp", "list"), u.codexTools()
	for _, s := range servers {
		_, line, _ := strings.Cut(listing, s.Binary)
		if line, _, _ = strings.Cut(line, "\n"); !strings.HasSuffix(line, " Connected") || strings.Contains(line, "--read-only") {
			t.Errorf("Claude Code does not connect to %s as last registered:\n%s", s.Name, listing)
		}
		want, _ := filepath.Glob(root.Path(s.Name, "testdata", "tools", "*.json"))
		if got := codexTools[strings.TrimSuffix(s.Name, "-mcp")]; got != len(want) {
			t.Errorf("Codex lists %d tools of %s, not %d", got, s.Name, len(want))
		}
	}
}

// codexTools counts each server's tools. Only Codex's app server starts them.
func (u user) codexTools() map[string]int {
	cmd := u.command(u.home, "codex", "app-server")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	hung := time.AfterFunc(2*time.Minute, func() { _ = stdout.Close() })
	defer func() {
		hung.Stop()
		_ = stdin.Close()
		_ = cmd.Wait()
	}()
	fmt.Fprintln(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	for dec := json.NewDecoder(bufio.NewReader(stdout)); ; {
		var m struct {
			ID     int
			Result struct {
				Data []struct {
					Name  string
					Tools map[string]json.RawMessage
				}
			}
		}
		if err := dec.Decode(&m); err != nil {
			u.t.Fatalf("Codex: %v", err)
		}
		switch m.ID {
		case 1:
			fmt.Fprintln(stdin, `{"method":"initialized"}`+"\n"+`{"id":2,"method":"mcpServerStatus/list","params":{}}`)
		case 2:
			counts := map[string]int{}
			for _, s := range m.Result.Data {
				counts[s.Name] = len(s.Tools)
			}
			return counts
		}
	}
}
