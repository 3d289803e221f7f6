package main

import (
	"fmt"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/buildfake"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/gitfake"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/world"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

// BenchmarkLargePullRequest reads every page of the review of 2,000 files.
func BenchmarkLargePullRequest(b *testing.B) {
	w := world.New(b, azdotest.Options{})
	w.Unchecked = true
	before, after := gitfake.Files{}, gitfake.Files{}
	for i := range 2000 {
		var text strings.Builder
		for line := range 300 {
			fmt.Fprintf(&text, "\tvalue%d := compute(%d, %d)\n", line, i, line)
		}
		name := fmt.Sprintf("/pkg/file%04d.go", i)
		before[name], after[name] = text.String(), strings.Replace(text.String(), "value150", "renamed", 1)
	}
	w.Git.Push(w.Repositories[0], "refs/heads/main", "Before", before)
	w.Git.Push(w.Repositories[0], "refs/heads/large", "After", after)
	pr := w.Git.Open(&gitfake.PullRequest{Repository: w.Repositories[0], Source: "refs/heads/large", Title: "Large"})
	c := mcptest.Start(b, setup(b, w))
	for b.Loop() {
		for a := (args{"action": "review", "pullRequestId": pr.ID}); a["continuationToken"] != ""; {
			a["continuationToken"] = mcptest.Decode[struct{ ContinuationToken string }](c.OK("repo_pull_request", a)).ContinuationToken
		}
	}
	c.ReportPeakMemory(b)
}

// BenchmarkLargeLog diagnoses a build whose log has over 100 MB.
func BenchmarkLargeLog(b *testing.B) {
	w := world.New(b, azdotest.Options{})
	w.Builds.Add(&buildfake.Build{
		ID: 13, Pipeline: w.Builds.AddPipeline(w.Projects[0], w.Repositories[0], "large"), Result: "failed",
		Records: buildfake.FailedRecords(buildfake.FailedLog(1_500_000)),
	})
	c := mcptest.Start(b, setup(b, w, allTools))
	for b.Loop() {
		c.OK("pipelines_build", args{"action": "diagnose", "buildId": 13}).Has("TS2345")
	}
	c.ReportPeakMemory(b)
}
