package azdo_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/fault"
)

func TestLocate(t *testing.T) {
	server := azdo.New(azdo.Config{BaseURL: "https://tfs.example.com/tfs/Main%20Collection"})
	base, siblings := azdo.CloudHosts("acme")
	cloud := azdo.New(azdo.Config{BaseURL: base, Siblings: siblings, Org: "acme"})
	for _, tc := range []struct {
		client    *azdo.Client
		url, want string // want is empty for a URL of somewhere else
	}{
		{server, "https://TFS.example.com:443/tfs/main%20collection/Web%20Shop/_git/app", "Web Shop/app"},
		{server, "ssh://tfs.example.com:22/tfs/Main%20Collection/Web%20Shop/_git/app", "Web Shop/app"},
		{server, "https://tfs.example.com/tfs/Main%20Collection/_git/app", "app/app"},
		{server, "https://tfs.example.com/tfs/Main%20Collection/P/_git/_optimized/app", "P/app"},
		{server, "https://tfs.example.com:8443/tfs/Main%20Collection/P/_git/app", ""},
		{server, "https://tfs.example.com/tfs/Main%20Collection2/P/_git/app", ""},
		{server, "https://tfs.example.com@example.org/tfs/Main%20Collection/P/_git/app", ""},
		{server, "https://dev.azure.com/acme/P/_git/app", ""},
		{cloud, "https://acme@dev.azure.com/acme/P/_git/app", "P/app"},
		{cloud, "git@ssh.dev.azure.com:v3/acme/Web%20Shop/app", "Web Shop/app"},
		{cloud, "https://acme.visualstudio.com/DefaultCollection/P/_git/app", "P/app"},
		{cloud, "https://dev.azure.com/other/P/_git/app", ""},
		{cloud, "git@ssh.dev.azure.com:v3/other/P/app", ""},
	} {
		l, err := tc.client.Locate(tc.url)
		if got := l.Project() + "/" + l.Repository(); (err == nil) != (tc.want != "") || err == nil && got != tc.want {
			t.Errorf("%s: got %s and %v, want %q", tc.url, got, err, tc.want)
		}
	}
}

func TestRef(t *testing.T) {
	c := azdo.New(azdo.Config{BaseURL: "https://dev.azure.com/acme", Org: "acme"})
	for text, want := range map[string]int{
		`12`: 12, `"12"`: 12, `"#12"`: 12, `"AB#12"`: 12,
		`"https://dev.azure.com/acme/P/_workitems/edit/12/"`:         12,
		`"https://dev.azure.com/acme/P/_boards/board/t?workitem=12"`: 12,
		`"https://dev.azure.com/other/P/_workitems/edit/12"`:         0,
		`"https://dev.azure.com/acme/P/_git/app/pullrequest/12"`:     0,
		`0`: 0, `-3`: 0, `1.5`: 0, `"12/../13"`: 0, `99999999999`: 0,
	} {
		var ref azdo.Ref
		id, err := 0, json.Unmarshal([]byte(text), &ref)
		if err == nil {
			id, err = c.ID(ref, azdo.WorkItemRef)
		}
		if id != want || want == 0 && !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%s: got %d and %v, want %d", text, id, err, want)
		}
	}
}

func TestDoubtfulAllowlistIsRefused(t *testing.T) {
	for _, text := range []string{
		``, `null`, `{}`, `["a/b"]`, `[null]`, `[{"project":"P"}]`, `[{"project":"P","repository":" "}]`, `[{"project":"P","repository":7}]`,
		`[{"project":"P","repository":"*"}]`, `[{"project":"P","repository":"r","branch":"main"}]`, `[{"project":"..","repository":"r"}]`,
		`[{"project":"P","repository":"r"}] x`,
	} {
		var list azdo.Allowlist
		if err := list.UnmarshalText([]byte(text)); !fault.Is(err, fault.Config) {
			t.Errorf("%s: got %v and %+v", text, err, list)
		}
	}
}

func TestNamesStayOneSegment(t *testing.T) {
	s := azdotest.New(t, azdotest.Options{})
	c := azdo.New(s.Config(""))
	for _, name := range []string{"..", "a/b", `a\b`, " . "} {
		if _, err := c.Repository(t.Context(), "", name, azdo.Reading); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if sent := s.Requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
	odd := s.AddRepository(s.Projects[0], "a+b #1?{}%20")
	if r, err := c.Repository(t.Context(), "", odd.Name, azdo.Reading); err != nil || r.ID != odd.ID {
		t.Errorf("got %+v and %v", r, err)
	}
}

func TestDiscoveryAsksOnlyAboutListedRepositories(t *testing.T) {
	s := azdotest.New(t, azdotest.Options{})
	c := azdo.New(s.Config(azdotest.Allowlist))
	page, err := c.Projects(t.Context(), 10, "")
	if err != nil || len(page.Items) != 1 || page.Items[0].Name != azdotest.InsideProject {
		t.Errorf("got %+v and %v", page, err)
	}
	for _, r := range s.Repositories[1:] {
		for _, name := range []string{r.Name, r.ID} {
			if _, err := c.Repository(t.Context(), r.Project.Name, name, azdo.Reading); !fault.Is(err, fault.NotAllowed) {
				t.Errorf("%s/%s: %v", r.Project.Name, name, err)
			}
		}
	}
	for _, r := range s.Requests() {
		if r.Path != "/Web Shop/_apis/git/repositories/storefront" {
			t.Errorf("asked about %s", r.Path)
		}
	}
}

func TestRefusalsAreExplainedWithoutTheirText(t *testing.T) {
	body := func(status int, text string) azdotest.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte(strings.ReplaceAll(text, "RAW", azdotest.RawText)))
		}
	}
	s := azdotest.New(t, azdotest.Options{})
	c := azdo.New(s.Config(""))
	for name, tc := range map[string]struct {
		fault azdotest.Fault
		want  fault.Code
	}{
		"203":                {azdotest.SignInPage(203), fault.AuthFailed},
		"203 with a list":    {body(203, `{"count":0,"value":[]}`), fault.AuthFailed},
		"page with 200":      {azdotest.SignInPage(200), fault.AuthFailed},
		"401 with a list":    {body(401, `{"count":0,"value":[]}`), fault.AuthFailed},
		"translated message": {body(400, `{"message":"TF200016: Das Projekt RAW"}`), fault.NotFound},
		"version too new":    {body(400, `{"typeKey":"VssVersionOutOfRangeException","message":"RAW"}`), fault.Config},
		"plain text":         {body(403, `RAW`), fault.Forbidden},
		"no envelope":        {body(200, `{"RAW":1}`), fault.BadResponse},
		"null":               {body(200, `null`), fault.BadResponse},
	} {
		s.Inject(func(*azdotest.Request) azdotest.Fault { return tc.fault })
		_, err := c.Projects(t.Context(), 10, "")
		if !fault.Is(err, tc.want) || strings.Contains(err.Error()+fault.From(err).Hint, azdotest.RawText) {
			t.Errorf("%s: got %v, want %s", name, err, tc.want)
		}
	}
}
