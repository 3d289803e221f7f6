package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

func says(t *testing.T, out mcptest.Output, exit int, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if out.Exit != exit || !strings.Contains(out.Stdout+out.Stderr, part) {
			t.Errorf("want exit %d and %q, got %+v", exit, part, out)
		}
	}
}

func TestFromNothingToACall(t *testing.T) {
	w, s := newOrg(t), mcptest.Setup{Home: t.TempDir()}
	mcptest.Start(t, s).Fails(fault.Config, whoAmI, nil).Has("orgs add")
	says(t, s.Run(t, "", "doctor"), 1, "orgs add")
	says(t, s.Run(t, "", "orgs", "add", "work", "--org-name", azdotest.Org, "--base-url", w.URL, "--allow-repository", "Web Shop/storefront"), 0, "credentials set --org work")
	says(t, s.Run(t, "", "orgs", "add", "WORK"), 1, "--replace")
	says(t, s.Run(t, "", "doctor"), 1, "FAIL  work credential")
	s.Run(t, azdotest.Token, "credentials", "set", "--org", "work")
	says(t, s.Run(t, "", "call", "core_list_projects", "--default-org", "work"), 0, "Web Shop")
	says(t, s.Run(t, "", "doctor"), 0, "work allowlist: Web Shop/storefront", "work wiki: readable")
	// The target is stored data, so it may never change.
	if stored, _ := mcptest.Vault(s.Home).Get("ado-cloud-mcp:pat:work:" + w.URL); stored.Secret != azdotest.Token {
		t.Error("the entry has moved")
	}

	w.Inject(func(r *azdotest.Request) azdotest.Fault {
		if strings.Contains(r.Pattern, "wiql") {
			return azdotest.Status(http.StatusUnauthorized)
		}
		return nil
	})
	says(t, s.Run(t, "", "doctor"), 1, "add the scope Work Items (Read)")

	// A key that now names another place does not take its token along.
	other := newOrg(t)
	s.Run(t, "", "orgs", "add", "work", "--base-url", other.URL, "--replace")
	if says(t, s.Run(t, "", "call", whoAmI, "org=work"), 1, "credentials set"); len(other.Requests()) > 0 {
		t.Error("the old token was sent")
	}
}

func TestEditingTheRegistryKeepsTheRest(t *testing.T) {
	s := withRegistry(t, "\uFEFF{\r\n // Ours\r\n \"defaultOrganization\": \"acme\",\r\n \"Organizations\": {\"acme\": {\"OrgName\": \"acme-corp\", \"authType\": \"Interactive\",},},\r\n}")
	mcptest.Start(t, s).OK("org_list", nil).Has(`"activeOrg":null`, `"orgName":"acme-corp","authType":"interactive"`).Lacks("votes")
	inParallel(4, func(i int) { s.Run(t, "", "orgs", "add", fmt.Sprint("https://dev.azure.com/org", i, "/Shop")) })
	says(t, s.Run(t, "", "orgs", "remove", "ORG3"), 0, "Removed")
	says(t, s.Run(t, "", "orgs", "remove", "org3"), 1, "no organization")
	says(t, s.Run(t, "", "orgs", "list"), 0, "acme-corp", "dev.azure.com/org0 ", "org1", "org2")
	if text, _ := os.ReadFile(registryPath(s.Home)); !strings.Contains(string(text), "// Ours") || !strings.Contains(string(text), "defaultOrganization") {
		t.Errorf("lost some of the file:\n%s", text)
	}
}

func TestABadRegistryStopsTheStart(t *testing.T) {
	for members, want := range map[string]string{
		`"authType":"pat","pat":"hunter2"`:                             "is a secret",
		`"authType":"pat","clientSecret":"hunter2"`:                    "is a secret",
		`"authType":"pat","readonli":true`:                             "readOnly",
		`"authType":"pat","readOnly":"yes"`:                            "true or false",
		`"authType":"pat","AuthType":"pat"`:                            "twice",
		`"authType":"oauth"`:                                           "azureCli",
		`"authType":"pat","domains":"core"`:                            "list of strings",
		`"authType":"pat","allowedRepositories":null`:                  "allowlist",
		`"authType":"pat","tenantId":"a b"`:                            "not a tenant",
		`"authType":"pat","baseUrl":"http://example.invalid/a"`:        "unencrypted",
		`"authType":"pat","baseUrl":"https://a:hunter2@x.invalid/a"`:   "credentials",
		`"authType":"azureCli","baseUrl":"https://dev.azure.invalid/"`: "Entra token",
		`"authType":"pat" "x":"hunter2"`:                               "line 1, column",
	} {
		out := withRegistry(t, `{"organizations":{"a":{"orgName":"a",`+members+`}}}`).Run(t, "")
		if says(t, out, 1, want); strings.Contains(out.Stderr, "hunter2") {
			t.Errorf("leaked: %s", out.Stderr)
		}
	}
	says(t, withRegistry(t, "{}", "Ado__DefaultOrg=gone").Run(t, ""), 1, "not in the registry")
}

func TestSettingsFileAndPrecedence(t *testing.T) {
	w := newOrg(t)
	path := filepath.Join(t.TempDir(), "appsettings.json")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `{
		"Logging": {"LogLevel": {"Default": "Warning"}},
		"ado": {"defaultOrg": "file", "IndentResponses": "True", "Orgs": {"file": {"orgName": "x", "authType": "pat", "baseUrl": %q}}},
		"Ado:Pats:file": %q, // one long key
	}`, w.URL, azdotest.Token), 0o600))
	s := setup(t, args{"env": entry(w), "flag": entry(w)})
	s.Args = []string{"--config", path}
	mcptest.Start(t, s).OK(whoAmI, nil).Has("\n", `"org": "file"`)
	s.Env = []string{"ado__defaultorg=env", "Ado__DefaultOrq=typo"}
	says(t, s.Run(t, "", "call", "org_list"), 0, `"activeOrg": "env"`, "Ado__DefaultOrq is no setting")
	says(t, s.Run(t, "", "call", "org_list", "--default-org", "flag"), 0, `"activeOrg": "flag"`)

	must(t, os.WriteFile(path, []byte(`{"Ado":{"DefaultOrganisation":"x"}}`), 0o600))
	says(t, s.Run(t, ""), 1, "Ado:DefaultOrg")
}
