package tools

import (
	"cmp"
	"context"
	"fmt"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
)

type listColumnsArgs struct {
	IncludeTasks bool `json:"includeTasks,omitempty" desc:"Add each column's task count"`
	boardArg
}

type columnRow struct {
	Name      string `json:"name"`
	TaskCount *int   `json:"taskCount,omitempty"`
}

type columnRows struct {
	Columns []columnRow `json:"columns"`
}

func (t *Tools) listColumns(_ context.Context, a listColumnsArgs) (r columnRows, err error) {
	b, err := t.boards.Load(a.Filename)
	if err != nil {
		return r, err
	}
	for _, lane := range b.Plan(t.boards.Now()).Lanes() {
		row := columnRow{Name: lane.Name}
		if a.IncludeTasks {
			row.TaskCount = new(len(lane.Tasks))
		}
		if lane.Declared {
			r.Columns = append(r.Columns, row)
		}
	}
	return r, nil
}

type columnsResult struct {
	Columns []board.Column `json:"columns"`
	ack
}

func (t *Tools) editColumns(ctx context.Context, a boardArg, change func(*board.Draft) (string, error)) (columnsResult, error) {
	b, done, err := t.edit(ctx, a, change)
	if err != nil {
		return columnsResult{}, err
	}
	return columnsResult{b.Columns, done}, nil
}

type createColumnArgs struct {
	Name     string `json:"name"`
	Position *int   `json:"position,omitempty" desc:"From 0; default last"`
	boardArg
}

func (t *Tools) createColumn(ctx context.Context, a createColumnArgs) (columnsResult, error) {
	return t.editColumns(ctx, a.boardArg, func(d *board.Draft) (string, error) {
		at, err := d.AddColumn(a.Name, a.Position)
		return fmt.Sprintf("Column '%s' created at position %d", a.Name, at), err
	})
}

type updateColumnArgs struct {
	CurrentName string `json:"currentName"`
	NewName     string `json:"newName,omitempty"`
	Position    *int   `json:"position,omitempty" desc:"From 0"`
	boardArg
}

func (t *Tools) updateColumn(ctx context.Context, a updateColumnArgs) (columnsResult, error) {
	return t.editColumns(ctx, a.boardArg, func(d *board.Draft) (string, error) {
		_, err := d.UpdateColumn(a.CurrentName, a.NewName, a.Position)
		return fmt.Sprintf("Column '%s' updated successfully", cmp.Or(a.NewName, a.CurrentName)), err
	})
}

type removeColumnArgs struct {
	Name   string `json:"name"`
	MoveTo string `json:"moveTo,omitempty" desc:"Column for its tasks; default the first"`
	boardArg
}

func (t *Tools) removeColumn(ctx context.Context, a removeColumnArgs) (columnsResult, error) {
	return t.editColumns(ctx, a.boardArg, func(d *board.Draft) (string, error) {
		removal, err := d.RemoveColumn(a.Name, a.MoveTo)
		message := fmt.Sprintf("Column '%s' removed", removal.Name)
		if removal.Moved > 0 {
			message += fmt.Sprintf("; %s moved to '%s'", count(removal.Moved, "task"), cmp.Or(removal.MovedTo, board.Backlog))
		}
		return message, err
	})
}
