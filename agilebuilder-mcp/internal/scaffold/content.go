package scaffold

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/ejs"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/git"
	"example.invalid/agile-mcp.git/shared/fault"
)

const (
	// sniffBytes is how far a NUL makes a file binary.
	sniffBytes = 8000
	// maxRenderBytes is the size of the largest file that may hold tags.
	maxRenderBytes = 4 << 20
)

// writeFiles streams the repository into the stage, and lists the files in the
// result. Only a file with tags is ever held in memory.
func (j *job) writeFiles(ctx context.Context) error {
	bySource := make(map[string]*file, len(j.files))
	for _, f := range j.files {
		bySource[f.Path] = f
	}
	room := j.opts.Limits.Bytes // filters and loops can make more than the listing showed
	buffered := bufio.NewReaderSize(nil, 64<<10)
	err := j.repo.Stream(ctx, j.dir, func(source string, size int64, content io.Reader) (err error) {
		f := bySource[source]
		if f == nil {
			return nil
		}
		f.done = true
		if f.Kind == git.Link {
			return j.writeLink(ctx, f, content)
		}
		buffered.Reset(content)
		if content, size, err = j.transform(ctx, f, buffered, size); err != nil {
			return err
		}
		if room -= size; room < 0 {
			return j.opts.Limits.TooLarge()
		}
		if j.stage == nil || j.missing != nil {
			_, err = io.Copy(io.Discard, content)
			return err
		}
		return j.stage.write(f.dest, f.Kind == git.Executable, content)
	})
	if err != nil {
		return err
	}
	var replacing, added []string
	for _, f := range j.files {
		switch {
		case !f.done:
			return fault.New(fault.BadResponse, "Git listed %s but did not deliver it.", f.Path).WithHint("Check the repository with git fsck.")
		case f.dropped:
			j.result.Skipped = append(j.result.Skipped, f.Path)
		case f.replaces:
			replacing = append(replacing, f.dest)
		default:
			added = append(added, f.dest)
		}
	}
	j.result.Files, j.result.Overwritten = slices.Concat(replacing, added), len(replacing)
	return nil
}

// transform returns what to write for a file, and its size.
func (j *job) transform(ctx context.Context, f *file, content *bufio.Reader, size int64) (io.Reader, int64, error) {
	if !j.manifest.Renders(f.Path) {
		return content, size, nil
	}
	opening := "<" + j.manifest.Delimiter
	// A failure to read comes again when the content is copied.
	if head, _ := content.Peek(sniffBytes); bytes.IndexByte(head, 0) >= 0 {
		isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
		if isUTF16 && bytes.Contains(bytes.ReplaceAll(head, []byte{0}, nil), []byte(opening)) {
			j.warn("%s is UTF-16, so its tags are not rendered; save it as UTF-8 in the template.", f.Path)
		}
		return content, size, nil
	}
	if size > maxRenderBytes {
		found := fault.New(fault.TooLarge, "%s holds tags but is over the limit of %d MiB for rendering.", f.Path, maxRenderBytes>>20).
			WithHint("Leave it out of the template's variables.filePatterns.")
		return &tagGuard{Reader: content, opening: []byte(opening), found: found}, size, nil
	}
	var source strings.Builder
	source.Grow(int(size))
	if _, err := content.WriteTo(&source); err != nil {
		return nil, 0, err
	}
	rendered, err := j.render(ctx, f, source.String())
	return strings.NewReader(rendered), int64(len(rendered)), err
}

func (j *job) render(ctx context.Context, f *file, source string) (string, error) {
	rendered, err := j.sandbox.Render(ctx, ejs.Template{Source: source, Delimiter: j.manifest.Delimiter, Escape: j.escapeFor(f.dest, source)})
	if err != nil || rendered == source {
		return rendered, j.blame(f.Path, true, err)
	}
	if problem := checkSyntax(f.dest, source, rendered); problem != "" {
		j.warn("%s is %s after rendering.", f.dest, problem)
	}
	if !utf8.ValidString(source) {
		j.warn("%s is not UTF-8. Its own bytes are kept, but the values in it are UTF-8.", f.dest)
	}
	return rendered, nil
}

// tagGuard passes on a file that is too large to render, and fails if it turns
// out to hold a tag.
type tagGuard struct {
	io.Reader
	opening, window []byte
	found           error
}

func (g *tagGuard) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	overlap := g.window[max(0, len(g.window)-len(g.opening)):]
	g.window = append(g.window[:copy(g.window, overlap)], p[:n]...)
	if bytes.Contains(g.window, g.opening) {
		return 0, g.found
	}
	return n, err
}

func (j *job) writeLink(ctx context.Context, f *file, content io.Reader) error {
	raw, err := io.ReadAll(io.LimitReader(content, maxPathBytes+1))
	if err != nil {
		return err
	}
	rendered, err := j.renderPath(ctx, string(raw), "the link "+f.Path)
	if err != nil || j.missing != nil {
		return err
	}
	to, inside := linkTarget(f.dest, rendered)
	switch {
	case !inside:
		f.dropped = true
		j.warn("The link %s is not copied, since it points outside the project or into .git.", f.Path)
	case j.stage == nil:
	case j.stage.link(f.dest, to) != nil: // Windows allows links only in Developer Mode
		j.warn("%s is a plain file that names its target, since links cannot be made here.", f.dest)
		return j.stage.write(f.dest, false, strings.NewReader(to))
	}
	return nil
}
