// Package repo is what the scripts know about the workspace.
package repo

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Repo is the root folder of a checkout.
type Repo string

// Find returns the checkout that holds the working folder.
func Find() (Repo, error) {
	work, err := Repo("").Run("go", "env", "GOWORK")
	if err == nil && !filepath.IsAbs(work) {
		err = fmt.Errorf("run this inside the workspace")
	}
	return Repo(filepath.Dir(work)), err
}

// Main runs a script in the checkout, and exits with 1 if it fails.
func Main(script func(Repo) error) {
	log.SetFlags(0)
	r, err := Find()
	if err == nil {
		err = script(r)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Path returns a path in the checkout.
func (r Repo) Path(elem ...string) string {
	return filepath.Join(append([]string{string(r)}, elem...)...)
}

// Servers lists the servers' modules, whose names are also their commands'.
func (r Repo) Servers() []string {
	files, _ := filepath.Glob(r.Path("*-mcp", "go.mod")) // the pattern is valid
	for i, file := range files {
		files[i] = filepath.Base(filepath.Dir(file))
	}
	return files
}

// Modules lists the modules that depend on shared.
func (r Repo) Modules() []string { return append(r.Servers(), "scripts") }

// Prefix is what all module paths start with, without the last slash.
func (r Repo) Prefix() (string, error) {
	data, err := os.ReadFile(r.Path("shared", "go.mod"))
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(strings.Fields(string(data))[1], "/shared"), nil
}

// Run runs a program in the root and returns what it printed.
func (r Repo) Run(program string, args ...string) (string, error) {
	return r.RunIn("", nil, program, args...)
}

// RunIn is Run in a folder of the checkout, with more variables.
func (r Repo) RunIn(dir string, env []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = r.Path(dir)
	cmd.Env = append(cmd.Environ(), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// Server is a built server.
type Server struct {
	Name, Binary string
	// AllTools are the arguments that turn on every tool. Paths in them are
	// relative to the module.
	AllTools []string
}

// Build builds every server into dir, with further flags for "go build".
func (r Repo) Build(dir string, flags ...string) error {
	args := append([]string{"build", "-o", dir + string(filepath.Separator)}, flags...)
	for _, name := range r.Servers() {
		args = append(args, "./"+name)
	}
	_, err := r.RunIn("", []string{"CGO_ENABLED=0"}, "go", args...)
	return err
}

// Built describes the servers that [Repo.Build] put in dir.
func (r Repo) Built(dir string) ([]Server, error) {
	var servers []Server
	for _, name := range r.Servers() {
		text, err := os.ReadFile(r.Path(name, "testdata", "all-tools.args"))
		if err != nil {
			return nil, err
		}
		args := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
		servers = append(servers, Server{name, filepath.Join(dir, Executable(name, runtime.GOOS)), args})
	}
	return servers, nil
}

// Executable is the file name of a command on a system.
func Executable(name, goos string) string {
	if goos == "windows" {
		return name + ".exe"
	}
	return name
}
