package board

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Plan is a board at one moment, with what is done, ready and overdue.
type Plan struct {
	*Board
	now          time.Time
	column       []int32 // of each task: its place in Columns, or negative
	done         []bool
	dependencies *graph
}

// Plan works out the state of every task, in time linear in the board's size.
func (b *Board) Plan(now time.Time) *Plan {
	p := &Plan{Board: b, now: now, column: make([]int32, len(b.Tasks)), done: make([]bool, len(b.Tasks)), dependencies: b.graph(relations[0])}
	columns, doneNames := b.columns(), b.Done()
	for i, t := range b.Tasks {
		c := columns.index(t.Column)
		p.column[i], p.done[i] = int32(c), c >= 0 && slices.Contains(doneNames, columns.list[c])
	}
	return p
}

// blocked reports whether the task at i is not done and waits for another. A
// dependency on a task that does not exist blocks nothing.
func (p *Plan) blocked(i int) bool {
	return !p.done[i] && slices.ContainsFunc(p.dependencies.from(int32(i)), func(j int32) bool { return !p.done[j] })
}

func (p *Plan) ready(i int) bool { return !p.done[i] && !p.blocked(i) }

func (p *Plan) overdue(i int) bool {
	if p.done[i] {
		return false
	}
	due, ok := endOf(p.Tasks[i].Due)
	return ok && due.Before(p.now)
}

// IsDone reports whether one of the board's tasks is in a done column.
func (p *Plan) IsDone(t *Task) bool { return p.done[p.index(t.ID)] }

// IsOverdue reports whether one of the board's tasks is not done, and past due.
func (p *Plan) IsOverdue(t *Task) bool { return p.overdue(p.index(t.ID)) }

// Blockers returns the ids of the unfinished tasks that an unfinished one depends on.
func (p *Plan) Blockers(t *Task) (ids []int) {
	i := p.index(t.ID)
	for _, j := range p.dependencies.from(int32(i)) {
		if !p.done[i] && !p.done[j] {
			ids = append(ids, p.Tasks[j].ID)
		}
	}
	return distinct(ids)
}

// ByUrgency orders tasks by priority, then due date, then id. Unset comes last.
func ByUrgency(a, b *Task) int {
	if c := byPriority(a, b); c != 0 {
		return c
	}
	return byDue(a, b)
}

func byPriority(a, b *Task) int {
	rank := func(t *Task) float64 {
		if t.Priority == nil {
			return math.Inf(1)
		}
		return *t.Priority
	}
	return cmp.Compare(rank(a), rank(b))
}

func byDue(a, b *Task) int {
	if a.Due == b.Due {
		return cmp.Compare(a.ID, b.ID)
	}
	rank := func(t *Task) int64 {
		if due, ok := endOf(t.Due); ok {
			return due.UnixMilli()
		}
		return math.MaxInt64
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ID, b.ID))
}

// best returns the task to work on next, or why there is none.
func (p *Plan) best() (best *Task, whyNot string) {
	var done, blocked, assigned int
	for i, t := range p.Tasks {
		switch {
		case p.done[i]:
			done++
		case p.blocked(i):
			blocked++
		case t.Assignee != "":
			assigned++
		case best == nil || ByUrgency(t, best) < 0:
			best = t
		}
	}
	switch {
	case best != nil:
		return best, ""
	case len(p.Tasks) == 0:
		return nil, "the board has no tasks"
	}
	return nil, fmt.Sprintf("%d done, %d blocked by dependencies, %d already assigned", done, blocked, assigned)
}

// obstacle says why a task cannot be claimed, or returns "".
func (p *Plan) obstacle(t *Task) string {
	switch blockers := p.Blockers(t); {
	case p.IsDone(t):
		return fmt.Sprintf("task %d is done", t.ID)
	case t.Assignee != "":
		return fmt.Sprintf("task %d is already assigned to %s", t.ID, fault.Clip(t.Assignee))
	case len(blockers) > 0:
		return fmt.Sprintf("task %d is blocked by %s", t.ID, fault.Clip(fmt.Sprint(blockers)))
	}
	return ""
}

// Lane is a column with its tasks.
type Lane struct {
	Name     string
	Declared bool
	Done     bool
	Tasks    []*Task
}

