package scaffold

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/git"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/safefile"
)

const stagePrefix = ".agilebuilder-stage-"

// stage is a folder on the target's own file system. It holds the project in
// new/ until that is complete, and then in old/ the files that it replaced.
type stage struct {
	target *target
	root   *os.Root // the target's base; every name here is relative to it
	dir    string

	folder     *os.Root // the folder last written to, since files arrive in order
	folderName string

	undo     []func() error
	wasEmpty bool // the target, just before the project arrived
	replaced bool // old/ is in use
	stranded bool // and is all that is left of some file
}

func newStage(t *target) (*stage, error) {
	root, err := os.OpenRoot(t.base)
	if err != nil {
		return nil, fault.From(err).WithReason("TARGET_NOT_WRITABLE")
	}
	s := &stage{target: t, root: root, dir: stagePrefix + strings.ToLower(rand.Text()[:8])}
	err = root.MkdirAll(s.staged("."), 0o777)
	if err == nil { // a hook's "git add" must not pick the stage up
		err = root.WriteFile(filepath.Join(s.dir, ".gitignore"), []byte("*\n"), 0o666)
	}
	if err != nil {
		s.close()
		return nil, fault.New(fault.From(err).Code, "Nothing can be written in %s: %v.", t.base, errors.Unwrap(err)).
			WithHint("Check its permissions, or choose another targetPath.").WithReason("TARGET_NOT_WRITABLE")
	}
	return s, nil
}

func (s *stage) staged(name string) string { return filepath.Join(s.dir, "new", name) }
func (s *stage) placed(name string) string { return filepath.Join(s.target.rest, name) }
func (s *stage) pathOf(name string) string { return filepath.Join(s.root.Name(), s.staged(name)) }

func (s *stage) enter(dir string) (err error) {
	if s.folder != nil && s.folderName == dir {
		return nil
	}
	s.leave()
	if err := s.root.MkdirAll(s.staged(dir), 0o777); err != nil {
		return err
	}
	s.folderName = dir
	s.folder, err = s.root.OpenRoot(s.staged(dir))
	return err
}

// leave lets go of the current folder, which Windows could not move otherwise.
func (s *stage) leave() {
	if s.folder != nil {
		_ = s.folder.Close()
		s.folder = nil
	}
}

func (s *stage) write(name string, executable bool, content io.Reader) error {
	if err := s.enter(path.Dir(name)); err != nil {
		return err
	}
	perm := fs.FileMode(0o666)
	if executable {
		perm = 0o777
	}
	f, err := s.folder.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) {
		return fault.New(fault.Conflict, "On this file system, %s is the same as another of the template's files.", name).
			WithHint("Give them names that differ in more than case.")
	} else if err != nil {
		return err
	}
	// Hiding ReadFrom spares a new buffer for every file.
	_, err = io.Copy(struct{ io.Writer }{f}, content)
	return errors.Join(err, f.Close())
}

func (s *stage) link(name, to string) error {
	if err := s.enter(path.Dir(name)); err != nil {
		return err
	}
	return s.root.Symlink(filepath.FromSlash(to), s.staged(name))
}

// place moves the project to the target. After a failure, call rollBack.
func (s *stage) place(overwrite bool) error {
	s.leave()
	occupied := s.target.checkEmpty()
	if s.wasEmpty = occupied == nil; !s.wasEmpty && !overwrite {
		return occupied
	}
	parent := ""
	for _, part := range splitPath(filepath.Dir(s.target.rest)) {
		parent = filepath.Join(parent, part)
		if dir := parent; s.root.Mkdir(dir, 0o777) == nil { // a real failure shows in the move
			s.undo = append(s.undo, func() error {
				_ = s.root.Remove(dir) // another project may have arrived in it
				return nil
			})
		}
	}
	return s.move(".", overwrite)
}

