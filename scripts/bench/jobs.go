package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/azdo/azdotest/world"
)

// A job is done once its results hold the proof. Each server's way to do it is a
// call a line: the tool, then the arguments.
type job struct {
	name, proof                 string
	ours, microsoft, tiberriver string
}

// In the arguments, these stand for longer texts.
var shorthand = strings.NewReplacer(
	"WIQL", `"SELECT [System.Id] FROM WorkItems WHERE [System.Id] > 99 AND [System.TeamProject] = @project AND [System.State] = 'Active'"`,
	"SHOP", `"Web Shop"`, "REPO", `"repositoryId":"storefront"`, "IDS", bugIDs(),
	"BRANCHES", `"sourceRefName":"refs/heads/topic","targetRefName":"refs/heads/main","title":"Try a thing"`)

const bugs = 50

func bugIDs() string {
	ids := make([]int, bugs)
	for i := range ids {
		ids[i] = 100 + i
	}
	text, _ := json.Marshal(ids)
	return string(text)
}

var allJobs = []job{
	{
		"50 active bugs", "Bug number 149",
		`wit_query_work_items {"wiql":WIQL}`,
		`wit_query {"action":"wiql","project":SHOP,"wiql":WIQL,"top":50}
		wit_work_item {"action":"get_batch","project":SHOP,"ids":IDS}`,
		`list_work_items {"projectId":SHOP,"wiql":WIQL,"top":50}`,
	},
	{
		"Get one work item", "Bug number 100",
		`wit_get_work_item {"id":100}`,
		`wit_work_item {"action":"get","project":SHOP,"id":100}`,
		`get_work_item {"workItemId":100}`,
	},
	{
		"Update one work item", "Resolved",
		`wit_update_work_item {"id":100,"state":"Resolved"}`,
		`wit_work_item_write {"action":"update","id":100,"updates":[{"op":"add","path":"/fields/System.State","value":"Resolved"}]}`,
		`update_work_item {"workItemId":100,"state":"Resolved"}`,
	},
	{
		"Create a pull request", "Try a thing",
		`repo_pull_request_write {"org":"bounded","action":"create","repository":"storefront","sourceBranch":"topic","targetBranch":"main","title":"Try a thing"}`,
		`repo_pull_request_write {"action":"create","project":SHOP,REPO,BRANCHES}`,
		`create_pull_request {"projectId":SHOP,REPO,BRANCHES}`,
	},
	{
		"Review a pull request", "tax270 := sum",
		`repo_pull_request {"action":"review","pullRequestId":1}`,
		`repo_pull_request {"action":"get","project":SHOP,REPO,"pullRequestId":1,"includeChangedFiles":true}
		repo_pull_request_thread {"action":"list","project":SHOP,REPO,"pullRequestId":1}
		repo_file {"action":"get_content","project":SHOP,REPO,"path":"/src/cart.go","version":"main","versionType":"Branch"}
		repo_file {"action":"get_content","project":SHOP,REPO,"path":"/src/cart.go","version":"feature/totals","versionType":"Branch"}
		repo_file {"action":"get_content","project":SHOP,REPO,"path":"/src/tax.go","version":"main","versionType":"Branch"}
		repo_file {"action":"get_content","project":SHOP,REPO,"path":"/src/tax.go","version":"feature/totals","versionType":"Branch"}`,
		`get_pull_request {"projectId":SHOP,"pullRequestId":1}
		get_pull_request_changes {"projectId":SHOP,REPO,"pullRequestId":1}
		get_pull_request_comments {"projectId":SHOP,REPO,"pullRequestId":1}`,
	},
	{
		"Find why a build failed", "TS2345",
		`pipelines_build {"action":"diagnose","buildId":11}`,
		`pipelines_build_log {"action":"list","project":SHOP,"buildId":11}
		pipelines_build_log {"action":"get_content","project":SHOP,"buildId":11,"logId":3}`,
		`pipeline_timeline {"projectId":SHOP,"runId":11}
		get_pipeline_log {"projectId":SHOP,"runId":11,"logId":3}`,
	},
}

