package repos

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/internal/pulls"
	"example.invalid/agile-mcp.git/shared/fault"
)

const maxChangedFiles = 50_000

// change is one file's change against the merge base.
type change struct {
	TrackingID   int    `json:"changeTrackingId"`
	Type         string `json:"changeType"`
	Item         item   `json:"item"`
	OriginalPath string `json:"originalPath"`
}

// is looks for one of the types, which combine as in "edit, rename".
func (c change) is(changeType string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(c.Type, " ", ""), ","), changeType)
}

// kind is add, delete, rename or edit.
func (c change) kind() string {
	for _, kind := range []string{"delete", "rename", "add"} {
		if c.is(kind) {
			return kind
		}
	}
	return "edit"
}

// path falls back for a deleted file, which may have only an original path.
func (c change) path() string { return cmp.Or(c.Item.Path, c.OriginalPath) }

func (c change) oldBlob() string {
	if c.kind() == "add" {
		return ""
	}
	return cmp.Or(c.Item.OriginalObjectID, c.Item.ObjectID)
}

func (c change) newBlob() string {
	if c.kind() == "delete" {
		return ""
	}
	return c.Item.ObjectID
}

// changeSet is the files that a pull request changes as of one push, by path.
type changeSet struct {
	repository azdo.Repository
	iteration  int
	files      []change
}

func (t tools) lastIteration(ctx context.Context, pr pulls.PullRequest) (last int, err error) {
	found, err := azdo.List[struct {
		ID int `json:"id"`
	}](ctx, t.Client, pr.Request("/iterations"))
	for _, iteration := range found.Items {
		last = max(last, iteration.ID)
	}
	if err == nil && last == 0 {
		err = fault.New(fault.Unavailable, "The service has not worked out the pull request's changes yet.").WithHint("Try again shortly.")
	}
	return last, err
}

// changeSet reads the files of an iteration, or of the last if that is 0.
func (t tools) changeSet(ctx context.Context, pr pulls.PullRequest, iteration int) (set changeSet, err error) {
	if iteration == 0 {
		if iteration, err = t.lastIteration(ctx, pr); err != nil {
			return set, err
		}
	}
	set = changeSet{repository: pr.Repository, iteration: iteration}
	req := pr.Request("/iterations/{}/changes", iteration)
	for skip := 0; ; {
		var answer struct {
			Entries  *[]change `json:"changeEntries"`
			NextSkip int       `json:"nextSkip"`
		}
		req.Query = url.Values{"$top": {"2000"}, "$skip": {strconv.Itoa(skip)}}
		if _, err := t.Read(ctx, req, &answer); err != nil {
			return set, err
		}
		if answer.Entries == nil {
			return set, azdo.Malformed("a list of changes")
		}
		// A rename may also be listed under its source.
		set.files = append(set.files, slices.DeleteFunc(*answer.Entries, func(c change) bool { return c.Item.isFolder() || c.is("sourceRename") && c.is("delete") })...)
		if answer.NextSkip <= skip {
			break
		}
		if skip = answer.NextSkip; skip >= maxChangedFiles {
			return set, fault.New(fault.TooLarge, "The pull request changes over %d files.", maxChangedFiles).WithHint("Fetch its branch with git.")
		}
	}
	slices.SortStableFunc(set.files, func(a, b change) int { return strings.Compare(a.path(), b.path()) })
	return set, nil
}

// find returns the index of a file, by its path or its former path.
func (s changeSet) find(path string) (int, error) {
	path = rooted(path)
	for _, name := range []func(change) string{change.path, func(c change) string { return c.OriginalPath }} {
		if i := slices.IndexFunc(s.files, func(c change) bool { return name(c) == path }); i >= 0 {
			return i, nil
		}
	}
	paths := make([]string, len(s.files))
	for i, c := range s.files {
		paths[i] = c.path()
	}
	return 0, fault.New(fault.NotFound, "The pull request does not change %q.", fault.Clip(path)).WithHint("%s", fault.Suggest(path, paths))
}