// Lanes returns every task in one lane: the backlog if it has any, the
// declared columns, then the columns that only tasks name.
func (p *Plan) Lanes() []Lane {
	done := p.Done()
	lanes := []Lane{{Name: Backlog}}
	for _, c := range p.Columns {
		lanes = append(lanes, Lane{Name: c.Name, Declared: true, Done: slices.Contains(done, c.Name)})
	}
	others := map[string]int{}
	for i, t := range p.Tasks {
		at := int(p.column[i]) + 1
		switch {
		case at > 0:
		case t.InBacklog():
			at = 0
		default:
			if others[t.Column] == 0 {
				others[t.Column], lanes = len(lanes), append(lanes, Lane{Name: t.Column})
			}
			at = others[t.Column]
		}
		lanes[at].Tasks = append(lanes[at].Tasks, t)
	}
	if lanes[0].Tasks == nil {
		return lanes[1:]
	}
	return lanes
}

// Problems describes what hand edits and merges have broken, worst first.
func (p *Plan) Problems() []string {
	problems := append(p.brokenLinks(relations[0], p.dependencies), p.brokenLinks(relations[1], p.graph(relations[1]))...)
	report := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	checkDate := func(text string) bool {
		_, ok := startOf(text)
		return ok || text == ""
	}
	columns, sprints := p.columns(), p.sprints()
	for i, t := range p.Tasks {
		if p.column[i] < 0 && !t.InBacklog() {
			report("task %d: column %.40q does not exist", t.ID, t.Column)
		}
		if t.Sprint != "" && sprints.index(t.Sprint) < 0 {
			report("task %d: sprint %.40q does not exist", t.ID, t.Sprint)
		}
		if !checkDate(t.Due) {
			report("task %d: due %.40q is not a date", t.ID, t.Due)
		}
	}
	for _, name := range p.DoneColumns {
		if columns.index(name) < 0 {
			report("doneColumns: column %.40q does not exist", name)
		}
	}
	for _, s := range p.Sprints {
		for _, date := range []string{s.Dates.Starts, s.Dates.Ends} {
			if !checkDate(date) {
				report("sprint %.40q: %.40q is not a date", s.Name, date)
			}
		}
	}
	return append(problems, p.Oddities...)
}

// Top is a number of tasks and the first few of them.
type Top struct {
	Count int
	Tasks []*Task
}

func (top *Top) add(t *Task, keep int, order func(a, b *Task) int) {
	top.Count++
	if len(top.Tasks) == keep && order(t, top.Tasks[keep-1]) > 0 {
		return
	}
	at, _ := slices.BinarySearchFunc(top.Tasks, t, order)
	top.Tasks = slices.Insert(top.Tasks, at, t)
	top.Tasks = top.Tasks[:min(len(top.Tasks), keep)]
}

// Highlights returns the first few of the tasks that can be claimed, that are
// blocked, and that are overdue.
func (p *Plan) Highlights(keep int) (next, blocked, overdue Top) {
	for i, t := range p.Tasks {
		if p.blocked(i) {
			blocked.add(t, keep, ByUrgency)
		} else if !p.done[i] && t.Assignee == "" {
			next.add(t, keep, ByUrgency)
		}
		if p.overdue(i) {
			overdue.add(t, keep, byDue)
		}
	}
	return next, blocked, overdue
}

// Load is an amount of work.
type Load struct {
	Tasks  int     `json:"tasks"`
	Points float64 `json:"points"`
}

// Add counts a task.
func (l *Load) Add(t *Task) {
	if l.Tasks++; t.StoryPoints != nil {
		l.Merge(Load{Points: *t.StoryPoints})
	}
}

// Merge adds other work. The points stay finite, as JSON needs.
func (l *Load) Merge(other Load) {
	l.Tasks += other.Tasks
	l.Points = max(-math.MaxFloat64, min(l.Points+other.Points, math.MaxFloat64))
}

// SprintLoad returns all the work in a sprint, and the part that is done.
func (p *Plan) SprintLoad(s *Sprint) (all, done Load) {
	sprints := p.sprints()
	self := sprints.index(s.Name)
	for i, t := range p.Tasks {
		if t.Sprint != "" && sprints.index(t.Sprint) == self {
			if all.Add(t); p.done[i] {
				done.Add(t)
			}
		}
	}
	return all, done
}
