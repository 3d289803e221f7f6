package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/agility-mcp/internal/agilitytest"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

// The target is stored data, and is that of the Node server too.
func TestCredentialTarget(t *testing.T) {
	for _, url := range []string{"https://host.example.invalid/Acme", "HTTPS://Host.Example.invalid:443/Acme//"} {
		mcptest.Setup{}.Run(t, "", "call", "agility_status", "--base-url", url).Says(0, `"credentialTarget":"agility-mcp:559d4e2d7bd6dd0353921b6bccf249af","credentialPresent":false`)
	}
}

func TestSettings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agility.json")
	run := func(file string, env []string, flags ...string) mcptest.Output {
		mcptest.Must(t, os.WriteFile(path, fmt.Appendf(nil, `{"baseUrl":"https://host.example.invalid/Acme"%s}`, file), 0o600))
		return mcptest.Setup{Env: append(env, "AGILITY_CONFIG="+path), Args: flags}.Run(t, "", "call", "agility_status")
	}
	run(`,"retries":0,"timeoutMs":200,"maxConcurrency":1,"allowOperations":["Close"]`, []string{"AGILITY_RETRIES=1", "AGILITY_TIMEOUT_MS=300"}, "--retries", "5").
		Says(0, `"allowOperations":["Close"],"timeoutMs":300,"retries":5,"maxResponseBytes":4194304,"maxConcurrency":1`)
	run(`,"token":"`+agilitytest.Token+`"`, nil).Says(1, `"token"`).Lacks(agilitytest.Token)
	run("", []string{"AGILITY_ENABLE_WRITES=True"}).Says(1, "true")
	for flags, want := range map[string]string{
		"--timeout-ms 99": "100", "--retries 6": "5", "--max-response-bytes 1023": "1024", "--max-concurrency 17": "16", "--auth-mode ntlm": "basic",
		"--base-url http://host.example.invalid/Acme": "--allow-http", "--allow-operations *": "not the name",
		"--base-url https://host.example.invalid/Acme/Account.mvc/Login": "Use https://host.example.invalid/Acme",
	} {
		run("", nil, strings.Fields(flags)...).Says(1, want)
	}
}

func TestRotationAndBasicAuthentication(t *testing.T) {
	in := newInstance(t)
	s := setup(t, in, "--auth-mode", "basic", "--rest-endpoint", "rest-1.oauth.v1")
	c := mcptest.Start(t, s)
	c.Fails(fault.AuthFailed, "agility_status", args{"checkApi": true})
	s.Run(t, agilitytest.Password, "credentials", "set", "--username", agilitytest.User)
	c.OK("agility_status", args{"checkApi": true}).Has(`"member":{"oid":"Member:20","name":"Dev One"}`)
	s.Run(t, "", "credentials", "delete")
	c.Call(get, args{"oid": "Story:1"}).Has("credentials set")
	if sent := in.Requests(); len(sent) != 2 || !strings.Contains(sent[1], "/rest-1.oauth.v1/") {
		t.Errorf("sent %v", sent)
	}
}

func TestDoctor(t *testing.T) {
	in := newInstance(t)
	setup(t, in, writable...).Run(t, "", "doctor").Says(0, "work items close with Inactivate").Lacks(agilitytest.Token)
	setup(t, in, "--credential-target", "other").Run(t, "", "doctor").Says(1, "agility-mcp credentials set")
	setup(t, in, "--base-url", in.URL+"2").Run(t, "", "doctor").Says(1, "There is no Agility instance")
	failing(in, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Negotiate")
		w.WriteHeader(http.StatusUnauthorized)
	}, "rest-1.v1")
	setup(t, in).Run(t, "", "doctor").Says(1, "--rest-endpoint rest-1.oauth.v1")
	failing(in, status(http.StatusUnauthorized), "query.v1")
	setup(t, in).Run(t, "", "doctor").Says(0, "Use agility_list_assets instead")
	failing(in, http.RedirectHandler("/Login", http.StatusFound).ServeHTTP)
	setup(t, in).Run(t, "", "doctor").Says(1, "redirect")
}
