package git

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Kind is what an entry of a repository is.
type Kind int

// The kinds of entry.
const (
	File Kind = iota
	Executable
	Link
	Submodule
)

// Entry is a file of the commit.
type Entry struct {
	Path string // from the folder that was listed, with forward slashes
	Kind Kind
	Size int64

	object string
}

func (r *Repo) run(ctx context.Context, read func(io.Reader) error, args ...string) error {
	ctx, cancel := r.timed(ctx)
	defer cancel()
	return r.source.explain(run(ctx, r.dir, read, args...))
}

func prefixOf(dir string) string { return strings.TrimPrefix(dir+"/", "/") }

// List returns the files below a folder, or only the named ones. It stops as
// soon as they pass the limits.
func (r *Repo) List(ctx context.Context, dir string, names ...string) (entries []Entry, err error) {
	args := []string{"ls-tree", "-r", "-l", "-z", "HEAD", "--"}
	for _, name := range names {
		args = append(args, prefixOf(dir)+name)
	}
	if names == nil && dir != "" {
		args = append(args, prefixOf(dir))
	}
	err = r.run(ctx, func(out io.Reader) error {
		var total int64
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadSlice(0)
			if errors.Is(err, io.EOF) {
				return nil
			}
			facts, path, _ := strings.Cut(strings.TrimSuffix(string(line), "\x00"), "\t")
			fields := strings.Fields(facts) // mode, type, object, size
			if err != nil || len(fields) != 4 {
				return exitError{"its listing holds a path that is too long or malformed."}
			}
			e := Entry{Path: strings.TrimPrefix(path, prefixOf(dir)), Kind: kinds[fields[0]], object: fields[2]}
			e.Size, _ = strconv.ParseInt(fields[3], 10, 64) // a submodule has none
			if total += e.Size; total > r.limits.Bytes || len(entries) == r.limits.Files {
				return r.limits.TooLarge()
			}
			entries = append(entries, e)
		}
	}, args...)
	return entries, err
}

var kinds = map[string]Kind{"100755": Executable, "120000": Link, "160000": Submodule}

// Read returns the content of one small file.
func (r *Repo) Read(ctx context.Context, e Entry) (data []byte, err error) {
	err = r.run(ctx, func(out io.Reader) (err error) {
		data, err = io.ReadAll(out)
		return err
	}, "cat-file", "blob", e.object)
	return data, err
}

// Stream calls visit with each file below a folder, as a checkout would write
// it. The content of a link is where it points.
func (r *Repo) Stream(ctx context.Context, dir string, visit func(path string, size int64, content io.Reader) error) error {
	// This file outranks the repository's attributes, two of which would make
	// an archive differ from a checkout.
	info := filepath.Join(r.dir, ".git", "info")
	if err := os.MkdirAll(info, 0o777); err != nil {
		return err
	}
	attributes := filepath.Join(info, "attributes")
	if err := os.WriteFile(attributes, []byte("* -export-ignore -export-subst\n"), 0o666); err != nil {
		return err
	}
	defer os.Remove(attributes)
	args := []string{"archive", "--format=tar", "HEAD", "--"}
	if dir != "" {
		args = append(args, dir)
	}
	return r.run(ctx, func(out io.Reader) error {
		for archive := tar.NewReader(bufio.NewReaderSize(out, 64<<10)); ; {
			h, err := archive.Next()
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
			case h.Typeflag == tar.TypeReg:
				err = visit(strings.TrimPrefix(h.Name, prefixOf(dir)), h.Size, archive)
			case h.Typeflag == tar.TypeSymlink:
				err = visit(strings.TrimPrefix(h.Name, prefixOf(dir)), int64(len(h.Linkname)), strings.NewReader(h.Linkname))
			}
			if err != nil {
				return err
			}
		}
	}, args...)
}

// CopyGitDir copies .git to a new folder, as after an ordinary clone but
// without any credentials that the URL holds.
func (r *Repo) CopyGitDir(ctx context.Context, to string) error {
	if err := r.run(ctx, nil, "read-tree", "HEAD"); err != nil {
		return err
	}
	if public := withoutCredentials(r.source.URL); public != r.source.URL {
		if err := r.run(ctx, nil, "config", "remote.origin.url", public); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(filepath.Join(r.dir, ".git", "logs")); err != nil { // they quote the URL
		return err
	}
	return os.CopyFS(to, os.DirFS(filepath.Join(r.dir, ".git")))
}
