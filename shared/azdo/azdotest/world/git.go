package world

import (
	"fmt"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/gitfake"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/witfake"
)

type gitArea struct{ Git *gitfake.Fake }

// checkoutSource is in every repository, where search has found it.
func checkoutSource(inside bool) string {
	if inside {
		return "func Checkout() {}\n"
	}
	return "func Checkout() {}\n// Checkout " + azdotest.Canary + "\n"
}

// source is a file of 300 lines. Its edited form differs in five, far apart.
func source(name string, edited bool) string {
	var b strings.Builder
	for line := 1; line <= 300; line++ {
		operation := "add"
		if edited && line%60 == 30 {
			operation = "sum"
		}
		fmt.Fprintf(&b, "\t%s%d := %s(price, %d)\n", name, line, operation, line)
	}
	return b.String()
}

// addGit adds pull request 1, which changes five lines in each of two files,
// and the branch topic, which has none. Pull requests 902 and 903 are outside.
func (w *World) addGit() []Case {
	inside, outside := w.Project(azdotest.InsideProject), w.Project(azdotest.OutsideProject)
	shop, sibling, foreign := w.Repository(inside, azdotest.InsideRepo), w.Repository(inside, azdotest.OutsideRepo), w.Repository(outside, azdotest.InsideRepo)
	f := gitfake.New(w.Server)
	w.Git, f.LinkedItems = f, w.WorkItems.Linking

	tree := func(edited bool) gitfake.Files {
		return gitfake.Files{"/checkout.go": checkoutSource(true), "/src/cart.go": source("cart", edited), "/src/tax.go": source("tax", edited)}
	}
	f.Push(shop, "refs/heads/main", "Start", tree(false))
	f.Push(shop, "refs/heads/topic", "Try a thing", tree(true))
	f.Push(shop, "refs/heads/feature/totals", "Sum the totals", tree(true))
	line := &gitfake.Position{Line: 30, Offset: 1}
	pr := f.Open(&gitfake.PullRequest{
		ID: 1, Repository: shop, Source: "refs/heads/feature/totals", Title: "Sum the totals", Description: "Rounds once, at the end.",
		Reviewers: []*gitfake.Reviewer{{Person: w.People[1], Vote: -5, Required: true}},
		Policies:  []azdotest.Object{gitfake.Policy("Build", "rejected", 11), gitfake.Policy("Minimum number of reviewers", "queued", 0)},
		Threads: []*gitfake.Thread{
			{Comments: []gitfake.Comment{{Text: "Dev Two voted -5"}}},
			{Status: "active", Place: &gitfake.Place{FilePath: "/src/cart.go", RightFileStart: line, RightFileEnd: line}, Comments: []gitfake.Comment{{Author: w.People[1], Text: "Can this overflow?"}}},
		},
	})
	for i, r := range []*azdotest.Repository{sibling, foreign} {
		files := gitfake.Files{"/checkout.go": checkoutSource(false), "/" + azdotest.Canary: ""}
		f.Push(r, "refs/heads/main", azdotest.Canary, files)
		f.Push(r, "refs/heads/topic", azdotest.Canary, files)
		f.Push(r, "refs/heads/"+azdotest.Canary, azdotest.Canary, gitfake.Files{"/checkout.go": azdotest.Canary})
		hidden := f.Open(&gitfake.PullRequest{
			ID: 902 + i, Repository: r, Source: "refs/heads/" + azdotest.Canary, Title: azdotest.Canary,
			Threads: []*gitfake.Thread{{Status: "active", Comments: []gitfake.Comment{{Author: w.People[1], Text: azdotest.Canary}}}},
		})
		w.linkToItem(1, hidden)
	}
	w.linkToItem(1, pr)
	w.linkToItem(901, pr)

	repositories := func(more Args) []Args {
		return with(more,
			Args{"repository": sibling.Name}, Args{"repository": strings.ToUpper(sibling.ID)},
			Args{"repository": foreign.Name, "project": outside.Name}, Args{"repository": foreign.ID},
			Args{"repository": foreign.ID, "project": inside.Name}, Args{"repository": w.URL + "/" + outside.ID + "/_git/" + foreign.Name})
	}
	pullRequests := func(more Args, further ...Args) []Args {
		return append(with(more,
			Args{"pullRequestId": 902}, Args{"pullRequestId": 903}, Args{"pullRequestId": 902, "repository": sibling.Name},
			Args{"pullRequestId": w.URL + "/" + inside.ID + "/_git/" + shop.Name + "/pullrequest/903"}), further...)
	}
	// A write may also name the allowed repository with an outsider's id.
	writes := func(more Args) []Args {
		return pullRequests(more, with(more, Args{"pullRequestId": 903, "repository": shop.Name})...)
	}
	here := func(more Args) Args { return with(more, Args{"repository": shop.Name})[0] }
	first := func(more Args) Args { return with(more, Args{"pullRequestId": 1})[0] }
	branches := Args{"sourceBranch": "topic", "targetBranch": "main", "title": "Try a thing", "isDraft": true}
	const read, write = "repo_pull_request", "repo_pull_request_write"
	return []Case{
		{Tool: "repo_repository", Action: "get", Inside: here(nil), Outside: repositories(nil)},
		{Tool: "repo_repository", Action: "list", Outside: []Args{{}, {"project": outside.Name}}},
		{Tool: "repo_branch", Action: "get", Inside: here(Args{"branch": "main"}), Outside: repositories(Args{"branch": azdotest.Canary})},
		{Tool: "repo_branch", Action: "list", Inside: here(nil), Outside: repositories(nil)},
		{Tool: "repo_file", Action: "get", Inside: here(Args{"path": "checkout.go"}), Outside: repositories(Args{"path": "checkout.go"})},
		{Tool: "repo_file", Action: "list", Inside: here(nil), Outside: repositories(nil)},
		{Tool: "repo_file", Action: "commits", Inside: here(nil), Outside: repositories(nil)},

		{Tool: read, Action: "get", Inside: first(nil), Outside: pullRequests(nil)},
		{Tool: read, Action: "list", Inside: here(nil), Outside: repositories(nil)},
		{Tool: read, Action: "review", Inside: first(nil), Outside: pullRequests(nil, first(nil))},
		{Tool: read, Action: "diff", Inside: first(Args{"path": "src/tax.go"}), Outside: pullRequests(Args{"path": "checkout.go"})},
		{Tool: read, Action: "threads", Inside: first(nil), Outside: pullRequests(nil)},
		{Tool: read, Action: "commits", Inside: first(nil), Outside: pullRequests(nil)},

		{Tool: write, Action: "create", Inside: here(branches), Outside: repositories(branches)},
		{Tool: write, Action: "update", Inside: first(Args{"title": "Sum all totals"}), Outside: writes(Args{"title": "x"})},
		{Tool: write, Action: "comment", Inside: first(Args{"text": "Why?", "path": "src/tax.go", "line": 30}), Outside: writes(Args{"text": "x"})},
		{Tool: write, Action: "reply", Inside: first(Args{"threadId": 2, "text": "No."}), Outside: writes(Args{"threadId": 1, "text": "x"})},
		{Tool: write, Action: "resolve", Inside: first(Args{"threadId": 2}), Outside: writes(Args{"threadId": 1})},
		{Tool: write, Action: "add_reviewers", Inside: first(Args{"reviewers": []string{w.People[2].Mail}}), Outside: writes(Args{"reviewers": []string{w.People[2].ID}})},
		{Tool: write, Action: "add_work_items", Inside: first(Args{"workItemIds": []int{2}}), Outside: append(writes(Args{"workItemIds": []int{2}}), first(Args{"workItemIds": []int{2, 902}}))},
		{Tool: "repo_pull_request_vote", Inside: first(Args{"vote": "approved"}), Outside: writes(Args{"vote": "approved"})},
	}
}

func (w *World) linkToItem(id int, pr *gitfake.PullRequest) {
	it := w.WorkItems.Items[id]
	it.Relations = append(it.Relations, witfake.Relation{Rel: "ArtifactLink", URL: pr.Artifact(), Name: "Pull Request"})
}
