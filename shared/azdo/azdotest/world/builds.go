package world

import (
	"fmt"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/buildfake"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/testfake"
)

type buildArea struct {
	Builds *buildfake.Fake
	Tests  *testfake.Fake
}

// addBuilds adds pipeline 1 with build 11, which failed for pull request 1, and
// build 12, which is running. Builds 912 and 913 are those of the outside pull
// requests, 914 is from GitHub, and each has a test run of the same number.
func (w *World) addBuilds() []Case {
	inside, outside := w.Project(azdotest.InsideProject), w.Project(azdotest.OutsideProject)
	w.Builds, w.Tests = buildfake.New(w.Server), testfake.New(w.Server)
	ci := w.Builds.AddPipeline(inside, w.Repository(inside, azdotest.InsideRepo), "storefront-ci")
	w.Builds.Add(&buildfake.Build{
		ID: 11, Pipeline: ci, Result: "failed", Branch: "refs/pull/1/merge",
		Records: buildfake.FailedRecords(buildfake.FailedLog(2000)), Artifacts: []string{"drop"},
	})
	w.Builds.Add(&buildfake.Build{ID: 12, Pipeline: ci, Status: "inProgress"})
	w.Tests.Runs = append(w.Tests.Runs, &testfake.Run{ID: 11, Name: "Unit tests", Project: inside, BuildID: 11, Results: []testfake.Result{
		{Name: "AddsAnItem", Outcome: "Passed"},
		{Name: "RoundsTheTotal", Outcome: "Failed", Message: "Expected 10.00 but was 9.99.", Stack: "at RoundsTheTotal() in CartTests.cs:line 31"},
	}})

	sibling := w.Builds.AddPipeline(inside, w.Repository(inside, azdotest.OutsideRepo), azdotest.Canary)
	foreign := w.Builds.AddPipeline(outside, w.Repository(outside, azdotest.InsideRepo), azdotest.Canary)
	github := w.Builds.AddPipeline(inside, nil, azdotest.Canary)
	for i, p := range []*buildfake.Pipeline{sibling, foreign, github} {
		b := w.Builds.Add(&buildfake.Build{
			ID: 912 + i, Pipeline: p, Status: "inProgress", Branch: fmt.Sprintf("refs/pull/%d/merge", 902+i),
			Records: buildfake.FailedRecords(buildfake.Text(azdotest.Canary)), Artifacts: []string{azdotest.Canary},
		})
		w.Tests.Runs = append(w.Tests.Runs, &testfake.Run{
			ID: b.ID, Name: azdotest.Canary, Project: p.Project, BuildID: b.ID, Results: []testfake.Result{{Name: azdotest.Canary, Outcome: "Failed"}},
		})
	}

	// aims returns each way to an outside build.
	aims := func(more Args) []Args {
		return with(more, []Args{
			{"buildId": 912}, {"buildId": 913}, {"buildId": 914},
			{"buildId": 913, "project": outside.Name},
			{"buildId": w.URL + "/" + outside.ID + "/_build/results?buildId=913"},
			{"buildId": w.URL + "/" + inside.ID + "/_build/results?buildId=912"},
		}...)
	}
	lists := func(more ...Args) []Args {
		return append(more, Args{}, Args{"project": outside.Name}, Args{"repository": azdotest.OutsideRepo}, Args{"repository": foreign.Repository.ID})
	}
	foreignURL := w.URL + "/" + outside.ID + "/_build?definitionId=" + fmt.Sprint(foreign.ID)
	const read, write = "pipelines_build", "pipelines_build_write"
	return []Case{
		{Tool: read, Action: "diagnose", Inside: Args{"buildId": 11}, Outside: aims(nil)},
		{Tool: read, Action: "list", Outside: lists(Args{"pipelineId": sibling.ID}, Args{"pipelineId": foreignURL})},
		{Tool: read, Action: "get", Inside: Args{"buildId": 11}, Outside: aims(nil)},
		{Tool: read, Action: "log", Inside: Args{"buildId": 11, "logId": 3, "search": "TS2345"}, Outside: aims(Args{"logId": 3})},
		{Tool: read, Action: "list_artifacts", Inside: Args{"buildId": 11}, Outside: aims(nil)},
		{Tool: read, Action: "list_pipelines", Outside: lists(Args{"search": "outside"})},
		{Tool: write, Action: "run", Inside: Args{"pipelineId": ci.ID, "branch": "main"}, Outside: []Args{
			{"pipelineId": sibling.ID}, {"pipelineId": foreign.ID}, {"pipelineId": github.ID},
			{"pipelineId": foreign.ID, "project": outside.Name}, {"pipelineId": foreignURL},
		}},
		{Tool: write, Action: "cancel", Inside: Args{"buildId": 12}, Outside: aims(nil)},
		{Tool: write, Action: "retry", Since: "6.0", Inside: Args{"buildId": 11}, Outside: aims(nil)},
	}
}
