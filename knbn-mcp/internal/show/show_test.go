package show

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
)

func plan() *board.Plan {
	b := &board.Board{
		Header: board.Header{Name: "Shop\x1b]0;x\a", Columns: []board.Column{{Name: "To Do"}, {Name: "完了"}}},
		Tasks: []*board.Task{
			{ID: 1, Title: "日本語のタイトルはとても長いです", Column: "To Do", DependsOn: []int{2}},
			{ID: 2, Title: "👩‍👩‍👧 a\x1b[2J\u009b\u202eb", Column: "To Do", Assignee: "codex", Priority: new(1.0)},
			{ID: 3, Title: "Shipped", Column: "完了"},
		},
	}
	return b.Plan(time.Unix(0, 0))
}

func TestColumnsLineUp(t *testing.T) {
	want := `Shop ]0;x

To Do (2)          │ 完了 (1)
────────────────── │ ──────────────────
#2 👩‍👩‍👧 a [2J b      │ #3 Shipped
  @codex P1        │
#1 日本語のタイト  │
ルはとても長いです │
  blocked          │
`
	if diff := cmp.Diff(want, Board(plan(), Options{Width: 40, Cards: 20})); diff != "" {
		t.Error(diff)
	}
}

func TestEveryWidthIsKept(t *testing.T) {
	for width := 10; width < 130; width++ {
		drawing := Board(plan(), Options{Width: width, Cards: 1})
		for line := range strings.Lines(drawing) {
			if uniseg.StringWidth(line) > width {
				t.Fatalf("wider than %d: %s", width, line)
			}
		}
		if !strings.Contains(drawing, "+1 more") || !strings.Contains(drawing, "#3") {
			t.Fatal(drawing)
		}
	}
}

func TestColor(t *testing.T) {
	if got := Board(plan(), Options{Width: 40, Cards: 20, Color: true}); !strings.Contains(got, "\x1b[31m  blocked\x1b[0m") || strings.Contains(got, "\x1b[2J") {
		t.Errorf("%q", got)
	}
}
