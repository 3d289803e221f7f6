package pipelines_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/buildfake"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/testfake"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

const diagnoseFirst = `{"action":"diagnose","buildId":1}`

type diagnosis struct {
	Failures []struct {
		Stage, Job, Step, Result string
		Errors                   []string
	}
}

func (f fixture) addRun(results ...testfake.Result) {
	f.tests.Runs = append(f.tests.Runs, &testfake.Run{ID: 70 + len(f.tests.Runs), Project: f.ci.Project, BuildID: 1, Results: results})
}

func TestDiagnoseBytes(t *testing.T) {
	f := start(t, "")
	f.add("failed", buildfake.FailedRecords(buildfake.FailedLog(2000))...)
	f.addRun(testfake.Result{Name: "Adds", Outcome: "Passed"})
	f.addRun(testfake.Result{Name: "Skips", Outcome: "NotExecuted"}, testfake.Result{Name: "Rounds", Outcome: "Failed", Message: "Expected 10.\r\nGot 9.", Stack: "at Cart.cs:31"})
	r := f.OK(read, diagnoseFirst).Has(
		`"stage":"Build","job":"Linux","step":"Compile","result":"failed","errors":["`+buildfake.ExitError+`"],"logId":3,"lines":2000,"errorLine":1000`,
		`999: compiled src/catalog/item00999.ts in 12 ms\n1000: `+buildfake.RealError+`\n1001: compiled`,
		`\n…\n`, `1999: ##[error]`+buildfake.ExitError+`\n2000: ##[section]Finishing: Compile"`,
		`"tests":{"total":3,"passed":1,"failures":[{"name":"Shop.Tests.Rounds","outcome":"Failed","runId":71,"message":"Expected 10.\nGot 9.","stack":"at Cart.cs:31"}]}`,
	).Lacks("09:00:05", `\u001b`, "[32m", `\r`, "unread", "notes")
	requests := len(f.Requests())
	if t.Logf("%d bytes, %d requests with an allowlist", len(r.Text), requests); len(r.Text) > 6000 || requests > 6 {
		t.Error("over the budget of 6,000 bytes and 6 requests")
	}
}

// noisy returns a failed step whose every part is too long, and costly to escape.
func noisy(f fixture, name string) *buildfake.Record {
	long := strings.Repeat(`C:\agent\"work"\é `, 200)
	log := &buildfake.Log{Lines: 2000, Line: func(n int) string {
		if n >= 1000 && n%10 == 0 {
			return fmt.Sprintf("a.cs(%d,1): error CS0103: %s", n, long)
		}
		return long[:300]
	}}
	var errors []string
	for i := range 10 {
		errors = append(errors, fmt.Sprint(i, long))
	}
	f.addRun(slices.Repeat([]testfake.Result{{Name: "Rounds", Outcome: "Failed", Message: long, Stack: long}}, 30)...)
	return buildfake.Task(name, "failed", log, errors...)
}

func TestDiagnoseBytesOfANoisyBuild(t *testing.T) {
	f := start(t, "")
	f.add("failed", buildfake.Stage("Build", "failed", buildfake.Job("Windows", "failed", noisy(f, "Compile"))))
	r := f.OK(read, diagnoseFirst).Has("1000: a.cs(1000,1): error CS0103", "2000: ", `"moreErrors":`, `"more":"`)
	if t.Logf("one step: %d bytes", len(r.Text)); len(r.Text) > 6000 {
		t.Error("over the budget of 6,000")
	}

	var jobs []*buildfake.Record
	for i := range 40 {
		jobs = append(jobs, buildfake.Job(fmt.Sprint("Leg ", i), "failed", noisy(f, "Compile")))
	}
	jobs[8] = buildfake.Job("Lint", "failed", buildfake.Task("Lint", "failed", buildfake.Text("a different cause")))
	f.builds.Builds[0].Records = jobs
	r = f.OK(read, diagnoseFirst).Has(`"moreFailures":30`, "1: a different cause", "Action get")
	if t.Logf("40 steps: %d bytes", len(r.Text)); len(r.Text) > 32<<10 {
		t.Error("over 32 KB")
	}
}

