package repos_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/gitfake"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

type diffPage struct {
	Files             []struct{ Path, Change, Diff, Note string }
	ContinuationToken string
}

// open adds a pull request from one tree to another.
func (f fixture) open(before, after gitfake.Files, renames map[string]string) (pr *gitfake.PullRequest) {
	f.change(func() {
		source := fmt.Sprint("refs/heads/b", len(f.Git.PullRequests))
		f.Git.Push(f.repo, "refs/heads/main", "Before", before)
		f.Git.Push(f.repo, source, "After", after)
		pr = f.Git.Open(&gitfake.PullRequest{Repository: f.repo, Source: source, Title: "Change", Renames: renames})
	})
	return pr
}

// patch joins the diffs of all pages.
func (f fixture) patch(a args) (patch string, pages int) {
	var b strings.Builder
	for a = maps.Clone(a); a["continuationToken"] != ""; pages++ {
		page := mcptest.Decode[diffPage](f.OK(read, a))
		for _, file := range page.Files {
			b.WriteString(file.Diff)
		}
		a["continuationToken"] = page.ContinuationToken
	}
	return b.String(), pages
}

// checkApplies has git apply a patch to one tree, which must give the other.
func checkApplies(t *testing.T, patch string, before, after gitfake.Files) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range before {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(content), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	git := exec.Command(mcptest.Program(t, "git"), "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", "-")
	git.Dir, git.Stdin, git.Env = dir, strings.NewReader(patch), append(os.Environ(), "HOME="+dir, "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, out, patch)
	}
	got := gitfake.Files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			got["/"+name] = string(content)
		}
		return err
	})
	if diff := cmp.Diff(after, got); err != nil || diff != "" {
		t.Errorf("%v %s\n%s", err, diff, patch)
	}
}

func TestReview(t *testing.T) {
	f := start(t)
	f.change(func() {
		status := func(id int, state string) azdotest.Object {
			return azdotest.Object{"id": id, "state": state, "context": azdotest.Object{"genre": "scan", "name": "licences"}}
		}
		f.pr.Statuses = []azdotest.Object{status(1, "pending"), status(2, "failed")}
	})
	f.together(4, "/evaluations", "/statuses", "/workitems", "/iterations")
	r := f.OK(read, onFirst("review", nil)).Has(
		`"vote":"waitingForAuthor"`, `{"name":"Build: storefront-ci","status":"rejected","blocking":true,"buildId":11}`,
		`"statuses":[{"name":"scan/licences","status":"failed"}]`, `"workItems":[{"id":1,"type":"Bug","title":"Checkout fails","state":"Active"}]`,
		`"threads":[{"threadId":2,"status":"active","path":"/src/cart.go","line":30,`, `"fileCount":2`, `+\ttax270 := sum(price, 270)`,
	).Lacks("continuationToken", "unavailable", "laterFiles")
	if t.Logf("%d bytes, %d requests", len(r.Text), len(f.Requests())); len(r.Text) > 6000 {
		t.Error("the budget is 6,000 bytes")
	}
	f.together(4, "/blobs/{id}")
	f.OK(read, onFirst("review", nil))
}

func TestAnUnreadablePartDoesNotFailTheRest(t *testing.T) {
	for route, part := range map[string]string{
		"/evaluations": "policies", "/statuses": "statuses", "workitemsbatch": "workItems", "/threads": "threads", "/iterations": "files", "/changes": "files",
	} {
		f := start(t)
		f.Inject(func(r *azdotest.Request) azdotest.Fault {
			if strings.HasSuffix(r.Pattern, route) {
				return azdotest.Status(http.StatusForbidden)
			}
			return nil
		})
		r := f.OK(read, onFirst("review", nil)).Has(`"unavailable":{"`+part+`":{"code":"forbidden"`).Lacks(`"`+part+`":[`, azdotest.RawText)
		if n := len(mcptest.Decode[struct{ Unavailable args }](r).Unavailable); n != 1 {
			t.Errorf("%s took other parts with it: %s", route, r.Text)
		}
	}
}

func TestDiffsOfEveryKindApply(t *testing.T) {
	f := start(t)
	before := gitfake.Files{
		"/crlf.cs": "\uFEFFa\r\nb\r\nc\r\n", "/gone.txt": "bye\n", "/gone empty": "", "/old name.go": "same\n", "/moved.go": "1\n2\n3\n4\n",
		"/no-eol": "a\nb", "/endings.txt": "a\nb\n", "/emptied": "x\n", "/dashes.sql": "-- a\n-- b\n",
	}
	after := gitfake.Files{
		"/crlf.cs": "\uFEFFa\r\nB\r\nc\r\n", "/new dir/日本語.md": "hello", "/new empty": "", "/new name.go": "same\n", "/lib/moved.go": "1\n2\n3\nfour\n",
		"/no-eol": "a\nb\n", "/endings.txt": "a\r\nb\r\n", "/emptied": "", "/dashes.sql": "++ a\n-- b\n@@ c\n",
	}
	pr := f.open(before, after, map[string]string{"/new name.go": "/old name.go", "/lib/moved.go": "/moved.go"})
	review := args{"action": "review", "pullRequestId": pr.ID}
	f.OK(read, review).Has(`"path":"/lib/moved.go","change":"rename","oldPath":"/moved.go"`, `"path":"/gone.txt","change":"delete"`, "Only line endings differ")
	f.OK(read, args{"action": "diff", "pullRequestId": pr.ID, "path": "moved.go"}).Has("+four").Lacks("crlf")
	patch, _ := f.patch(review)
	checkApplies(t, patch, before, after)
}