// ours is ado-cloud-mcp. Only a write to a repository needs an allowlist.
func ours(bin string, p peers, orgURL string) (program, error) {
	org := fmt.Sprintf(`"orgName":"example-org","authType":"pat","defaultProject":"Web Shop","enableWrites":true,"baseUrl":%q`, orgURL)
	registry := fmt.Appendf(nil, `{"organizations":{"open":{%s},"bounded":{%[1]s,"allowedRepositories":%s}}}`, org, azdotest.Allowlist)
	path := filepath.Join(p.home, "orgs.json")
	env := []string{"Ado__Pats__open=" + azdotest.Token, "Ado__Pats__bounded=" + azdotest.Token}
	return p.program("ado-cloud-mcp", env, filepath.Join(bin, "ado-cloud-mcp"), "--registry", path, "--default-org", "open"), os.WriteFile(path, registry, 0o600)
}

func jobs(bin string, p peers) (failed error) {
	var rows [][]string
	for _, j := range allJobs {
		row := []string{j.name}
		for _, server := range []struct {
			calls string
			at    func(orgURL string) (program, error)
		}{
			{j.ours, func(orgURL string) (program, error) { return ours(bin, p, orgURL) }},
			{j.microsoft, func(orgURL string) (program, error) { return p.microsoft(orgURL), nil }},
			{j.tiberriver, func(orgURL string) (program, error) { return p.tiberriver(orgURL), nil }},
		} {
			cost, err := j.run(server.calls, server.at)
			row, failed = append(row, cost), errors.Join(failed, err)
		}
		rows = append(rows, row)
	}
	printTable([]string{"Job: calls / HTTP requests / result bytes", "`ado-cloud-mcp`", "Microsoft", "Tiberriver"}, rows)
	return failed
}

// run does the job in a new process, on a new fake.
func (j job) run(calls string, at func(orgURL string) (program, error)) (cost string, err error) {
	var t harness
	defer t.close()
	w := world.New(&t, azdotest.Options{Cloud: true})
	w.Unchecked = true
	for id := 100; id < 100+bugs; id++ {
		w.WorkItems.Add(id, w.Projects[0], "Bug", fmt.Sprint("Bug number ", id), "System.State", "Active", "System.AssignedTo", w.People[id%3])
	}
	g := &gateway{fake: w}
	listener := httptest.NewServer(g)
	defer listener.Close()
	server, err := at(listener.URL + "/" + azdotest.Org)
	if err != nil {
		return "", err
	}
	c, err := server.start()
	if err != nil {
		return "", err
	}
	defer c.stop()

	var texts strings.Builder
	for call := range strings.Lines(calls) {
		name, args, _ := strings.Cut(strings.TrimSpace(call), " ")
		raw, err := c.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, shorthand.Replace(args)))
		var result struct {
			Content []struct{ Text string }
			IsError bool
		}
		if err = errors.Join(err, json.Unmarshal(raw, &result), t.failure()); err != nil || result.IsError {
			return "", errors.Join(err, fmt.Errorf("%s: %s failed: %.300s", server.name, name, raw))
		}
		for _, part := range result.Content {
			texts.WriteString(part.Text)
		}
	}
	if !strings.Contains(texts.String(), j.proof) {
		err = fmt.Errorf("%s did not do %q: %.300s", server.name, j.name, &texts)
	}
	return fmt.Sprintf("%d / %d / %s", strings.Count(calls, "\n")+1, g.requests.Load(), thousands(texts.Len())), err
}

// harness is as much of a test as the fake needs.
type harness struct {
	testing.TB
	mu       sync.Mutex
	cleanups []func()
	err      error
}

func (h *harness) Cleanup(f func()) { h.cleanups = append(h.cleanups, f) }

func (h *harness) Errorf(format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.err = errors.Join(h.err, fmt.Errorf(format, args...))
}

func (h *harness) failure() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.err
}

func (h *harness) close() {
	for _, f := range h.cleanups {
		f()
	}
}