func TestDiagnoseFindsTheCulprit(t *testing.T) {
	stage, job, task := buildfake.Stage, buildfake.Job, buildfake.Task
	saying := func(phase *buildfake.Record, message string) *buildfake.Record {
		phase.Children[0].Errors = []string{message}
		return phase
	}
	for name, tc := range map[string]struct {
		record *buildfake.Record
		want   string
	}{
		"timeout": {
			stage("S", "canceled", saying(job("J", "canceled", task("Test", "canceled", nil, "Canceled."), task("Next", "canceled", nil)), "Over 60 minutes.")),
			"[{S J Test canceled [Over 60 minutes. Canceled.]}]",
		},
		"lost agent": {
			stage("S", "failed", saying(job("J", "failed", task("Test", "", nil)), "Lost the agent.")), "[{S J  failed [Lost the agent.]}]",
		},
		"rejected approval": {
			stage("Prod", "failed", &buildfake.Record{Type: "Checkpoint.Approval", Name: "Approval", Result: "failed"}), "[{Prod  Approval failed []}]",
		},
		"allowed to fail comes last": {
			job("J", "failed", task("Lint", "succeededWithIssues", nil, "Untidy."), task("Test", "failed", nil, "\x1b[31mRed.", "Red.")),
			"[{ J Test failed [Red.]} { J Lint succeededWithIssues [Untidy.]}]",
		},
		"allowed to fail explains nothing": {
			saying(job("J", "failed", task("Lint", "succeededWithIssues", nil)), "Disk full."), "[{ J  failed [Disk full.]}]",
		},
		"warnings only": {
			job("J", "succeededWithIssues", &buildfake.Record{Type: "Task", Result: "succeededWithIssues", Warnings: []string{"Old."}}), "[]",
		},
	} {
		f := start(t, "")
		f.add("failed", tc.record)
		if got := fmt.Sprint(mcptest.Decode[diagnosis](f.OK(read, diagnoseFirst)).Failures); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestDiagnoseABuildThatNeverStarted(t *testing.T) {
	f := start(t, "")
	f.add("failed").Invalid = "/azure-pipelines.yml (Line: 3, Col: 1): Unexpected value 'stepz'"
	f.add("").Status = "notStarted"
	f.OK(read, diagnoseFirst).Has(`"errors":["/azure-pipelines.yml (Line: 3`, `"failures":[]`)
	f.OK(read, `{"action":"diagnose","buildId":2}`).Has(`"status":"notStarted"`, "has not finished")
	f.Fails(fault.InvalidArgument, read, `{"action":"diagnose"}`)
	f.Fails(fault.InvalidArgument, read, `{"action":"diagnose","buildId":1,"pullRequestId":1}`)
}

func TestAnUnreadablePartDoesNotFailTheRest(t *testing.T) {
	f := start(t, "")
	f.add("failed", buildfake.FailedRecords(buildfake.FailedLog(100))...)
	f.addRun(testfake.Result{Name: "Rounds", Outcome: "Failed"})
	f.fail("/test/runs", azdotest.Status(http.StatusUnauthorized))
	f.OK(read, diagnoseFirst).Has(`"part":"tests","code":"auth_failed"`, "TS2345").Lacks(azdotest.RawText, azdotest.Token)
	f.fail("/logs/3", azdotest.SignInPage(http.StatusNonAuthoritativeInfo))
	f.OK(read, diagnoseFirst).Has(`"part":"log 3","code":"auth_failed"`, buildfake.ExitError, "Rounds").Lacks(azdotest.RawText)
	f.fail("/timeline", azdotest.Status(http.StatusForbidden))
	f.OK(read, diagnoseFirst).Has(`"part":"timeline","code":"forbidden"`, "Rounds").Lacks(`"failures":[]`)
}

func TestIndependentRequestsRunTogether(t *testing.T) {
	f := start(t, "")
	failed := buildfake.Task("Test", "failed", buildfake.Text("x"))
	f.add("failed", failed, failed)
	var together sync.WaitGroup
	together.Add(3)
	f.Inject(func(r *azdotest.Request) azdotest.Fault {
		if strings.Contains(r.Path, "/logs/") || strings.HasSuffix(r.Path, "/test/runs") {
			together.Done()
			together.Wait() // one after another, they would time out
		}
		return nil
	})
	f.OK(read, diagnoseFirst).Lacks("unread")
}
