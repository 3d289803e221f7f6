package boardfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

const now = "2026-05-06T07:08:09.000Z"

const commented = `# The team's board
name: "Shop"   # short
extra: {kept: true}
columns:
  - name: todo # first
    wip: 3
  - done

tasks:
  # urgent
  1:
    title: 'One'
    priority: 2 # was 3
    labels: [bug, ui]
    column: todo
    dates:
      updated: "OLD"
      reviewed: yes

  # can wait
  2:
    title: 123
    description: |
      two
      lines
    dependsOn:
      - 1 # because
    column: ~
  3: {title: Three, column: done}
dates:
  created: 2025-01-01
  updated: "OLD"
  saved: "OLD"
metadata:
  nextId: 2
  version: "0.2"
`

type fixture struct {
	*Store
	t *testing.T
}

func storeWith(t *testing.T, text string) fixture {
	s := fixture{New(t.TempDir(), false), t}
	s.Now = func() time.Time { return time.Date(2026, 5, 6, 7, 8, 9, 0, time.UTC) }
	s.put(Extension, text)
	return s
}

func (s fixture) put(name, text string) {
	mcptest.Must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o640))
}

func (s fixture) text(name string) string {
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	mcptest.Must(s.t, err)
	return string(data)
}

func (s fixture) files() (names []string) {
	entries, err := os.ReadDir(s.dir)
	mcptest.Must(s.t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func (s fixture) edit(change func(*board.Draft) error) Saved {
	s.t.Helper()
	saved, err := s.Edit(s.t.Context(), "", change)
	mcptest.Must(s.t, err)
	return saved
}

func update(id int, c board.TaskChange) func(*board.Draft) error {
	return func(d *board.Draft) error {
		_, err := d.UpdateTasks(map[int]board.TaskChange{id: c})
		return err
	}
}

func create(title string) func(*board.Draft) error {
	return func(d *board.Draft) error {
		_, err := d.CreateTasks(board.TaskChange{Title: &title})
		return err
	}
}

func remove(id int) func(*board.Draft) error {
	return func(d *board.Draft) error {
		_, _, err := d.DeleteTask(id)
		return err
	}
}

func TestEditChangesOnlyWhatItMeansTo(t *testing.T) {
	const stamped = `      updated: "OLD"`
	dated := `      updated: "` + now + `"`
	for name, c := range map[string]struct {
		change func(*board.Draft) error
		oldNew []string
	}{
		"a field":   {update(1, board.TaskChange{Priority: board.To(1.0)}), []string{"priority: 2 #", "priority: 1 #", stamped, dated}},
		"a quote":   {update(1, board.TaskChange{Title: new("Uno")}), []string{"'One'", "'Uno'", stamped, dated}},
		"a list":    {update(1, board.TaskChange{Labels: board.To([]string{"bug", "no"})}), []string{"[bug, ui]", "[bug, 'no']", stamped, dated}},
		"clearing":  {update(1, board.TaskChange{Column: board.Change[string]{Given: true}}), []string{"    column: todo\n", "", stamped, dated}},
		"flow task": {update(3, board.TaskChange{Title: new("a, b")}), []string{"Three, column: done}", "'a, b', column: done, dates: {updated: '" + now + "'}}"}},
		"new task past a stale nextId": {create("no"), []string{
			"column: done}\n", "column: done}\n  4:\n    id: 4\n    title: 'no'\n    description: ''\n    dates:\n      created: '" + now + "'\n      updated: '" + now + "'\n",
			"nextId: 2", "nextId: 5",
		}},
		"deleting the last": {remove(3), []string{"  3: {title: Three, column: done}\n", "", "nextId: 2", "nextId: 4"}},
		"a rename": {func(d *board.Draft) error {
			_, err := d.UpdateColumn("todo", "next", nil)
			return err
		}, []string{"name: todo #", "name: next #", "column: todo", "column: next"}},
	} {
		for style, saveAs := range map[string]func(string) string{
			"LF":             func(s string) string { return s },
			"CRLF and BOM":   func(s string) string { return bom + strings.ReplaceAll(s, "\n", "\r\n") },
			"unended":        func(s string) string { return strings.TrimSuffix(s, "\n") },
			"with an anchor": func(s string) string { return strings.Replace(s, "extra:", "extra: &x", 1) },
		} {
			t.Run(name+"/"+style, func(t *testing.T) {
				s := storeWith(t, saveAs(commented))
				s.edit(c.change)
				want := strings.NewReplacer(c.oldNew...).Replace(commented)
				want = strings.NewReplacer("\n  updated: \"OLD", "\n  updated: \""+now, `saved: "OLD`, `saved: "`+now).Replace(want)
				if diff := cmp.Diff(saveAs(want), s.text(Extension)); diff != "" {
					t.Error(diff)
				}
				if got := s.files(); !slices.Equal(got, []string{Extension}) {
					t.Errorf("left behind: %v", got)
				}
			})
		}
	}
}

func TestDeletingKeepsTheCommentsOfOtherTasks(t *testing.T) {
	s := storeWith(t, commented)
	s.edit(remove(1))
	if text := s.text(Extension); !strings.Contains(text, "  # can wait\n  2:") || strings.Contains(text, "One") || strings.Contains(text, "dependsOn") {
		t.Error(text)
	}
}

func TestAnAliasKeepsItsDataWhenItsAnchorChanges(t *testing.T) {
	s := storeWith(t, "tasks:\n  1: &a\n    title: Same\n    labels: &l [x]\n  2: *a\n  3:\n    <<: *a\n    priority: 1\nmetadata: {version: '0.2'}\n")
	b := s.edit(update(1, board.TaskChange{Title: new("Other"), Labels: board.To([]string{"y"})}))
	if got := fmt.Sprint(b.Tasks[0].Title, b.Tasks[0].Labels, b.Tasks[1].Title, b.Tasks[1].Labels, b.Tasks[2].Title, b.Tasks[2].Labels); got != "Other[y]Same[x]Same[x]" {
		t.Errorf("%s\n%s", got, s.text(Extension))
	}
}

func TestTextThatOnlyLooksLikeATask(t *testing.T) {
	s := storeWith(t, "tasks:\n  1:\n    title: \"first\n  2: second\"\nmetadata: {version: '0.2'}\n")
	if b := s.edit(create("real")); len(b.Tasks) != 2 || b.Tasks[0].Title != "first 2: second" || b.Tasks[1].ID != 2 {
		t.Error(s.text(Extension))
	}
}

func TestNoChangeSavesNothing(t *testing.T) {
	s := storeWith(t, commented)
	if saved := s.edit(update(1, board.TaskChange{Priority: board.To(2.0), Column: board.To("TODO")})); saved.Changed || s.text(Extension) != commented {
		t.Error(s.text(Extension))
	}
}

func TestOddValuesBlockNothing(t *testing.T) {
	s := storeWith(t, "name:\nlabels:\ncolumns: [a, {}]\ntasks:\n  x: {title: No id}\n  4: words\n  5:\n    id: 9\n    title: [a]\n    priority: high\n"+
		"    labels: solo\n    notes: older note\n    due: 2025-01-31\nmetadata:\n  version: 0.2\n")
	b := s.edit(func(d *board.Draft) error {
		_, err := d.AddNote(5, "", "newer")
		return errors.Join(err, create("next")(d))
	})
	want := &board.Task{
		ID: 5, Labels: []string{"solo"}, Due: "2025-01-31", Notes: []board.Note{{Text: "older note"}, {Date: now, Text: "newer"}},
		Dates: board.TaskDates{Updated: now},
	}
	if diff := cmp.Diff(want, b.Tasks[0]); diff != "" || b.Tasks[1].ID != 10 || len(b.Oddities) != 6 {
		t.Errorf("%s\n%q\n%s", diff, b.Oddities, s.text(Extension))
	}
	for _, kept := range []string{"No id", "4: words", "priority: high", "version: '0.2'"} {
		if !strings.Contains(s.text(Extension), kept) {
			t.Errorf("no %q in\n%s", kept, s.text(Extension))
		}
	}
}

func TestBrokenFilesAreNamedAndLeftAlone(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := range 12 {
		fmt.Fprintf(&bomb, "a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	swap := func(from, to string) string { return strings.Replace(commented, from, to, 1) }
	for want, text := range map[string]string{
		".knbn, line 36: unknown format version \"2.1\"": swap(`"0.2"`, "2.1"),
		"metadata.version is missing":                    swap("version:", "v:"),
		".knbn, line 12: git conflict markers":           swap("    title: 'One'\n", "<<<<<<< HEAD\n    title: a\n=======\n    title: b\n>>>>>>> x\n"),
		".knbn, line 22: invalid YAML":                   swap("title: 123", "title: a: b"),
		"line 29: invalid YAML: the key \"2\"":           swap("  3:", "  '2':"),
		"task 2 is already on line 21":                   swap("  3:", "  02:"),
		"a second YAML document":                         commented + "---\nname: x\n",
		"there is nothing in it":                         "",
		"not a mapping of name":                          "- a\n",
		"tasks is not a mapping":                         "tasks: [{title: a}]\nmetadata: {version: '0.2'}\n",
		"is not UTF-8":                                   swap("One", "\xe9t\xe9"),
		"aliases expand":                                 bomb.String(),
	} {
		s := storeWith(t, text)
		if _, err := s.Edit(t.Context(), "", create("x")); err == nil || !strings.Contains(err.Error(), want) || s.text(Extension) != text {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestHugeFileIsRefused(t *testing.T) {
	s := storeWith(t, commented)
	mcptest.Must(t, os.Truncate(filepath.Join(s.dir, Extension), maxFileBytes+1))
	if _, err := s.Load(""); !fault.Is(err, fault.TooLarge) {
		t.Error(err)
	}
}

func TestUTF16IsReadAndSavedAsUTF8(t *testing.T) {
	var wide strings.Builder
	wide.WriteString("\xff\xfe")
	for _, c := range []byte(commented) {
		wide.WriteString(string([]byte{c, 0}))
	}
	s := storeWith(t, wide.String())
	if b := s.edit(create("x")); len(b.Tasks) != 4 || !strings.HasPrefix(s.text(Extension), "# The team's") {
		t.Error(s.text(Extension))
	}
}

func TestAnEditOfTheSameSizeAndTimeIsSeen(t *testing.T) {
	s := storeWith(t, commented)
	path := filepath.Join(s.dir, Extension)
	info, err := os.Stat(path)
	mcptest.Must(t, err)
	_, err = s.Load("")
	mcptest.Must(t, err)
	s.put(Extension, strings.Replace(commented, "One", "Uno", 1))
	mcptest.Must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	if b, err := s.Load(""); err != nil || b.Tasks[0].Title != "Uno" {
		t.Error(b, err)
	}
}

func TestAWriterWithoutTheLockLosesNothing(t *testing.T) {
	s := storeWith(t, commented)
	runs := 0
	b := s.edit(func(d *board.Draft) error {
		if runs++; runs == 1 {
			s.put(Extension, strings.Replace(commented, "  3:", "  7:", 1))
		}
		return create("ours")(d)
	})
	if got := []int{b.Tasks[2].ID, b.Tasks[3].ID, runs}; !slices.Equal(got, []int{7, 8, 2}) {
		t.Error(got)
	}
}

const old = `configuration:
  name: Old # since 2024
  columns:
    - name: todo
  labels:
    - name: bug
      color: red
  theme: dark
owner: ops
tasks:
  1:
    title: Early
    status: todo
    labels: [ui, bug]
    created: "2024-01-02T00:00:00Z"
metadata:
  nextId: 2
  createdAt: "2024-01-01T00:00:00Z"
  lastModified: "2024-01-03T00:00:00Z"
  origin: import
  version: "0.1"
`

func TestMigrationDropsNothing(t *testing.T) {
	s := storeWith(t, old)
	s.put(".knbn.bak", "earlier")
	if b, err := s.Load(""); err != nil || b.Name != "Old" || b.Tasks[0].Column != "todo" || s.text(Extension) != old {
		t.Fatal(b, err)
	}
	saved, err := s.Migrate(t.Context(), "", true)
	mcptest.Must(t, err)
	if saved.Backup != ".knbn.bak.1" || s.text(saved.Backup) != old || s.text(".knbn.bak") != "earlier" {
		t.Errorf("backup %q among %v", saved.Backup, s.files())
	}
	want := `name: Old # since 2024
columns:
  - name: todo
labels:
  - name: bug
    color: red
  - name: ui
configuration:
  theme: dark
owner: ops
` + old[strings.Index(old, "tasks:"):strings.Index(old, "  createdAt")] + `  origin: import
  version: "0.2"
dates:
  created: "2024-01-01T00:00:00Z"
  updated: "2024-01-03T00:00:00Z"
  saved: '` + now + "'\n"
	if diff := cmp.Diff(want, s.text(Extension)); diff != "" {
		t.Error(diff)
	}
}

func TestClearingAnEarlyTasksColumn(t *testing.T) {
	s := storeWith(t, old)
	if b := s.edit(update(1, board.TaskChange{Column: board.Change[string]{Given: true}})); b.Tasks[0].Column != "" || b.Backup != ".knbn.bak" {
		t.Error(b.Backup, s.text(Extension))
	}
}

func TestModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and links need a privilege")
	}
	s, other := storeWith(t, commented), storeWith(t, commented)
	mcptest.Must(t, errors.Join(
		os.Symlink(Extension, filepath.Join(s.dir, "alias.knbn")),
		os.Symlink(filepath.Join(other.dir, Extension), filepath.Join(s.dir, "out.knbn")),
		os.Symlink(other.dir, filepath.Join(s.dir, "away"))))
	_, err := s.Edit(t.Context(), "alias.knbn", create("through a link"))
	mcptest.Must(t, err)
	if info, err := os.Stat(filepath.Join(s.dir, Extension)); err != nil || info.Mode() != 0o640 || !strings.Contains(s.text(Extension), "through a link") {
		t.Error(info, err)
	}
	for _, name := range []string{"out.knbn", "away/.knbn", "../x.knbn", filepath.Join(other.dir, Extension)} {
		_, errEdit := s.Edit(t.Context(), name, create("x"))
		_, _, errCreate := s.Create(t.Context(), name, "x", nil)
		if !fault.Is(errEdit, fault.NotAllowed) || !fault.Is(errCreate, fault.NotAllowed) {
			t.Errorf("%s: %v; %v", name, errEdit, errCreate)
		}
	}
	if other.text(Extension) != commented || len(other.files()) != 1 {
		t.Error("wrote outside the folder")
	}
}

func TestReadOnly(t *testing.T) {
	s := storeWith(t, commented)
	if _, err := New(s.dir, true).Edit(t.Context(), "", create("x")); !fault.Is(err, fault.NotAllowed) {
		t.Errorf("a read-only store: %v", err)
	}
	mcptest.Must(t, os.Chmod(filepath.Join(s.dir, Extension), 0o444))
	if _, err := s.Edit(t.Context(), "", create("x")); !fault.Is(err, fault.Forbidden) || s.text(Extension) != commented {
		t.Errorf("a read-only file: %v", err)
	}
}

func TestNameFor(t *testing.T) {
	for name, want := range map[string]string{
		"Project  Alpha": "project-alpha.knbn", "": ".knbn", "../x": "x.knbn", `a\b:c?`: "a-b-c.knbn", "..": "board.knbn", "Été 計画": "été-計画.knbn",
	} {
		if got := nameFor(name); got != want {
			t.Errorf("%q gives %q, not %q", name, got, want)
		}
	}
}

// FuzzEdit checks that any file either is refused, or after an edit holds what
// the edit meant, whether it is read afresh or through earlier chunks.
func FuzzEdit(f *testing.F) {
	f.Add(commented, "no", uint8(0))
	f.Add(old, "two\nlines\n\n", uint8(1))
	f.Add(`{"tasks": {"1": {"title": "a"}}, "metadata": {"version": "0.2"}}`, "a: b # c", uint8(2))
	f.Fuzz(func(t *testing.T, text, title string, op uint8) {
		before, err := parse("f", []byte(text), nil)
		if err != nil || len(before.board.Tasks) == 0 {
			return
		}
		id, title := before.board.Tasks[0].ID, strings.ToValidUTF8(title, "?")
		d := before.board.Edit(time.Unix(0, 0))
		changes := []func(*board.Draft) error{create(title), update(id, board.TaskChange{Description: board.To(title), Labels: board.To([]string{title})}), remove(id)}
		if changes[int(op)%len(changes)](d) != nil {
			return
		}
		after, err := before.with("f", d, now)
		if err != nil {
			return
		}
		afresh, err := parse("f", []byte(after.raw), nil)
		mcptest.Must(t, err)
		if diff := cmp.Diff(d.Tasks, afresh.board.Tasks, cmpopts.EquateEmpty()) + cmp.Diff(after.board, afresh.board); diff != "" {
			t.Errorf("%s\n%s", diff, after.raw)
		}
	})
}