// move renames a whole folder where it can, and merges where it must.
func (s *stage) move(name string, overwrite bool) error {
	from, to := s.staged(name), s.placed(name)
	ours, err := s.root.Lstat(from)
	if err != nil {
		return err
	}
	theirs, err := s.root.Lstat(to)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case ours.IsDir() && theirs.IsDir() && name != gitDir:
		return s.merge(name, overwrite)
	case ours.IsDir() || theirs.IsDir() || !overwrite:
		return inTheWay(name, "something that appeared while the project was being rendered")
	default:
		if ours.Mode().IsRegular() && theirs.Mode().IsRegular() { // a private .env stays private
			_ = s.root.Chmod(from, theirs.Mode().Perm()|ours.Mode().Perm()&0o111) // some file systems have no modes
		}
		if err := s.setAside(name); err != nil {
			return err
		}
	}
	if err := s.rename(from, to); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { return s.remove(to) })
	return nil
}

func (s *stage) merge(dir string, overwrite bool) error {
	entries, err := os.ReadDir(s.pathOf(dir))
	for _, e := range entries {
		if err := s.move(filepath.Join(dir, e.Name()), overwrite); err != nil {
			return err
		}
	}
	return err
}

func (s *stage) setAside(name string) error {
	backup := filepath.Join(s.dir, "old", name)
	if err := s.root.MkdirAll(filepath.Dir(backup), 0o700); err != nil {
		return err
	}
	if err := s.rename(s.placed(name), backup); err != nil {
		return fault.New(fault.Conflict, "%s cannot be replaced: %v.", s.target.pathOf(name), errors.Unwrap(err)).
			WithHint("Close the program that has it open, or check its folder's permissions.").WithReason("TARGET_NOT_WRITABLE")
	}
	s.replaced = true
	s.undo = append(s.undo, func() error { return s.rename(backup, s.placed(name)) })
	return nil
}

func (s *stage) rename(from, to string) error {
	return safefile.Retry(func() error { return s.root.Rename(from, to) })
}

func (s *stage) remove(name string) error {
	return safefile.Retry(func() error { return s.root.RemoveAll(name) })
}

// checkLinks follows each new link, which may pass through an older one of the
// target's and so leave it after all.
func (s *stage) checkLinks(files []*file) error {
	project, err := s.root.OpenRoot(s.target.rest)
	if err != nil {
		return err
	}
	defer project.Close()
	for _, f := range files {
		if f.Kind != git.Link || f.dropped {
			continue
		}
		if _, err := project.Stat(filepath.FromSlash(f.dest)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.New(fault.Conflict, "The link %s cannot be followed inside the target: %v.", f.dest, errors.Unwrap(err)).
				WithHint("Use an empty target, or correct the template.")
		}
	}
	return nil
}

// beforeHook takes the stage out of the hook's sight if it holds no backup,
// and arranges for a rollback to remove what the hook adds beside the project.
func (s *stage) beforeHook() {
	if !s.replaced {
		_ = s.remove(s.dir) // close tries again
	}
	if !s.wasEmpty {
		return
	}
	s.undo = append(s.undo, func() error {
		entries, err := os.ReadDir(s.target.pathOf(""))
		for _, e := range entries {
			if !strings.HasPrefix(e.Name(), stagePrefix) {
				err = errors.Join(err, s.remove(s.placed(e.Name())))
			}
		}
		return err
	})
}

// rollBack undoes place and returns cause, or an error that says what is left.
func (s *stage) rollBack(cause error) error {
	var failures error
	for _, undo := range slices.Backward(s.undo) {
		failures = errors.Join(failures, undo())
	}
	if failures == nil {
		return cause
	}
	e := fault.From(cause)
	left := fault.New(fault.OutcomeUnknown, "%s Restoring the target failed too: %s.", e.Message, fault.From(failures).Message).WithReason(e.Reason)
	if s.stranded = s.replaced; s.stranded {
		return left.WithHint("Check %s. The files that were replaced are in %s.", s.target.given, filepath.Join(s.root.Name(), s.dir, "old"))
	}
	return left.WithHint("Check %s, and remove what is left of the project.", s.target.given)
}

func (s *stage) close() {
	s.leave()
	if !s.stranded {
		_ = s.remove(s.dir) // a leftover is harmless, and no reason to report a failure
	}
	_ = s.root.Close()
}
