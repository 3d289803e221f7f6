package azdo_test

import (
	"fmt"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/fault"
)

// entry is an allowlist of one repository.
func entry(project, repository string) string {
	return fmt.Sprintf(`[{"project":%q,"repository":%q}]`, project, repository)
}

// reaches checks that a write resolves to want or, if that is nil, is refused.
func reaches(t *testing.T, c *azdo.Client, project, repository string, want *azdotest.Repository) {
	t.Helper()
	got, err := c.Repository(t.Context(), project, repository, azdo.Writing)
	refused := fault.Is(err, fault.NotAllowed) || fault.Is(err, fault.NotFound)
	if want == nil && !refused || want != nil && got.ID != want.ID {
		t.Errorf("%s/%s: got %+v and %v, want %+v", project, repository, got, err, want)
	}
}

func TestEntriesAndCallsMixNamesAndGUIDs(t *testing.T) {
	s := azdotest.New(t, azdotest.Options{})
	app, twin := s.AddRepository(s.AddProject("Ours"), "app"), s.AddRepository(s.AddProject("Theirs"), "app")
	spellings := func(r *azdotest.Repository) (pairs [][2]string) {
		for _, project := range []string{r.Project.Name, r.Project.ID} {
			for _, name := range []string{r.Name, r.ID} {
				pairs = append(pairs, [2]string{project, name}, [2]string{strings.ToUpper(project), strings.ToUpper(name)})
			}
		}
		return pairs
	}
	for _, listed := range spellings(app) {
		c := azdo.New(s.Config(entry(listed[0], listed[1])))
		for _, asked := range spellings(app) {
			reaches(t, c, asked[0], asked[1], app)
		}
		for _, asked := range spellings(twin) {
			reaches(t, c, asked[0], asked[1], nil)
		}
		reaches(t, c, "Ours", twin.ID, nil)
	}
}

func TestGUIDsFollowARenameAndNamesDoNot(t *testing.T) {
	s := azdotest.New(t, azdotest.Options{})
	p := s.AddProject("Ours")
	first := s.AddRepository(p, "app")
	byName, byID := azdo.New(s.Config(entry("Ours", "app"))), azdo.New(s.Config(entry(p.ID, first.ID)))
	reaches(t, byName, "Ours", "app", first)
	reaches(t, byID, "Ours", "app", first)

	s.Lock()
	first.Name = "old"
	second := s.AddRepository(p, "app")
	s.Unlock()
	reaches(t, byName, "Ours", "app", second)
	reaches(t, byName, "Ours", first.ID, nil)
	reaches(t, byID, "Ours", "old", first)
	reaches(t, byID, "Ours", "app", nil)

	s.Lock()
	p.Name, p.FormerNames = "Renamed", []string{"Ours"}
	s.Unlock()
	reaches(t, byID, "Renamed", "old", first)
	reaches(t, byName, "Ours", "app", nil)
	reaches(t, byName, "", second.ID, nil)
	if scope, err := byName.Scope(t.Context()); err != nil || !scope.IsEmpty() {
		t.Errorf("a former name still opens %+v (%v)", scope, err)
	}
}

func TestEntryWithAnotherProjectsRepositoryOpensNothing(t *testing.T) {
	s := azdotest.New(t, azdotest.Options{})
	ours, theirs := s.AddProject("Ours"), s.AddRepository(s.AddProject("Theirs"), "app")
	c := azdo.New(s.Config(entry(ours.Name, theirs.ID)))
	reaches(t, c, "", theirs.ID, nil)
	if scope, err := c.Scope(t.Context()); err != nil || !scope.IsEmpty() {
		t.Errorf("got %+v and %v", scope, err)
	}
}
