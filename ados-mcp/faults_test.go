package main

import (
	"net/http"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/world"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/httpx"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

func TestEveryFault(t *testing.T) {
	status, unknown := azdotest.Status, fault.OutcomeUnknown
	for name, tc := range map[string]struct {
		fault       azdotest.Fault
		read, write fault.Code
	}{
		"400":          {status(400), fault.InvalidArgument, fault.InvalidArgument},
		"401":          {status(401), fault.AuthFailed, fault.AuthFailed},
		"403":          {status(403), fault.Forbidden, fault.Forbidden},
		"404":          {status(404), fault.NotFound, fault.NotFound},
		"409":          {status(409), fault.Conflict, fault.Conflict},
		"413":          {status(413), fault.TooLarge, fault.TooLarge},
		"429":          {status(429), fault.RateLimited, fault.RateLimited},
		"500":          {status(500), fault.Unavailable, unknown},
		"502":          {status(502), fault.Unavailable, unknown},
		"503":          {status(503), fault.Unavailable, unknown},
		"504":          {status(504), fault.Unavailable, unknown},
		"echo in 200":  {status(200), fault.BadResponse, unknown},
		"203":          {azdotest.SignInPage(http.StatusNonAuthoritativeInfo), fault.AuthFailed, fault.AuthFailed},
		"HTML":         {azdotest.SignInPage(http.StatusOK), fault.AuthFailed, fault.AuthFailed},
		"redirect":     {azdotest.Redirect, fault.AuthFailed, fault.AuthFailed},
		"stall":        {azdotest.Stall, fault.Timeout, unknown},
		"lost answer":  {azdotest.LoseAnswer, fault.Unavailable, unknown},
		"cut body":     {azdotest.CutBody, fault.BadResponse, unknown},
		"endless body": {azdotest.EndlessBody, fault.TooLarge, unknown},
		"gzip bomb":    {azdotest.GzipBomb, fault.TooLarge, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t, azdotest.Options{})
			s := setup(t, w, allowlist)
			if name == "stall" {
				s.Args = []string{"--timeout-ms", "3000"}
			}
			c := mcptest.Start(t, s)
			secrets := []string{azdotest.Token, strings.TrimPrefix(httpx.Basic("", azdotest.Token), "Basic "), azdotest.RawText}
			only := func(pattern string) {
				w.Inject(func(r *azdotest.Request) azdotest.Fault {
					if strings.HasPrefix(r.Pattern, pattern) {
						return tc.fault
					}
					return nil
				})
			}
			get := args{"action": "get", "repository": azdotest.InsideRepo, "pullRequestId": 1}
			only("GET git/pullrequests")
			c.Fails(tc.read, "repo_pull_request", get).Lacks(secrets...)

			only("PATCH")
			w.Requests()
			c.Fails(tc.write, "repo_pull_request_write", args{"action": "update", "pullRequestId": 1, "title": "x"}).Lacks(secrets...)
			if sent := w.Requests(); len(sent) != 3 {
				t.Errorf("want two reads and one write, got %d requests", len(sent))
			}
			if c.OK("repo_pull_request", get); strings.Contains(c.Stderr(), azdotest.Token) {
				t.Error("the log holds the token")
			}
		})
	}
}

func TestDataThatHoldsTheTokenIsRedacted(t *testing.T) {
	w := world.New(t, azdotest.Options{})
	w.Git.PullRequests[0].Description = "Pasted by mistake: " + azdotest.Token
	mcptest.Start(t, setup(t, w)).OK("repo_pull_request", args{"action": "get", "pullRequestId": 1}).Has("by mistake").Lacks(azdotest.Token)
}
