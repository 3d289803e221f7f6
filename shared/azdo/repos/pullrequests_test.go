package repos_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/gitfake"
	"example.invalid/agile-mcp.git/shared/fault"
)

func create(changes args) args {
	a := args{"action": "create", "repository": shop, "sourceBranch": "topic", "targetBranch": "refs/heads/main", "title": "Improve search caching"}
	maps.Copy(a, changes)
	return a
}

func onFirst(action string, more args) args {
	a := args{"action": action, "pullRequestId": 1}
	maps.Copy(a, more)
	return a
}

func TestCreate(t *testing.T) {
	f := start(t)
	f.together(2, "/refs")
	r := f.OK(write, create(args{"isDraft": true, "description": strings.Repeat("😀", 2000)}))
	r.Is(fmt.Sprintf(`{"pullRequestId":4,"url":"%s/Web%%20Shop/_git/storefront/pullrequest/4","title":"Improve search caching","status":"active",
		"sourceBranch":"topic","targetBranch":"main","isDraft":true,"project":{"id":%q,"name":"Web Shop"},"repository":{"id":%q,"name":"storefront"}}`,
		f.URL, f.repo.Project.ID, f.repo.ID))
	if n := len(f.Requests()); n > 4 || len(r.Text) > 600 {
		t.Errorf("took %d requests and %d bytes; the budget is 4 and 600", n, len(r.Text))
	}
}

func TestCreateRefusesBeforeWriting(t *testing.T) {
	f := start(t)
	f.Fails(fault.InvalidArgument, write, create(args{"sourceBranch": "main"}))
	f.Fails(fault.NotFound, write, create(args{"sourceBranch": "top"})).Has(`\"top\"`, "Push")
	f.Fails(fault.NotFound, write, create(args{"targetBranch": "Main"}))
	f.Fails(fault.InvalidArgument, write, create(args{"title": strings.Repeat("😀", 201)}))
	f.Fails(fault.InvalidArgument, write, create(args{"description": strings.Repeat("😀", 2000) + "x"}))
	f.Fails(fault.InvalidArgument, write, create(args{"draft": true})).Has("isDraft")
	f.Serve(tools, "").Fails(fault.NotAllowed, write, create(nil)).Has("the allowlist")
	if sent := f.writes(); sent != nil {
		t.Errorf("wrote %v", sent)
	}
}

func TestAFailedCreateNamesThePullRequest(t *testing.T) {
	for name, tc := range map[string]struct {
		fault azdotest.Fault
		want  string
	}{
		"lost answer": {azdotest.LoseAnswer, "pullrequest/4"},
		"cut body":    {azdotest.CutBody, "pullrequest/4"},
		"503":         {azdotest.Status(http.StatusServiceUnavailable), "List the pull requests"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			f.Inject(func(r *azdotest.Request) azdotest.Fault {
				if r.IsWrite {
					return tc.fault
				}
				return nil
			})
			f.Fails(fault.OutcomeUnknown, write, create(nil)).Has(tc.want)
			if n := len(f.writes()); n != 1 {
				t.Errorf("sent the write %d times", n)
			}
		})
	}
	start(t).Fails(fault.Conflict, write, create(args{"sourceBranch": "feature/totals"})).Has("Pull request 1 is active", "/pullrequest/1")
}

func TestUpdateSendsOnlyWhatIsGiven(t *testing.T) {
	f := start(t)
	f.change(func() { f.pr.IsDraft = true })
	f.OK(write, onFirst("update", args{"repository": shop, "title": "New"})).Has(`"title":"New"`, `"isDraft":true`)
	f.OK(write, onFirst("update", args{"description": ""})).Lacks("description")
	f.OK(write, onFirst("update", args{"isDraft": false, "title": nil})).Has(`"isDraft":false`)
	f.Fails(fault.InvalidArgument, write, onFirst("update", nil))
	f.Fails(fault.InvalidArgument, write, onFirst("update", args{"title": " "}))
	f.Fails(fault.InvalidArgument, write, onFirst("update", args{"title": "x", "targetBranch": "topic"}))
	f.Fails(fault.InvalidArgument, write, onFirst("update", args{"status": "completed"}))
	if got, want := f.writes(), []string{`{"title":"New"}`, `{"description":""}`, `{"isDraft":false}`}; !slices.Equal(got, want) {
		t.Errorf("sent %v, want %v", got, want)
	}
	f.change(func() { f.pr.Status = "completed" })
	f.Fails(fault.Conflict, write, onFirst("update", args{"title": "Late"}))
}

