package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/world"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

func TestBadSettingsStopTheStart(t *testing.T) {
	w := world.New(t, azdotest.Options{})
	for variable, want := range map[string]string{
		"ADO_SERVER_URL=": "ADO_SERVER_URL",
		"ADO_SERVER_URL=https://me:hunter2@host/tfs":     "credentials",
		"ADO_SERVER_URL=https://host/tfs?a=b":            "query",
		"ADO_SERVER_URL=https://host/tfs/C/P/_git/app":   "names a page",
		"ADO_COLLECTION=a/b":                             "slashes",
		"ADO_API_VERSION=4.1":                            "7.0",
		"ADO_TIMEOUT_MS=99":                              "100",
		"ADO_AUTH_TYPE=kerberos":                         "ntlm",
		"ADO_TOOLSETS=workitems":                         "work-items",
		"ADO_ALLOWED_REPOSITORIES=storefront":            "allowlist",
		"ADO_ALLOWED_REPOSITORIES=null":                  "allowlist",
		`ADO_ALLOWED_REPOSITORIES=[{"project":"P"}]`:     "entry 1",
		strings.Replace(allowlist, "storefront", "*", 1): "wildcard",
		strings.Replace(allowlist, "}", `,"x":1}`, 1):    "unknown field",
	} {
		out := setup(t, w, variable).Run(t, "")
		if out.Exit == 0 || out.Stdout != "" || !strings.Contains(out.Stderr, want) || strings.Contains(out.Stderr, "hunter2") {
			t.Errorf("%s: want %q, got %+v", variable, want, out)
		}
	}
	if len(w.Requests()) > 0 {
		t.Error("starting touched the network")
	}
}

func TestEnvFile(t *testing.T) {
	const token = "pat$HOME${x}#1"
	w := world.New(t, azdotest.Options{Authorized: func(header string) bool { return header == "Basic OnBhdCRIT01FJHt4fSMx" }})
	path := filepath.Join(t.TempDir(), ".env.local")
	mcptest.Must(t, os.WriteFile(path, []byte(strings.Join([]string{
		"\uFEFF# Work", "ADO_SERVER_URL=" + w.RootURL, "ADO_COLLECTION=\"Main\u00a0Collection\"", "ADO_ENABLE_WRITES=True", "ADO_PROJECT=Secret Lab",
		"ADO_ALLOWED_REPOSITORIES='" + azdotest.Allowlist + "'", "ADO_TOKEN='" + token + "'", "",
	}, "\r\n")), 0o600))
	c := mcptest.Start(t, mcptest.Setup{Args: []string{"--env-file=" + path}, Env: []string{"ADO_PROJECT=Web Shop"}})
	c.OK("server_info", connection).Has(`"defaultProject":"Web Shop"`, `"apiVersion":"7.0"`, `"otherWrites":true`, `"repository":"storefront"`)
}

func TestDoctor(t *testing.T) {
	failing := func(pattern string, f azdotest.Fault) func(*world.World) []string {
		return func(w *world.World) []string {
			w.Inject(func(r *azdotest.Request) azdotest.Fault {
				if strings.Contains(r.Pattern, pattern) {
					return f
				}
				return nil
			})
			return nil
		}
	}
	with := func(env ...string) func(*world.World) []string { return func(*world.World) []string { return env } }
	for want, prepare := range map[string]func(*world.World) []string{
		"ados-mcp credentials set":   with("ADO_TOKEN="),
		"invalid, expired":           with("ADO_TOKEN=wrong-token"),
		"There is no collection":     with("ADO_COLLECTION=Other"),
		"as it reads":                with("ADO_COLLECTION=Main%20Collection"),
		"Set ADO_API_VERSION=7.0":    with("ADO_API_VERSION=7.1"),
		"Correct ADO_PROJECT":        with("ADO_PROJECT=Nowhere"),
		"GUIDs survive a rename":     with(strings.Replace(allowlist, "storefront", "renamed", 1)),
		"add the scope Build (Read)": failing("build/", azdotest.Status(http.StatusUnauthorized)),
		"redirect":                   failing("", azdotest.Redirect),
		"may lack /tfs": func(w *world.World) []string {
			return []string{"ADO_SERVER_URL=" + strings.TrimSuffix(w.RootURL, "/tfs")}
		},
		"must not hold the collection": func(w *world.World) []string { return []string{"ADO_SERVER_URL=" + w.URL} },
		"proxy": func(w *world.World) []string {
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }))
			w.T.Cleanup(proxy.Close)
			return []string{"ADO_SERVER_URL=https://devops.example.invalid/tfs", "HTTPS_PROXY=" + proxy.URL}
		},
		"--ca-file": func(w *world.World) []string {
			secure := httptest.NewTLSServer(w)
			w.T.Cleanup(secure.Close)
			return []string{"ADO_SERVER_URL=" + secure.URL + "/tfs"}
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := world.New(t, azdotest.Options{Version: "7.0"})
			out := setup(t, w, append(prepare(w), allTools)...).Run(t, "", "doctor")
			if _, failure, _ := strings.Cut(out.Stdout, "FAIL"); out.Exit != 1 || !strings.Contains(failure, want) || strings.Contains(out.Stdout, azdotest.Token) {
				t.Errorf("%+v", out)
			}
		})
	}
	out := setup(t, world.New(t, azdotest.Options{}), allowlist, allTools).Run(t, "", "doctor")
	if out.Exit != 0 || !strings.Contains(out.Stdout, "HTTP is not encrypted") || !strings.Contains(out.Stdout, "test-plans: readable") {
		t.Errorf("%+v", out)
	}
}
