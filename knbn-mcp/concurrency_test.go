package main

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

// race has several processes make a call again and again, and counts how often
// each task came back.
func race(t *testing.T, f folder, processes, calls int, tool, args string) map[int]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	seen := map[int]int{}
	var clients []*mcptest.Client
	for range processes {
		clients = append(clients, f.start())
	}
	for _, c := range clients {
		all.Go(func() {
			for range calls {
				r := c.Call(tool, args)
				if r.Err != nil {
					t.Error(r.Text)
					return
				}
				mu.Lock()
				seen[mcptest.Decode[struct{ Task board.Task }](r).Task.ID]++
				mu.Unlock()
			}
		})
	}
	all.Wait()
	return seen
}

func TestProcessesLoseNoWrite(t *testing.T) {
	c, f := newBoard(t)
	if ids := race(t, f, 4, 50, "create_task", `{"title":"x"}`); len(ids) != 200 || list(c, `{}`).TotalCount != 200 {
		t.Errorf("%d distinct ids, %d tasks", len(ids), list(c, `{}`).TotalCount)
	}
	if entries, err := os.ReadDir(f.dir); err != nil || len(entries) != 1 {
		t.Error(entries, err)
	}
}

func TestProcessesClaimDifferentTasks(t *testing.T) {
	f := newFolder(t).put(".knbn", largeBoard(45, false))
	const open, none = 30, 0
	if claims := race(t, f, 8, 5, "claim_task", `{"assignee":"agent"}`); len(claims) != open+1 || claims[none] != 8*5-open {
		t.Error(claims)
	}
}

func TestAKilledProcessLeavesAWholeBoard(t *testing.T) {
	f := newFolder(t).put(".knbn", largeBoard(200, false))
	reader, tasks := f.start(), 200
	for round := range 8 {
		c := f.start()
		c.OK("create_task", `{"title":"acknowledged"}`)
		for range 20 {
			c.Begin("create_tasks_batch", `{"tasks":[{"title":"a"},{"title":"b"}]}`)
		}
		time.Sleep(time.Duration(round) * 2 * time.Millisecond)
		c.Kill()
		added := list(reader, `{}`).TotalCount - tasks
		if tasks += added; added%2 != 1 {
			t.Fatalf("round %d added %d tasks", round, added)
		}
	}
}

func TestSlowSoak(t *testing.T) {
	f := newFolder(t).put(".knbn", largeBoard(100, true))
	var acknowledged sync.Map
	mcptest.Soak{
		Setup: f.setup(),
		Step: func(i int) mcptest.Step {
			return []mcptest.Step{
				{Tool: "create_task", Args: fmt.Sprintf(`{"title":"soak %d"}`, i)},
				{Tool: "update_task", Args: fmt.Sprintf(`{"id":%d,"priority":%d}`, 1+i%100, i)},
				{Tool: "claim_task", Args: `{"assignee":"agent"}`},
				{Tool: "get_task", Args: fmt.Sprintf(`{"id":%d}`, i%150)},
				{Tool: "list_tasks", Args: `{"ready":true,"limit":5}`},
				{Tool: "board_summary"},
				{Tool: "get_board", Args: `{"filename":"none.knbn"}`},
			}[i%7]
		},
		Seen: func(i int, r mcptest.Result) {
			if i%7 == 0 && r.Err == nil {
				acknowledged.Store(fmt.Sprintf("soak %d", i), true)
			}
		},
	}.Run(t)
	stored := map[string]int{}
	for _, task := range list(f.start(), `{"limit":10000}`).Tasks {
		if stored[task.Title]++; stored[task.Title] > 1 {
			t.Errorf("%q was written twice", task.Title)
		}
	}
	for title := range acknowledged.Range {
		if stored[title.(string)] == 0 {
			t.Errorf("%q was lost", title)
		}
	}
}
