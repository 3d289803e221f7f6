package testfake

import (
	"net/http"
	"slices"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

// pageSize is the service's own choice: these lists take no $top.
const pageSize = 50

// Plan is a test plan. Its first suite is the root.
type Plan struct {
	ID      int
	Name    string
	Project *azdotest.Project
	Suites  []*Suite
}

// Suite holds the ids of test cases, which may be of any project.
type Suite struct {
	ID, ParentID int
	Name         string
	Cases        []int
}

func (f *Fake) inPlan(handle func(*call, *Plan) reply) func(*call) reply {
	return func(c *call) reply {
		if i := slices.IndexFunc(f.Plans, func(p *Plan) bool { return p.ID == c.Int("plan", 0) }); i >= 0 {
			return handle(c, f.Plans[i])
		}
		return azdotest.Error(http.StatusNotFound, "TestObjectNotFoundException", "No such test plan.")
	}
}

func (f *Fake) plans(c *call) reply {
	var all []object
	for _, p := range f.Plans {
		if p.Project != c.Project {
			continue
		}
		o := object{"id": p.ID, "name": p.Name, "state": "Active", "project": p.Project.JSON(), "areaPath": p.Project.Name, "iteration": p.Project.Name + `\Sprint 2`, "owner": nil}
		if c.Query.Get("includePlanDetails") == "true" {
			o["owner"], o["startDate"], o["endDate"] = f.s.People[0].JSON(), "2026-03-02T00:00:00Z", "0001-01-01T00:00:00"
			o["rootSuite"] = object{"id": p.Suites[0].ID, "name": p.Suites[0].Name}
		}
		all = append(all, o)
	}
	return azdotest.Paged(c, all, pageSize)
}

func suites(c *call, p *Plan) reply {
	var all []object
	for _, s := range p.Suites {
		o := object{"id": s.ID, "name": s.Name, "suiteType": "staticTestSuite", "revision": 2, "project": p.Project.JSON(), "plan": object{"id": p.ID, "name": p.Name}}
		if s.ParentID != 0 {
			o["parentSuite"] = object{"id": s.ParentID}
		}
		all = append(all, o)
	}
	return azdotest.Paged(c, all, pageSize)
}

func cases(c *call, p *Plan) reply {
	i := slices.IndexFunc(p.Suites, func(s *Suite) bool { return s.ID == c.Int("suite", 0) })
	if i < 0 {
		return azdotest.Error(http.StatusNotFound, "TestObjectNotFoundException", "No such test suite.")
	}
	var all []object
	for order, id := range p.Suites[i].Cases {
		all = append(all, object{
			"order": order, "project": p.Project.JSON(), "testPlan": object{"id": p.ID, "name": p.Name},
			"testSuite": object{"id": p.Suites[i].ID, "name": p.Suites[i].Name}, "workItem": object{"id": id, "workItemFields": []object{{"System.Id": id}}},
		})
	}
	slices.Reverse(all) // only the order member tells the order
	return azdotest.Paged(c, all, pageSize)
}
