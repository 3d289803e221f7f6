// Package testfake adds test runs and test plans to the fake. A test case is a
// work item, and lives in package witfake.
package testfake

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

type (
	call   = azdotest.Call
	reply  = azdotest.Reply
	object = azdotest.Object
)

// Fake is the state of the area. Tests append to its lists, oldest first.
type Fake struct {
	Runs  []*Run
	Plans []*Plan

	s *azdotest.Server
}

// Run is a test run of a build, or of a plan.
type Run struct {
	ID              int
	Name            string
	Project         *azdotest.Project
	BuildID, PlanID int
	Results         []Result
}

// Result is the outcome of one test.
type Result struct {
	Name, Outcome, Message, Stack string
	CaseID                        int
}

// New adds the area to a fake.
func New(s *azdotest.Server) *Fake {
	f := &Fake{s: s}
	preview := []string{"5.0", "6.0"}
	routes := []azdotest.Route{
		{Pattern: "GET test/runs", Query: []string{"buildUri", "planId", "includeRunDetails", "$skip", "$top"}, Handle: f.runs},
		{Pattern: "GET test/runs/{run}", Handle: f.inRun(func(_ *call, r *Run) reply { return reply{Body: f.runJSON(r, true)} })},
		{Pattern: "GET test/runs/{run}/results", Query: []string{"outcomes", "$skip", "$top"}, Handle: f.inRun(f.results)},
		{Pattern: "GET testplan/plans", Query: []string{"continuationToken", "includePlanDetails"}, Preview: preview, Handle: f.plans},
		{Pattern: "GET testplan/plans/{plan}/suites", Query: []string{"continuationToken"}, Preview: preview, Handle: f.inPlan(suites)},
		{
			Pattern: "GET testplan/plans/{plan}/suites/{suite}/testcase", Query: []string{"continuationToken", "witFields", "expand"},
			Preview: preview, Handle: f.inPlan(cases),
		},
	}
	for _, r := range routes {
		r.NeedsProject = true
		s.Add(r)
	}
	return f
}

// An id is found under any project, as nothing says that the real service checks.
func (f *Fake) inRun(handle func(*call, *Run) reply) func(*call) reply {
	return func(c *call) reply {
		if i := slices.IndexFunc(f.Runs, func(r *Run) bool { return r.ID == c.Int("run", 0) }); i >= 0 {
			return handle(c, f.Runs[i])
		}
		return azdotest.Error(http.StatusNotFound, "TestObjectNotFoundException", "No such test run.")
	}
}

func window(c *call, all []object) reply {
	top := c.Int("$top", 1000)
	if top < 1 || top > 1000 {
		return c.Reject("$top is out of range")
	}
	return azdotest.List(azdotest.Window(all, c.Int("$skip", 0), top), "")
}

func (f *Fake) runs(c *call) reply {
	var all []object
	for _, r := range f.Runs {
		uri := c.Query.Get("buildUri")
		if r.Project == c.Project && c.Int("planId", r.PlanID) == r.PlanID && (uri == "" || uri == fmt.Sprint("vstfs:///Build/Build/", r.BuildID)) {
			all = append(all, f.runJSON(r, c.Query.Get("includeRunDetails") == "true"))
		}
	}
	return window(c, all)
}

const when = "2026-03-02T09:01:00.487Z"

func (f *Fake) runJSON(r *Run, details bool) object {
	count := map[string]int{}
	for _, result := range r.Results {
		count[result.Outcome]++
	}
	o := object{
		"id": r.ID, "name": r.Name, "state": "Completed", "isAutomated": r.BuildID != 0, "revision": 4,
		"totalTests": len(r.Results), "passedTests": count["Passed"], "notApplicableTests": count["NotExecuted"], "incompleteTests": 0,
		"unanalyzedTests": len(r.Results) - count["Passed"] - count["NotExecuted"],
		"url":             azdotest.PublicURL("/%s/_apis/test/Runs/%d", r.Project.ID, r.ID),
	}
	if !details {
		return o
	}
	o["project"], o["owner"] = object{"id": r.Project.ID, "name": r.Project.Name}, f.s.People[0].JSON()
	o["startedDate"], o["completedDate"] = when, when
	for name, id := range map[string]int{"build": r.BuildID, "plan": r.PlanID} {
		if id != 0 {
			o[name] = object{"id": strconv.Itoa(id)}
		}
	}
	return o
}

var outcomes = []string{
	"Unspecified", "None", "Passed", "Failed", "Inconclusive", "Timeout", "Aborted", "Blocked",
	"NotExecuted", "Warning", "Error", "NotApplicable", "Paused", "InProgress", "NotImpacted",
}

func (f *Fake) results(c *call, r *Run) reply {
	wanted := outcomes
	if c.Query.Has("outcomes") {
		wanted = strings.Split(c.Query.Get("outcomes"), ",")
	}
	if slices.ContainsFunc(wanted, func(o string) bool { return !slices.Contains(outcomes, o) }) {
		return c.Reject("unknown outcome in %v", wanted)
	}
	var all []object
	for i, result := range r.Results {
		if !slices.Contains(wanted, result.Outcome) {
			continue
		}
		o := object{
			"id": 100000 + i, "outcome": result.Outcome, "state": "Completed", "testCaseTitle": result.Name, "testCase": object{"name": result.Name},
			"project": object{"id": r.Project.ID, "name": r.Project.Name}, "testRun": object{"id": strconv.Itoa(r.ID), "name": r.Name},
			"startedDate": when, "completedDate": when, "durationInMs": 4.0, "runBy": f.s.People[0].JSON(), "failureType": "None",
		}
		if result.CaseID != 0 {
			o["testCase"] = object{"id": strconv.Itoa(result.CaseID), "name": result.Name}
		} else {
			o["automatedTestName"] = "Shop.Tests." + result.Name
		}
		if result.Message != "" {
			o["errorMessage"], o["stackTrace"] = result.Message, result.Stack
		}
		all = append(all, o)
	}
	return window(c, all)
}
