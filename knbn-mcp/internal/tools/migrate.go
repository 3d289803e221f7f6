package tools

import (
	"context"
	"errors"
	"fmt"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/knbn-mcp/internal/boardfile"
	"example.invalid/agile-mcp.git/shared/fault"
)

type migrateArgs struct {
	Files  []string `json:"files,omitempty"`
	All    bool     `json:"all,omitempty" desc:"Every board in the folder"`
	DryRun bool     `json:"dryRun,omitempty"`
	Backup bool     `json:"backup,omitempty" desc:"Keep a .bak copy"`
}

type migration struct {
	Filename      string `json:"filename"`
	Status        string `json:"status" enum:"migrated,skipped,error"`
	FromVersion   string `json:"fromVersion,omitempty"`
	ToVersion     string `json:"toVersion,omitempty"`
	Message       string `json:"message"`
	BackupCreated *bool  `json:"backupCreated,omitempty"`
	Backup        string `json:"backup,omitempty"`
}

type migrateResult struct {
	MigratedCount int         `json:"migratedCount"`
	SkippedCount  int         `json:"skippedCount"`
	ErrorCount    int         `json:"errorCount"`
	Results       []migration `json:"results"`
	Summary       string      `json:"summary"`
}

func (t *Tools) migrate(ctx context.Context, a migrateArgs) (r migrateResult, err error) {
	switch {
	case a.All:
		if _, a.Files, err = t.boards.List(); len(a.Files) == 0 {
			return migrateResult{Summary: "No .knbn files found in current directory"}, err
		}
	case len(a.Files) == 0:
		return r, fault.New(fault.InvalidArgument, "Either files array or all flag must be specified.").WithHint("Give files, or all: true.")
	}
	count := map[string]int{}
	for _, name := range a.Files {
		row, err := t.migrateFile(ctx, name, a)
		if err != nil {
			row = migration{Filename: name, Status: "error", Message: migrationFailure(name, err)}
		}
		r.Results = append(r.Results, row)
		count[row.Status]++
	}
	r.MigratedCount, r.SkippedCount, r.ErrorCount = count["migrated"], count["skipped"], count["error"]
	r.Summary = fmt.Sprintf("Migration Summary:\n  %s: %d files\n  Already current: %d files", a.verb(), r.MigratedCount, r.SkippedCount)
	if r.ErrorCount > 0 {
		r.Summary += fmt.Sprintf("\n  Errors: %d files", r.ErrorCount)
	}
	if a.DryRun && r.MigratedCount > 0 {
		r.Summary += "\n\nRun without dryRun to perform the migration."
	}
	return r, nil
}

func (a migrateArgs) verb() string {
	if a.DryRun {
		return "Would migrate"
	}
	return "Migrated"
}

func (t *Tools) migrateFile(ctx context.Context, name string, a migrateArgs) (migration, error) {
	row := migration{
		Filename: name, Status: "migrated", FromVersion: boardfile.OldVersion, ToVersion: board.Version,
		Message: fmt.Sprintf("%s from %s to %s", a.verb(), boardfile.OldVersion, board.Version),
	}
	b, err := t.boards.Load(name)
	old := b.FileVersion == boardfile.OldVersion
	if old && !a.DryRun {
		var saved boardfile.Saved
		saved, err = t.boards.Migrate(ctx, name, a.Backup)
		old, row.BackupCreated, row.Backup = saved.Changed, new(saved.Backup != ""), saved.Backup
	}
	if !old {
		row = migration{
			Filename: name, Status: "skipped", FromVersion: board.Version, ToVersion: board.Version,
			Message: fmt.Sprintf("Already at latest version (%s)", board.Version),
		}
	}
	return row, err
}

func migrationFailure(name string, err error) string {
	switch e := fault.From(err); {
	case e.Code == fault.NotFound:
		return "File not found: " + name
	case e.Code == fault.InvalidArgument && !errors.Is(err, boardfile.ErrVersion):
		return "Invalid board file format: " + e.Message
	default:
		return "Migration failed - " + e.Message
	}
}
