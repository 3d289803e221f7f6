package boardfile

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/knbn-mcp/internal/boardfile/splice"
)

// reading is what one entry under "tasks" says.
type reading struct {
	task      *board.Task // nil if the entry is no task
	highestID int
	oddities  []string
}

// reader turns nodes into values. What it cannot use it notes and skips, so
// that one odd value never blocks a board; the text stays in the file.
type reader struct {
	where    string
	oddities []string
}

func (r *reader) odd(key, problem string) {
	r.oddities = append(r.oddities, fmt.Sprintf("%s%s %s", r.where, key, problem))
}

func (r *reader) optional(m *splice.Node, key string) *string {
	switch n := m.Get(key); n.Kind() {
	case splice.Null:
	case splice.Scalar:
		return new(n.Text())
	default:
		r.odd(key, "is not text")
	}
	return nil
}

func (r *reader) text(m *splice.Node, key string) string {
	if s := r.optional(m, key); s != nil {
		return *s
	}
	return ""
}

func (r *reader) number(m *splice.Node, key string) *float64 {
	n := m.Get(key)
	if f, ok := n.Number(); ok {
		return &f
	}
	if !isUnset(n) {
		r.odd(key, "is not a number")
	}
	return nil
}

func isUnset(n *splice.Node) bool {
	return n.Kind() == splice.Null || n.Kind() == splice.Scalar && n.Text() == ""
}

// itemsOf returns a list's items. People write a list of one as the item alone.
func itemsOf(n *splice.Node) []*splice.Node {
	switch {
	case isUnset(n):
		return nil
	case n.Kind() == splice.Sequence:
		return n.Items()
	}
	return []*splice.Node{n}
}

// readList returns nil for a list that is absent. An item's place counts from 1.
func readList[T any](r *reader, m *splice.Node, key string, read func(item *splice.Node, place board.Origin) (T, bool)) []T {
	n := m.Get(key)
	if isUnset(n) {
		return nil
	}
	list := []T{}
	for i, item := range itemsOf(n) {
		if v, ok := read(item, board.Origin(i+1)); ok {
			list = append(list, v)
		} else {
			r.odd(key, fmt.Sprintf("item %d cannot be read", i+1))
		}
	}
	return list
}

// nameOf returns an item's name, which may stand for the whole item.
func nameOf(item *splice.Node) string { return cmp.Or(item.Text(), item.Get("name").Text()) }

func readName(item *splice.Node, _ board.Origin) (string, bool) {
	return nameOf(item), nameOf(item) != ""
}

func parseID(text string) (int, bool) {
	id, err := strconv.Atoi(text)
	return id, err == nil && id >= 0 && id <= board.MaxID
}

func readID(n *splice.Node, _ board.Origin) (int, bool) {
	if id, ok := parseID(strings.TrimPrefix(n.Text(), "#")); ok {
		return id, true
	}
	f, ok := n.Number()
	return int(f), ok && f == math.Trunc(f) && f >= 0 && f <= board.MaxID
}

func (r *reader) header(root *splice.Node) board.Header {
	metadata, dates := root.Get("metadata"), root.Get("dates")
	h := board.Header{
		Name: r.text(root, "name"), Description: r.optional(root, "description"), NextID: 1,
		Dates: board.Dates{Created: r.text(dates, "created"), Updated: r.text(dates, "updated"), Saved: r.text(dates, "saved")},
	}
	if id, ok := readID(metadata.Get("nextId"), 0); ok {
		h.NextID = max(id, 1)
	}
	if done := readList(r, metadata, "doneColumns", readName); len(done) > 0 {
		h.DoneColumns = done
	}
	h.Columns = readList(r, root, "columns", func(n *splice.Node, place board.Origin) (board.Column, bool) {
		return board.Column{Name: nameOf(n), Origin: place}, nameOf(n) != ""
	})
	h.Labels = readList(r, root, "labels", func(n *splice.Node, place board.Origin) (board.Label, bool) {
		return board.Label{Name: nameOf(n), Color: r.text(n, "color"), Origin: place}, nameOf(n) != ""
	})
	h.Sprints = readList(r, root, "sprints", func(n *splice.Node, place board.Origin) (board.Sprint, bool) {
		dates := n.Get("dates")
		return board.Sprint{
			Name: nameOf(n), Description: r.optional(n, "description"), Capacity: r.number(n, "capacity"), Origin: place,
			Dates: board.SprintDates{Created: r.text(dates, "created"), Starts: r.text(dates, "starts"), Ends: r.text(dates, "ends")},
		}, nameOf(n) != ""
	})
	return h
}

func readTasks(tasks *splice.Node) ([]*reading, error) {
	if tasks.Kind() != splice.Mapping && len(itemsOf(tasks)) > 0 {
		return nil, &flaw{line: tasks.Line(), problem: "tasks is not a mapping from id to task", fix: "Put each task under its id, as in '1':."}
	}
	var list []*reading
	lines := map[int]int{}
	for key, value := range tasks.Pairs() {
		id, ok := parseID(key.Text())
		switch line, repeated := lines[id]; {
		case !ok:
			list = append(list, &reading{oddities: []string{fmt.Sprintf("task key %.40q is not an id", key.Text())}})
		case repeated:
			return nil, &flaw{line: key.Line(), problem: fmt.Sprintf("task %d is already on line %d", id, line), fix: "Give one of them a new id."}
		default:
			lines[id], list = key.Line(), append(list, readTask(id, value))
		}
	}
	return list, nil
}

func readTask(id int, n *splice.Node) *reading {
	r := reader{where: "task " + strconv.Itoa(id) + ": "}
	if n.Kind() != splice.Mapping {
		return &reading{highestID: id, oddities: []string{r.where + "is not a mapping of fields"}}
	}
	// Early boards have "status", and dates directly on the task.
	dates := n.Get("dates")
	t := &board.Task{
		ID: id, Title: r.text(n, "title"), Description: r.optional(n, "description"), Column: r.text(n, columnKey(n)),
		Labels: readList(&r, n, "labels", readName), Priority: r.number(n, "priority"), StoryPoints: r.number(n, "storyPoints"),
		Sprint: r.text(n, "sprint"), Assignee: r.text(n, "assignee"), Due: r.text(n, "due"),
		Notes: readList(&r, n, "notes", readNote),
		Dates: board.TaskDates{
			Created: cmp.Or(r.text(dates, "created"), n.Get("created").Text()),
			Updated: cmp.Or(r.text(dates, "updated"), n.Get("updated").Text()),
			Moved:   r.text(dates, "moved"),
		},
	}
	if ids := readList(&r, n, "dependsOn", readID); len(ids) > 0 {
		t.DependsOn = ids
	}
	if parent, ok := readID(n.Get("parent"), 0); ok {
		t.Parent = &parent
	} else if !isUnset(n.Get("parent")) {
		r.odd("parent", "is not an id")
	}
	highest := id
	if stated, ok := readID(n.Get("id"), 0); ok && stated != id {
		r.odd("id", fmt.Sprintf("is %d, unlike its key", stated))
		highest = max(id, stated)
	}
	return &reading{task: t, highestID: highest, oddities: r.oddities}
}

func columnKey(task *splice.Node) string {
	if task.Get("column") == nil && task.Get("status") != nil {
		return "status"
	}
	return "column"
}

func readNote(n *splice.Node, _ board.Origin) (board.Note, bool) {
	note := board.Note{Date: n.Get("date").Text(), Author: n.Get("author").Text(), Text: cmp.Or(n.Text(), n.Get("text").Text())}
	return note, note.Text != ""
}
