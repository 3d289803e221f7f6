// Docs writes each server's settings and tool reference, taken from the built
// server, between the markers in docs/SERVER.md. With -check it only reports
// pages that are out of date.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"example.invalid/agile-mcp.git/scripts/internal/repo"
	"example.invalid/agile-mcp.git/shared/config"
)

func main() {
	check := flag.Bool("check", false, "fail if a page is out of date, and change nothing")
	flag.Parse()
	repo.Main(func(r repo.Repo) error {
		dir, err := os.MkdirTemp("", "docs")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		servers, err := r.Built(dir)
		if err = errors.Join(err, r.Build(dir)); err != nil {
			return err
		}
		for _, s := range servers {
			err = errors.Join(err, update(r, s, dir, *check))
		}
		return err
	})
}

func update(r repo.Repo, s repo.Server, home string, check bool) error {
	ask := func(into any, args ...string) error {
		out, err := r.RunIn(s.Name, []string{"HOME=" + home, "USERPROFILE=" + home}, s.Binary, append(args, s.AllTools...)...)
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(out), into)
	}
	var settings []config.Setting
	var tools []toolEntry
	path := r.Path("docs", s.Name+".md")
	old, err := os.ReadFile(path)
	if err = errors.Join(err, ask(&settings, "describe-settings"), ask(&tools, "tools", "--json")); err != nil {
		return err
	}
	page, err := fill(string(old), "settings", settingsTable(settings))
	if err == nil {
		page, err = fill(page, "tools", toolReference(tools))
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case page == string(old):
		return nil
	case check:
		return fmt.Errorf("%s is out of date: run 'go run ./scripts/docs'", path)
	}
	return os.WriteFile(path, []byte(page), 0o644)
}

// fill replaces what stands between a section's markers.
func fill(page, section, text string) (string, error) {
	start, end := "<!-- generated:"+section+" -->\n", "<!-- /generated -->"
	before, rest, _ := strings.Cut(page, start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("no markers for the %s", section)
	}
	return before + start + text + end + after, nil
}