func TestFilesThatHaveNoDiff(t *testing.T) {
	f := start(t)
	pr := f.open(gitfake.Files{"/a.png": "\x00one"}, gitfake.Files{"/a.png": "\x00two", "/big": strings.Repeat("x\n", 1<<20), "/latin": "caf\xe9\n", "/ok": "fine\n"}, nil)
	f.OK(read, args{"action": "review", "pullRequestId": pr.ID}).Has(`"change":"edit","note":"Binary."`, `"change":"add","note":"Over 1 MiB`, "Not UTF-8", "+fine")
	f.Inject(func(r *azdotest.Request) azdotest.Fault {
		if strings.Contains(r.Pattern, "blobs") {
			return azdotest.Status(http.StatusForbidden)
		}
		return nil
	})
	f.OK(read, args{"action": "review", "pullRequestId": pr.ID}).Has(`{"path":"/ok","change":"add","error":{"code":"forbidden"`)
	f.Fails(fault.Forbidden, read, args{"action": "diff", "pullRequestId": pr.ID, "path": "ok"})
}

func TestRandomDiffsApplyAcrossPages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	line := func() string {
		return []string{"}\n", "\n", "x\r\n", fmt.Sprintln("line", random.IntN(500)), strings.Repeat("é", random.IntN(900)) + "\n"}[min(random.IntN(40)/8+random.IntN(2), 4)%5]
	}
	before, after := gitfake.Files{}, gitfake.Files{}
	for i := range 25 {
		var lines []string
		for range random.IntN(40) {
			lines = append(lines, line())
		}
		name := fmt.Sprint("/f", i)
		before[name] = strings.Join(lines, "")
		for range 1 + random.IntN(6) {
			at := random.IntN(len(lines) + 1)
			lines = slices.Replace(lines, at, min(at+random.IntN(3), len(lines)), line())
		}
		after[name] = strings.TrimSuffix(strings.Join(lines, ""), []string{"", "\n"}[i%2])
	}
	f := start(t)
	pr := f.open(before, after, nil)
	patch, pages := f.patch(args{"action": "review", "pullRequestId": pr.ID, "maxBytes": 1500})
	if whole, _ := f.patch(args{"action": "review", "pullRequestId": pr.ID, "maxBytes": 200_000}); patch != whole || pages < 20 {
		t.Errorf("%d pages do not add up to the whole", pages)
	}
	checkApplies(t, patch, before, after)
}

func TestAContinuationStaysOnItsPush(t *testing.T) {
	f := start(t)
	first := mcptest.Decode[diffPage](f.OK(read, onFirst("review", args{"maxBytes": 1500})).Has(`"laterFiles":["/src/tax.go"]`))
	f.change(func() { f.Git.Push(f.repo, f.pr.Source, "Start over", gitfake.Files{"/other": "x"}) })
	f.OK(read, onFirst("review", args{"continuationToken": first.ContinuationToken})).Has("tax270").Lacks("/other", "reviewers")
	for _, token := range []string{"x", "1.2", "1.9.0", "1.0.99999", "0.0.0", "1.-1.0"} {
		f.Fails(fault.InvalidArgument, read, onFirst("review", args{"continuationToken": token}))
	}
}

func TestALargeReviewStaysSmall(t *testing.T) {
	f := start(t)
	after := gitfake.Files{}
	for i := range 2100 {
		after[fmt.Sprintf("/pkg/file%04d.go", i)] = strings.Repeat(fmt.Sprintf("\tline of \"file\" %d\n", i), 30)
	}
	pr := f.open(nil, after, nil)
	f.change(func() {
		pr.Description = strings.Repeat("x", 4000)
		for range 100 {
			pr.Threads = append(pr.Threads, &gitfake.Thread{Status: "active", Comments: slices.Repeat([]gitfake.Comment{{Author: f.People[1], Text: strings.Repeat("y", 900)}}, 8)})
		}
	})
	r := f.OK(read, args{"action": "review", "pullRequestId": pr.ID}).Has(`"fileCount":2100`, `"threadsTruncated":true`, "continuationToken")
	if n := len(f.Requests()); len(r.Text) > 32_000 || n > 40 {
		t.Errorf("%d bytes in %d requests", len(r.Text), n)
	}
	f.OK(read, args{"action": "diff", "pullRequestId": pr.ID, "path": "pkg/file2099.go"}).Has("2099")
	f.OK(read, args{"action": "threads", "pullRequestId": pr.ID}).Has(`"nextSkip":3`)
}