func TestGetAndList(t *testing.T) {
	f := start(t)
	long := strings.Repeat("x", 500)
	f.change(func() {
		f.Git.Open(&gitfake.PullRequest{Repository: f.repo, Source: "refs/heads/topic", Title: "Old", Status: "abandoned", Description: long, Author: f.People[1]})
	})
	for _, id := range []any{4, "!4", f.URL + "/Web%20Shop/_git/storefront/pullrequest/4?_a=files"} {
		f.OK(read, args{"action": "get", "pullRequestId": id}).Has(long).Lacks("descriptionTruncated")
	}
	f.OK(read, onFirst("get", nil)).Has(`"reviewers":[{"name":"Dev Two","vote":"waitingForAuthor","required":true}]`)
	f.Fails(fault.NotFound, read, args{"action": "get", "pullRequestId": 77})
	f.Fails(fault.NotFound, read, args{"action": "get", "pullRequestId": 903, "repository": shop}).Lacks(azdotest.Canary)
	f.Serve(tools, "").Fails(fault.NotFound, read, args{"action": "get", "pullRequestId": 902, "repository": shop})
	f.Serve(tools, "").Fails(fault.NotFound, read, onFirst("get", args{"project": azdotest.OutsideProject}))

	list := func(filter args) args {
		maps.Copy(filter, args{"action": "list", "repository": shop})
		return filter
	}
	f.OK(read, list(args{})).Has("Sum the totals").Lacks(`"Old"`, "nextSkip", "descriptionTruncated")
	f.OK(read, list(args{"status": "all", "top": 1})).Has(`"Old"`, `"descriptionTruncated":true`, `"nextSkip":1`)
	f.OK(read, list(args{"status": "all", "top": 1, "skip": 2})).Is(`{"items":[]}`)
	f.OK(read, list(args{"status": "all", "sourceBranch": "topic", "targetBranch": "main"})).Has(`"Old"`).Lacks("totals")
	f.OK(read, list(args{"status": "all", "mine": "created"})).Has("totals").Lacks(`"Old"`)
	f.OK(read, list(args{"mine": "reviewing"})).Is(`{"items":[]}`)

	f.change(func() {
		for i := range 44 {
			f.Git.Push(f.repo, f.pr.Source, fmt.Sprint("Step ", i), nil)
		}
	})
	f.OK(read, onFirst("commits", args{"skip": 19, "top": 2})).Has(`"Step 24"`, `"Step 23"`, `"nextSkip":21`)
	f.OK(read, onFirst("commits", args{"skip": 44})).Has("Sum the totals").Lacks("Step", "nextSkip")
}

func TestComments(t *testing.T) {
	f := start(t)
	f.change(func() {
		f.Git.Push(f.repo, f.pr.Source, "More", gitfake.Files{"/new.md": "one\r\n😀 two\r\n", "/src/tax.go": "x\n"})
	})
	f.OK(write, onFirst("comment", args{"text": "Try this.", "path": "new.md", "line": 1, "endLine": 2, "suggestion": "```go\nx\n```\n"})).Has(`"threadId":3`, "discussionId=3")
	f.OK(write, onFirst("comment", args{"text": "Why remove it?", "path": "/src/cart.go", "line": 300, "side": "old"}))
	f.OK(write, onFirst("comment", args{"text": "Fine."}))
	f.change(func() {
		th := f.pr.Threads[2]
		if got := fmt.Sprint(th.Place.FilePath, *th.Place.RightFileStart, *th.Place.RightFileEnd, *th.Tracking); got != "/new.md{1 1} {2 7} {1 {2 2}}" {
			t.Errorf("anchored at %s", got)
		}
		if got := th.Comments[0].Text; got != "Try this.\n\n````suggestion\n```go\nx\n```\n````" {
			t.Errorf("wrote %q", got)
		}
	})
	f.OK(write, onFirst("reply", args{"threadId": 2, "text": "It cannot."}))
	f.OK(write, onFirst("resolve", args{"threadId": 2})).Has(`"status":"fixed"`)
	f.OK(read, onFirst("threads", nil)).Has("It cannot.", `"line":1,"endLine":2`, `"line":300,"side":"old"`, "Fine.").Lacks("voted")
	f.OK(read, onFirst("review", nil)).Has("Fine.").Lacks("It cannot.")
	f.Fails(fault.NotFound, write, onFirst("reply", args{"threadId": 99, "text": "x"})).Has("no thread 99")

	f.Requests()
	f.Fails(fault.NotFound, write, onFirst("comment", args{"text": "x", "path": "src/Tax.go"})).Has("/src/tax.go")
	for _, wrong := range []args{
		{"line": 1}, {"path": "new.md", "line": 3}, {"path": "new.md", "line": 1, "side": "old"}, {"path": "src/cart.go", "line": 1},
		{"path": "new.md", "suggestion": "x"}, {"path": "new.md", "line": 2, "endLine": 1},
	} {
		wrong["text"] = "x"
		f.Fails(fault.InvalidArgument, write, onFirst("comment", wrong))
	}
	if sent := f.writes(); sent != nil {
		t.Errorf("wrote %v", sent)
	}
}

func TestReviewersKeepTheirVotesAndRoles(t *testing.T) {
	f := start(t)
	f.Fails(fault.NotFound, write, onFirst("add_reviewers", args{"reviewers": []string{"Dev Three", "Nobody"}}))
	f.OK(write, onFirst("add_reviewers", args{"reviewers": []string{"dev.two@example.com", "Dev Three <dev.three@example.com>", f.People[2].ID}})).
		Has(`[{"name":"Dev Two","vote":"waitingForAuthor","required":true},{"name":"Dev Three","vote":"none"}]`)
	if sent := f.writes(); len(sent) != 1 || strings.Count(sent[0], "id") != 1 {
		t.Errorf("wrote %v", sent)
	}
	f.change(func() { f.pr.Reviewers = []*gitfake.Reviewer{{Person: f.People[0], Required: true}} })
	f.OK("repo_pull_request_vote", args{"pullRequestId": 1, "vote": "rejected"}).Has(`{"name":"Dev One","vote":"rejected","required":true}`)
}

func TestAddWorkItems(t *testing.T) {
	f := start(t)
	f.OK(write, onFirst("add_work_items", args{"workItemIds": []any{1, "AB#2"}})).Has(`"linked":[1,2]`)
	if sent := f.writes(); len(sent) != 1 {
		t.Errorf("item 1 was linked already, but wrote %v", sent)
	}
	f.OK(read, onFirst("review", nil)).Has("Checkout fails", "Pay by card")
	f.Inject(func(r *azdotest.Request) azdotest.Fault {
		if r.IsWrite && strings.HasSuffix(r.Path, "/3") {
			return azdotest.Status(http.StatusForbidden)
		}
		return nil
	})
	f.OK(write, onFirst("add_work_items", args{"workItemIds": []int{3, 4}})).Has(`"linked":[4]`, `"failed":[{"id":3,"error":{"code":"forbidden"`)
}
