package scaffold

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/ejs"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/git"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/manifest"
	"example.invalid/agile-mcp.git/shared/fault"
)

// file is a file of the template and its place in the project.
type file struct {
	git.Entry
	dest     string // relative, with forward slashes
	replaces bool   // a file that the target already has
	done     bool
	dropped  bool
}

func (j *job) renderPath(ctx context.Context, source, where string) (string, error) {
	if !j.manifest.Enabled {
		return source, nil
	}
	rendered, err := j.sandbox.Render(ctx, ejs.Template{Source: source, Delimiter: j.manifest.Delimiter, Escape: j.escapeFor("", ""), Path: true})
	return rendered, j.blame(where, false, err)
}

// plan gives every file its place, and refuses places that are unsafe or taken.
func (j *job) plan(ctx context.Context, entries []git.Entry) error {
	taken := claims{}
	for _, e := range entries {
		if slices.Contains(manifest.FileNames, e.Path) {
			j.result.Skipped = append(j.result.Skipped, e.Path)
			continue
		}
		if e.Kind == git.Submodule {
			j.result.Skipped = append(j.result.Skipped, e.Path)
			j.warn("%s is a submodule, which is not copied.", e.Path)
			continue
		}
		rendered, err := j.renderPath(ctx, e.Path, "the name of "+e.Path)
		if err != nil {
			return err
		}
		f := &file{Entry: e}
		j.files = append(j.files, f)
		if j.missing != nil { // the name may be wrong for that reason alone
			continue
		}
		var problem string
		if f.dest, problem = host.clean(rendered); problem != "" {
			return fault.New(fault.InvalidArgument, `The template's file %s would become "%s", which %s.`, e.Path, rendered, problem).
				WithHint("Check the variables that its name uses, or correct the template.")
		}
		if other := taken.claim(host, f); other != nil {
			return fault.New(fault.Conflict, `The template's files %s and %s would collide, as "%s" and "%s".`, other.Path, f.Path, other.dest, f.dest).
				WithHint("Give the variables in their names different values, or correct the template.")
		}
	}
	return nil
}

// claims records which file first used each path, as itself or as a folder.
type claims map[string]claim

type claim struct {
	by       *file
	asFolder bool
}

// claim returns the file that is in f's way, if there is one.
func (c claims) claim(n naming, f *file) *file {
	key := n.fold(f.dest)
	if earlier, taken := c[key]; taken {
		return earlier.by
	}
	c[key] = claim{f, false}
	for dir := path.Dir(key); dir != "."; dir = path.Dir(dir) {
		if earlier, taken := c[dir]; !taken {
			c[dir] = claim{f, true}
		} else if !earlier.asFolder {
			return earlier.by
		}
	}
	return nil
}

// survey finds what the project would replace, and what would be in its way.
func (j *job) survey() error {
	occupied := j.target.checkEmpty()
	if occupied == nil {
		return nil
	}
	if !j.Overwrite && !j.DryRun {
		return occupied
	}
	if !j.Overwrite {
		j.warn("The target is not empty, so a real run needs overwrite: true.")
	}
	plainFolders := map[string]bool{".": true}
	for _, f := range j.files {
		for dir := path.Dir(f.dest); !plainFolders[dir]; dir = path.Dir(dir) {
			// Writing through a link could land anywhere, .git included.
			if info, err := os.Lstat(j.target.pathOf(dir)); err == nil && !info.IsDir() {
				return inTheWay(dir, "a file or link, where the template has a folder")
			}
			plainFolders[dir] = true
		}
		switch info, err := os.Lstat(j.target.pathOf(f.dest)); {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		case err != nil:
			return err
		case info.IsDir():
			return inTheWay(f.dest, "a folder, where the template has a file")
		default:
			f.replaces = true
		}
	}
	return nil
}

func inTheWay(name, what string) error {
	return fault.New(fault.Conflict, "In the target, %s is %s.", filepath.ToSlash(name), what).
		WithHint("Move it away, or choose another targetPath.").WithReason("TARGET_NOT_WRITABLE")
}

// linkTarget returns where a link should point, and false if that is not inside
// the project. Once cleaned it has .. only at its start, where the folders are
// real, so no chain of such links can lead out either.
func linkTarget(dest, to string) (string, bool) {
	to = path.Clean(strings.ReplaceAll(to, `\`, "/"))
	reached := path.Join(path.Dir(dest), to)
	if path.IsAbs(to) || strings.Contains(to, ":") {
		return "", false
	}
	_, problem := host.clean(reached)
	return to, reached == "." || problem == ""
}
