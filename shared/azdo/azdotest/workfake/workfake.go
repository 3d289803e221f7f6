// Package workfake is the planning area of the fake: iterations, capacity and
// backlogs. All teams of a project share them.
package workfake

import (
	"maps"
	"net/http"
	"slices"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/witfake"
)

type (
	call   = azdotest.Call
	reply  = azdotest.Reply
	object = azdotest.Object
)

// Fake is the state of the area. Tests append to its list, oldest first.
type Fake struct {
	Iterations []*Iteration

	s     *azdotest.Server
	items *witfake.Fake
}

// Iteration is a sprint. Its dates are days, and may be empty.
type Iteration struct {
	Project                  *azdotest.Project
	Name                     string
	Start, Finish, TimeFrame string
	DaysOff                  []Days
	Members                  []Member
}

// Days are the first and the last of a run of days.
type Days [2]string

// Member is a person's capacity, with one number for each activity.
type Member struct {
	*azdotest.Person
	PerDay  []float64
	DaysOff []Days
}

// Path is the iteration's System.IterationPath.
func (i *Iteration) Path() string { return i.Project.Name + `\` + i.Name }

func (i *Iteration) id() string { return witfake.QueryID(i.Project, i.Name) }

// New adds the area to a fake.
func New(s *azdotest.Server, items *witfake.Fake) *Fake {
	f := &Fake{s: s, items: items}
	const one = "GET work/teamsettings/iterations/{iteration}/"
	preview := []string{"5.0"}
	for _, r := range []azdotest.Route{
		{Pattern: "GET work/teamsettings", Handle: func(*call) reply {
			return reply{Body: object{"workingDays": []string{"monday", "tuesday", "wednesday", "thursday", "friday"}, "bugsBehavior": "asTasks"}}
		}},
		{Pattern: "GET work/teamsettings/iterations", Handle: f.iterations},
		{Pattern: one + "capacities", Unlisted: []string{"count", "value"}, Handle: f.in(capacities)},
		{Pattern: one + "teamdaysoff", Handle: f.in(func(_ *call, i *Iteration) reply { return reply{Body: object{"daysOff": daysJSON(i.DaysOff)}} })},
		{Pattern: one + "workitems", Preview: preview, Handle: f.in(f.board)},
		{Pattern: "GET work/backlogs", Preview: preview, Handle: needsTeam(backlogs)},
		{Pattern: "GET work/backlogs/{backlog}/workItems", Preview: preview, Handle: needsTeam(f.backlog)},
	} {
		handle := r.Handle
		r.NeedsProject, r.Handle = true, func(c *call) reply {
			if c.Team != "" && c.Team != c.Project.ID && !slices.Contains(items.Teams[c.Project], c.Team) {
				return azdotest.Error(http.StatusNotFound, "TeamNotFoundException", "No such team.")
			}
			return handle(c)
		}
		s.Add(r)
	}
	s.Add(azdotest.Route{Pattern: "GET projects/{project}", Handle: func(c *call) reply {
		o := s.Project(c.Param("project")).JSON()
		o["defaultTeam"] = object{"id": o["id"], "name": "Default"}
		return reply{Body: o}
	}})
	return f
}

func needsTeam(handle func(*call) reply) func(*call) reply {
	return func(c *call) reply {
		if c.Team == "" {
			return c.Reject("the URL needs a team")
		}
		return handle(c)
	}
}

func (f *Fake) in(handle func(*call, *Iteration) reply) func(*call) reply {
	return func(c *call) reply {
		if n := slices.IndexFunc(f.Iterations, func(i *Iteration) bool { return i.id() == c.Param("iteration") }); n >= 0 {
			return handle(c, f.Iterations[n])
		}
		return c.Reject("no iteration has that id")
	}
}

func midnight(day string) any {
	if day == "" {
		return nil
	}
	return day + "T00:00:00Z"
}

func daysJSON(days []Days) []object {
	all := []object{}
	for _, d := range days {
		all = append(all, object{"start": midnight(d[0]), "end": midnight(d[1])})
	}
	return all
}

func (f *Fake) iterations(c *call) reply {
	var all []object
	for _, i := range f.Iterations {
		if i.Project == c.Project {
			all = append(all, object{"id": i.id(), "name": i.Name, "path": i.Path(), "attributes": object{
				"startDate": midnight(i.Start), "finishDate": midnight(i.Finish), "timeFrame": i.TimeFrame,
			}})
		}
	}
	return azdotest.List(all, "")
}

func capacities(c *call, i *Iteration) reply {
	all := []object{}
	for _, m := range i.Members {
		activities := []object{}
		for _, hours := range m.PerDay {
			activities = append(activities, object{"capacityPerDay": hours, "name": nil})
		}
		all = append(all, object{"teamMember": m.JSON(), "activities": activities, "daysOff": daysJSON(m.DaysOff)})
	}
	if c.Version < "7.0" {
		return azdotest.List(all, "")
	}
	return reply{Body: object{"teamMembers": all}}
}

func (f *Fake) where(match func(*witfake.Item) bool) (found []*witfake.Item) {
	for _, id := range slices.Sorted(maps.Keys(f.items.Items)) {
		if match(f.items.Items[id]) {
			found = append(found, f.items.Items[id])
		}
	}
	return found
}

// board holds the whole family of each of the sprint's items.
func (f *Fake) board(_ *call, i *Iteration) reply {
	roots := map[int]bool{}
	for _, it := range f.where(func(it *witfake.Item) bool { return it.Fields["System.IterationPath"] == i.Path() }) {
		for it.Parent() != 0 {
			it = f.items.Items[it.Parent()]
		}
		roots[it.ID] = true
	}
	return reply{Body: object{"workItemRelations": append([]object{}, f.items.Tree(f.where(func(it *witfake.Item) bool { return roots[it.ID] }))...)}}
}

var levels = []struct{ id, name, itemType string }{
	{"Microsoft.RequirementCategory", "Stories", "User Story"},
	{"Microsoft.EpicCategory", "Epics", "Epic"},
}

func backlogs(*call) reply {
	var all []object
	for rank, l := range levels {
		all = append(all, object{"id": l.id, "name": l.name, "rank": rank, "workItemTypes": []object{{"name": l.itemType}}})
	}
	return azdotest.List(all, "")
}

// backlog has the newest item on top.
func (f *Fake) backlog(c *call) reply {
	rows := []object{}
	for _, l := range levels {
		for _, it := range slices.Backward(f.where(func(it *witfake.Item) bool {
			return l.id == c.Param("backlog") && it.Fields["System.WorkItemType"] == l.itemType && it.Fields["System.TeamProject"] == c.Project.Name
		})) {
			rows = append(rows, object{"rel": nil, "source": nil, "target": object{"id": it.ID}})
		}
	}
	return reply{Body: object{"workItems": rows}}
}
