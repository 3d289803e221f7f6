package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

func TestWritesAnswerInASentence(t *testing.T) {
	f := newFolder(t)
	c := f.start()
	c.OK("create_board", `{"name":"Project Alpha","filename":"alpha.knbn"}`).
		Has("Board 'Project Alpha' created successfully in alpha.knbn", `"columns":[{"name":"To Do"},{"name":"In Progress"},{"name":"Done"}],"tasks":{}`)
	c.OK("create_task", `{"title":"Log in","column":"to do","labels":["x","x"]}`).Has("Task 'Log in' created with ID 1", `"column":"To Do","labels":["x"]`).Lacks("moved")
	c.OK("update_task", `{"id":1,"column":"In Progress"}`).Has("Task 1 updated successfully", `"moved"`)
	c.OK("create_column", `{"name":"Review","position":2}`).Has("Column 'Review' created at position 2")
	c.OK("add_label", `{"name":"urgent","color":"red"}`).Has("Label 'urgent' added with color 'red'")
	c.OK("add_sprint", `{"name":"Sprint 1"}`).Has("Sprint 'Sprint 1' added successfully")
	c.OK("remove_column", `{"name":"In Progress"}`).Has("1 task moved to 'To Do'")
	c.OK("list_columns", `{"includeTasks":true}`).Is(`{"columns":[{"name":"To Do","taskCount":1},{"name":"Review","taskCount":0},{"name":"Done","taskCount":0}]}`)
	c.OK("update_task", `{"id":1,"column":null}`).Lacks(`"column"`)
	for _, key := range []string{"null", "doneColumns", "dependsOn", "assignee", "notes"} {
		if text := f.text("alpha.knbn"); strings.Contains(text, key) {
			t.Errorf("%s in\n%s", key, text)
		}
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	c, f := newBoard(t)
	c.OK("create_tasks_batch", `{"tasks":[{"title":"a"},{"title":"b","dependsOn":[1],"parent":1},{"title":"c","dependsOn":[2]}]}`)
	c.OK("add_label", `{"name":"bug"}`)
	c.OK("add_label", `{"name":"ui"}`)
	c.OK("add_sprint", `{"name":"S1"}`)
	before := f.text("b.knbn")
	for _, r := range []struct {
		code             fault.Code
		tool, args, says string
	}{
		{fault.NotFound, "create_task", `{"title":"x","column":"Doing"}`, "To Do, In Progress, Done"},
		{fault.NotFound, "create_task", `{"title":"x","sprint":"S2"}`, "S1"},
		{fault.NotFound, "create_task", `{"title":"x","dependsOn":[9]}`, "ID 9"},
		{fault.InvalidArgument, "create_task", `{"title":" "}`, "empty"},
		{fault.InvalidArgument, "create_task", `{"title":"x","due":"soon"}`, "not a valid date"},
		{fault.InvalidArgument, "update_task", `{"id":1,"storyPoints":-1}`, "at least 0"},
		{fault.InvalidArgument, "update_task", `{"id":1}`, "No updates specified"},
		{fault.InvalidArgument, "update_task", `{"id":1,"dependsOn":[3]}`, "1 -> 3 -> 2 -> 1"},
		{fault.InvalidArgument, "update_task", `{"id":1,"parent":2}`, "parent cycle: 1 -> 2 -> 1"},
		{fault.InvalidArgument, "update_tasks_batch", `{"updates":{"2abc":{"title":"x"}}}`, "2abc"},
		{fault.NotFound, "update_tasks_batch", `{"updates":{"1":{"title":"x"},"9":{"title":"y"}}}`, "ID 9"},
		{fault.InvalidArgument, "create_tasks_batch", `{"tasks":[{"ref":"a","title":"a","dependsOn":["b"]},{"ref":"b","title":"b","dependsOn":["a"]}]}`, "cycle"},
		{fault.InvalidArgument, "create_tasks_batch", `{"tasks":[{"ref":"api","title":"a"},{"title":"b","parent":"apl"}]}`, "api"},
		{fault.InvalidArgument, "create_tasks_batch", `{"tasks":[{"ref":"a","title":"a"},{"ref":"a","title":"b"}]}`, "Two tasks"},
		{fault.InvalidArgument, "create_tasks_batch", `{"tasks":[{"title":"a","parent":true}]}`, "neither"},
		{fault.Conflict, "update_column", `{"currentName":"Done","newName":"to do"}`, "already exists"},
		{fault.Conflict, "update_label", `{"currentName":"ui","newName":"BUG"}`, "already exists"},
		{fault.Conflict, "add_sprint", `{"name":"s1"}`, "already exists"},
		{fault.Conflict, "create_board", `{"name":"B"}`, "already exists"},
		{fault.InvalidArgument, "add_sprint", `{"name":"S2","starts":"2025-02-01","ends":"2025-01-31"}`, "before it starts"},
		{fault.InvalidArgument, "add_sprint", `{"name":"S2","starts":"2025-13-45"}`, "not a valid date"},
		{fault.NotFound, "remove_column", `{"name":"x"}`, "Done"},
		{fault.NotFound, "remove_label", `{"name":"x"}`, "bug, ui"},
		{fault.NotFound, "remove_sprint", `{"name":"x"}`, "S1"},
		{fault.NotFound, "update_board", `{"doneColumns":["x"]}`, "Done"},
		{fault.NotAllowed, "create_board", `{"name":"x","filename":"../x.knbn"}`, "inside"},
	} {
		c.Fails(r.code, r.tool, r.args).Has(r.says)
	}
	if f.text("b.knbn") != before {
		t.Error(f.text("b.knbn"))
	}
}

func TestFindingTheBoard(t *testing.T) {
	f := newFolder(t)
	c := f.start()
	c.Fails(fault.NotFound, "get_board", nil).Has("create_board")
	c.OK("create_board", `{"name":"One"}`)
	c.OK("get_board", nil).Has(`"name":"One"`)
	c.OK("create_board", `{"name":"Two"}`)
	c.Fails(fault.InvalidArgument, "get_board", nil).Has("one.knbn, two.knbn")
	c.Fails(fault.NotFound, "get_board", `{"filename":"tow.knbn"}`).Has("two.knbn")
	c.OK("get_board", map[string]string{"filename": f.path("two.knbn")}).Has(`"name":"Two"`)
	c.OK("create_board", `{"name":""}`)
	c.OK("get_board", nil).Has(`"name":""`)
	f.put("!.knbn", "")
	c.OK("list_boards", nil).Has(`[{"filename":".knbn","boardName":" -- No Name -- "},{"filename":"!.knbn","boardName":" -- Error loading board -- "`)
}

func TestSprintStatus(t *testing.T) {
	c, _ := newBoard(t)
	c.OK("add_sprint", `{"name":"past","starts":"2020-01-01","ends":"2020-01-14"}`)
	c.OK("add_sprint", `{"name":"future","starts":"2999-01-01"}`)
	c.OK("list_sprints", `{"filter":"upcoming"}`).Has(`"future"`, `"status":"upcoming"`).Lacks("past")
	c.OK("list_sprints", `{"filter":"active"}`).Is(`{"sprints":[]}`)
	s := board.Sprint{Dates: board.SprintDates{Ends: "2020-01-14"}}
	if midnight := time.Date(2020, 1, 15, 0, 0, 0, 0, time.UTC); s.Status(midnight.Add(-time.Second)) != board.Active || s.Status(midnight) != board.Completed {
		t.Error("a sprint must be active through its last day")
	}
}

func TestPaging(t *testing.T) {
	c := newFolder(t).put(".knbn", largeBoard(300, false)).start()
	if l := list(c, `{"column":"todo"}`); len(l.Tasks) != 50 || l.NextOffset != 50 || l.FilteredCount != 100 || l.TotalCount != 300 {
		t.Errorf("%d tasks, next %d, of %d, of %d", len(l.Tasks), l.NextOffset, l.FilteredCount, l.TotalCount)
	}
	if l := list(c, `{"q":"NUMBER 29","offset":9}`); l.ids() != "[294 299]" || l.NextOffset != 0 || l.TotalCount != 11 {
		t.Error(l.ids(), l.NextOffset, l.TotalCount)
	}
	r := c.OK("get_board", nil)
	page := mcptest.Decode[struct {
		Board      struct{ Tasks map[string]board.Task }
		NextOffset int
	}](r)
	if len(r.Text) > 32<<10 || page.NextOffset != len(page.Board.Tasks) {
		t.Errorf("%d bytes, %d tasks, next %d", len(r.Text), len(page.Board.Tasks), page.NextOffset)
	}
	r.Has(fmt.Sprintf("list_tasks with offset %d", page.NextOffset))
}

const plan = `{"tasks":[
	{"ref":"design","title":"Design","column":"Done","storyPoints":2,"sprint":"S"},
	{"ref":"api","title":"API","column":"To Do","dependsOn":["design"],"priority":2,"storyPoints":5,"sprint":"S"},
	{"title":"UI","column":"To Do","dependsOn":["api"],"parent":"design","priority":0},
	{"title":"Docs","priority":2,"due":"2020-01-01"},
	{"title":"Ops","column":"Backlog","assignee":"codex","priority":1}]}`

func TestPlanning(t *testing.T) {
	c, f := newBoard(t)
	c.OK("add_sprint", `{"name":"S","capacity":6}`)
	c.OK("create_tasks_batch", plan).Has(`{"id":2,"ref":"api","title":"API"}`)
	for filter, want := range map[string]string{
		`{"ready":true}`: "[2 4 5]", `{"blocked":true}`: "[3]", `{"backlog":true}`: "[4 5]", `{"overdue":true}`: "[4]",
		`{"assignee":"codex"}`: "[5]", `{"parent":1}`: "[3]", `{"ready":false}`: "[1 3]", `{"sprint":"s","priority":2}`: "[2]",
	} {
		if got := list(c, filter).ids(); got != want {
			t.Errorf("%s gives %s, not %s", filter, got, want)
		}
	}
	c.OK("board_summary", nil).Is(`{"name":"B","tasks":5,"points":7,
		"columns":[{"name":"Backlog","tasks":2,"points":0},{"name":"To Do","tasks":2,"points":5},{"name":"In Progress","tasks":0,"points":0},{"name":"Done","tasks":1,"points":2,"done":true}],
		"sprint":{"name":"S","capacity":6,"tasks":2,"points":7,"donePoints":2,"overCapacity":true},
		"next":{"count":2,"tasks":[{"id":4,"title":"Docs","due":"2020-01-01"},{"id":2,"title":"API"}]},
		"blocked":{"count":1,"tasks":[{"id":3,"title":"UI","blockedBy":[2]}]},
		"overdue":{"count":1,"tasks":[{"id":4,"title":"Docs","due":"2020-01-01"}]}}`)
	c.OK("claim_task", `{"assignee":"a","id":3}`).Is(`{"message":"Nothing to claim: task 3 is blocked by [2]"}`)
	c.OK("claim_task", `{"assignee":"a"}`).Has("Task 4 claimed by a")
	c.OK("claim_task", `{"assignee":"b"}`).Has("Task 2 claimed by b")
	c.OK("claim_task", `{"assignee":"c"}`).Is(`{"message":"Nothing to claim: 1 done, 1 blocked by dependencies, 3 already assigned"}`)

	c.OK("update_board", `{"doneColumns":["to do"]}`)
	c.OK("update_column", `{"currentName":"To Do","newName":"Shipped","position":1}`).Has(`[{"name":"In Progress"},{"name":"Shipped"}`)
	if got := list(c, `{"ready":true}`).ids(); got != "[1 4 5]" {
		t.Error(got)
	}
	c.OK("delete_task", `{"id":1}`).Has(`"unlinked":[2,3]`)
	c.OK("get_task", `{"id":3}`).Lacks("parent")
	c.OK("delete_task", `{"id":5}`)
	f.start().OK("create_task", `{"title":"Later"}`).Has("created with ID 6")
}

func TestSummaryFitsOnAnyBoard(t *testing.T) {
	for _, word := range []string{"計画", `\x01`, "a"} {
		long := `"` + strings.Repeat(word, 300) + `%d"`
		var text strings.Builder
		fmt.Fprintf(&text, "name: "+long+"\nsprints: [{name: "+long+", dates: {ends: "+long+"}}]\nmetadata: {version: '0.2'}\ntasks:\n", 0, 0, 0)
		for id := 1; id <= 60; id++ {
			fmt.Fprintf(&text, "  %d: {title: "+long+", column: "+long+", due: '2020-01-01', storyPoints: 1e308, dependsOn: [%d, 99]}\n", id, id, id, id%2*id)
		}
		if r := newFolder(t).put(".knbn", text.String()).start().OK("board_summary", nil).Has(`"tasks":60`, `"problemCount"`); len(r.Text) >= 2000 {
			t.Errorf("%d bytes: %s", len(r.Text), r.Text)
		}
	}
}

func TestMigrate(t *testing.T) {
	const old = "configuration:\n  name: Old\nmetadata:\n  version: '0.1'\n"
	f := newFolder(t).put("a.knbn", old).put("b.knbn", old).put("c.knbn", "a: b: c").put("d.knbn", "metadata: {version: 0.2.0}")
	c := f.start()
	c.Fails(fault.InvalidArgument, "migrate", nil)
	c.OK("migrate", `{"files":["a.knbn","x.knbn"],"dryRun":true}`).Is(`{"migratedCount":1,"skippedCount":0,"errorCount":1,"results":[
		{"filename":"a.knbn","status":"migrated","fromVersion":"0.1","toVersion":"0.2","message":"Would migrate from 0.1 to 0.2"},
		{"filename":"x.knbn","status":"error","message":"File not found: x.knbn"}],
		"summary":"Migration Summary:\n  Would migrate: 1 files\n  Already current: 0 files\n  Errors: 1 files\n\nRun without dryRun to perform the migration."}`)
	c.OK("create_task", `{"title":"x","filename":"b.knbn"}`).Has("migrated from 0.1 to 0.2; its backup is b.knbn.bak")
	c.OK("migrate", `{"all":true}`).Has(`"migratedCount":1,"skippedCount":2,"errorCount":1`, `"backupCreated":false`, "Invalid board file format: c.knbn")
	if f.text("b.knbn.bak") != old || !strings.Contains(f.text("a.knbn"), "'0.2'") {
		t.Error(f.text("a.knbn"))
	}
}

func TestResources(t *testing.T) {
	c := newFolder(t).put("my board.knbn", largeBoard(3, false)).start()
	for uri, want := range map[string]string{
		"knbn://boards":                        `"name":"Large","description":""}]`,
		"knbn://board/my%20board.knbn":         `{"name":"Large","columns"`,
		"file://my%20board.knbn":               `{"name":"Large","columns"`,
		"knbn://board/my%20board.knbn/tasks":   `{"1":{"id":1,`,
		"knbn://board/my%20board.knbn/summary": `"totalTasks":3,"totalColumns":3,"totalLabels":0,"totalSprints":0,"tasksByColumn":[{"column":"todo","count":1}`,
	} {
		if got := c.Resource(uri); !strings.Contains(got, want) {
			t.Errorf("%s: %s", uri, got)
		}
	}
	for _, uri := range []string{"knbn://board/none.knbn", "file://..%2Fx.knbn", "knbn://board/my%20board.knbn/other"} {
		if m := c.Request("resources/read", map[string]string{"uri": uri}); m.Error == nil {
			t.Errorf("%s: %s", uri, m.Result)
		}
	}
	m := c.Request("completion/complete", `{"ref":{"type":"ref/resource","uri":"knbn://board/{filename}"},"argument":{"name":"filename","value":"my"}}`)
	if !strings.Contains(string(m.Result), "my board.knbn") {
		t.Errorf("%s", m.Line)
	}
}
