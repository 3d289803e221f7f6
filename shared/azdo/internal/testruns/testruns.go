// Package testruns reads test runs and their results. Its callers keep the
// boundary.
package testruns

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/fault"
)

// Failures are the outcomes of a test that ran and went wrong.
const Failures = "Failed,Error,Timeout,Aborted"

// Others are all the remaining outcomes.
const Others = "Unspecified,None,Passed,Inconclusive,Blocked,NotExecuted,Warning,NotApplicable,Paused,InProgress,NotImpacted"

// Reference points at a project, a plan, a build or a test case. Even a
// numeric id is a string.
type Reference struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Number is the id, or 0 if there is none.
func (r Reference) Number() int {
	n, _ := strconv.Atoi(r.ID)
	return n
}

// Run is a test run, as the service describes it.
type Run struct {
	ID            int       `json:"id"`
	Name          string    `json:"name"`
	State         string    `json:"state"`
	Total         int       `json:"totalTests"`
	Passed        int       `json:"passedTests"`
	Unanalyzed    int       `json:"unanalyzedTests"`
	Incomplete    int       `json:"incompleteTests"`
	NotApplicable int       `json:"notApplicableTests"`
	StartedDate   string    `json:"startedDate"`
	Project       Reference `json:"project"`
	Plan          Reference `json:"plan"`
	Build         Reference `json:"build"`
}

// OfBuild is the filter for the runs that a build published.
func OfBuild(id int) url.Values {
	return url.Values{"buildUri": {"vstfs:///Build/Build/" + strconv.Itoa(id)}}
}

// List reads one page of a project's runs, which come oldest first.
func List(ctx context.Context, c *azdo.Client, project string, filter url.Values, skip, top int) ([]Run, error) {
	filter.Set("includeRunDetails", "true")
	filter.Set("$skip", strconv.Itoa(skip))
	filter.Set("$top", strconv.Itoa(top))
	page, err := azdo.List[Run](ctx, c, azdo.Request{Project: project, Route: "test/runs", Query: filter})
	return page.Items, err
}

// Result is one test's result, as a tool gives it.
type Result struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`
	RunID   int    `json:"runId,omitempty"`
	CaseID  int    `json:"caseId,omitempty"`
	Message string `json:"message,omitempty"`
	Stack   string `json:"stack,omitempty"`
}

// Cut shortens the message and the stack trace to limit bytes each.
func (r Result) Cut(limit int) Result {
	r.Name, r.Message, r.Stack = fault.Shorten(r.Name, 300), fault.Shorten(r.Message, limit), fault.Shorten(r.Stack, limit)
	return r
}

// Results reads one page, of at most 1,000, of a run's results with these outcomes.
func Results(ctx context.Context, c *azdo.Client, project string, run int, outcomes string, skip, top int) ([]Result, error) {
	page, err := azdo.List[struct {
		Title    string    `json:"testCaseTitle"`
		Method   string    `json:"automatedTestName"`
		Outcome  string    `json:"outcome"`
		Message  string    `json:"errorMessage"`
		Comment  string    `json:"comment"`
		Stack    string    `json:"stackTrace"`
		TestCase Reference `json:"testCase"`
	}](ctx, c, azdo.Request{
		Project: project, Route: "test/runs/{}/results", Args: []any{run},
		Query: url.Values{"outcomes": {outcomes}, "$skip": {strconv.Itoa(skip)}, "$top": {strconv.Itoa(top)}},
	})
	tidy := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")) }
	results := make([]Result, len(page.Items))
	for i, r := range page.Items {
		name := cmp.Or(r.Title, r.TestCase.Name, r.Method)
		if strings.HasSuffix(r.Method, name) { // the same, with its class
			name = r.Method
		}
		results[i] = Result{
			Name: name, Outcome: cmp.Or(r.Outcome, "None"), CaseID: r.TestCase.Number(),
			Message: tidy(cmp.Or(r.Message, r.Comment)), Stack: tidy(r.Stack),
		}
	}
	return results, err
}
