package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
	"example.invalid/agile-mcp.git/shared/httpx"
)

// gateway counts requests, and lets the peers use the fake. That knows only the
// requests that our servers make, so theirs are turned into those.
type gateway struct {
	fake     http.Handler
	requests atomic.Int64
}

const (
	inRepository  = "git/repositories/{repositoryId}/"
	inPullRequest = inRepository + "pullRequests/{pullRequestId}/"
)

// routes are by the ids under which Microsoft's client library looks them up.
var routes = map[string]string{
	"1a9c53f7-f243-4447-b110-35ef023636e4": "wit/wiql",
	"72c7ddf8-2cdc-4f60-90cd-ab71c14a399b": "wit/workitems/{id}",
	"908509b6-4248-4475-a1cd-829139ba419f": "wit/workitemsbatch",
	"bd293ce5-3d25-4192-8e67-e8092e879efb": "wit/workitemtypes/{type}/fields",
	"225f7195-f9c7-4d14-ab28-a83f7ff77e1f": "git/repositories/{repositoryId}",
	"01a46dea-7d46-4d40-bc84-319e7c260d99": "git/pullRequests/{pullRequestId}",
	"fb93c0db-47ed-4a31-8c20-47552878fb44": inRepository + "items",
	"7b28e929-2c99-405d-9c5c-6167a06e6816": inRepository + "blobs/{sha1}",
	"9946fd70-0d40-406e-b686-b4744cbbcc37": inRepository + "pullRequests/{pullRequestId}",
	"d43911ee-6958-46b0-a42b-8445b8a0d004": inPullRequest + "iterations",
	"4216bdcf-b6b1-4d59-8b82-c34cc183fc8b": inPullRequest + "iterations/{iterationId}/changes",
	"ab6e2e5d-a0b7-4153-b64a-a4efe0d49449": inPullRequest + "threads",
	"0a637fcc-5370-4ce8-b0e8-98091f5f9482": inPullRequest + "workitems",
	"c23ddff5-229c-4d04-a80b-0fdce9f360c8": "policy/evaluations",
	"0cd358e1-9217-4d94-8269-1c1ee6f93dcf": "build/builds/{buildId}",
	"35a80daf-7f30-45fc-86e8-6b813d9c90df": "build/builds/{buildId}/logs/{logId}",
	"8baac422-4c6e-4de5-8532-db96d92acffa": "build/builds/{buildId}/timeline",
	"00d9565f-ed9c-4a06-9a50-00e7896ccab4": "connectionData",
	"e81700f7-3be2-46de-8624-2eb35882fcaa": "ResourceAreas",
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.requests.Add(1)
	answer := func(v any) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(v)
	}
	body, _ := io.ReadAll(r.Body)
	query, resource := r.URL.Query(), strings.ToLower(path.Base(r.URL.Path))
	switch {
	case r.Header.Get("Authorization") == httpx.Basic("", azdotest.Token): // one of ours
		r.Body = io.NopCloser(bytes.NewReader(body))
		g.fake.ServeHTTP(w, r)
	case r.Method == http.MethodOptions:
		var all []azdotest.Object
		for id, route := range routes {
			all = append(all, azdotest.Object{
				"id": id, "area": resource, "routeTemplate": "{project}/_apis/" + route, "resourceVersion": 9, "minVersion": "1.0", "maxVersion": "7.2", "releasedVersion": "7.1",
			})
		}
		answer(azdotest.List(all, "").Body)
	case resource == "resourceareas":
		answer(azdotest.Object{"count": 0, "value": nil})
	case resource == "evaluations" && strings.Contains(query.Get("artifactId"), azdotest.InsideProject): // it takes the project's id
		answer(azdotest.List([]any{}, "").Body)
	case resource == "items":
		var item struct{ ObjectID string }
		query.Set("$format", "json")
		_ = json.Unmarshal(g.ask(r, r.Method, r.URL.Path, query, nil).Body.Bytes(), &item)
		relay(w, g.ask(r, r.Method, path.Dir(r.URL.Path)+"/blobs/"+item.ObjectID, url.Values{}, nil))
	case resource == "workitems" && query.Has("ids"):
		r.Header.Set("Content-Type", "application/json")
		fields, _ := json.Marshal(strings.Split(query.Get("fields"), ","))
		relay(w, g.ask(r, http.MethodPost, r.URL.Path+"batch", url.Values{}, fmt.Appendf(nil, `{"ids":[%s],"fields":%s}`, query.Get("ids"), fields)))
	case strings.HasSuffix(path.Dir(r.URL.Path), "/logs") && strings.Contains(r.Header.Get("Accept"), "json"):
		lines := strings.Split(strings.TrimSpace(g.ask(r, r.Method, r.URL.Path, query, nil).Body.String()), "\r\n")
		answer(azdotest.List(lines, "").Body)
	default:
		relay(w, g.ask(r, r.Method, r.URL.Path, query, body))
	}
}

// ask sends the fake a peer's request, without what only tunes an answer.
func (g *gateway) ask(from *http.Request, method, route string, query url.Values, body []byte) *httptest.ResponseRecorder {
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		return strings.HasPrefix(name, "include") || slices.Contains([]string{"download", "timePrecision", "validateOnly", "bypassRules", "suppressNotifications", "format"}, name) ||
			name == "$expand" && method != http.MethodGet
	})
	if query.Set("api-version", "7.1-preview"); strings.Contains(route, "/blobs/") {
		query.Set("$format", "octetstream")
	}
	if path.Base(route) == "wiql" && !query.Has("$top") {
		query.Set("$top", "20000")
	}
	if kind := query.Get("versionDescriptor.versionType"); kind == "0" {
		query.Set("versionDescriptor.versionType", "branch")
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) == nil {
		for _, name := range []string{"supportsIterations", "workItemRefs", "reviewers", "labels"} {
			delete(members, name)
		}
		body, _ = json.Marshal(members)
	}
	r := httptest.NewRequest(method, (&url.URL{Path: route, RawQuery: query.Encode()}).String(), bytes.NewReader(body))
	r.Header = http.Header{
		"Authorization": {httpx.Basic("", azdotest.Token)}, "X-Tfs-Fedauthredirect": {"Suppress"},
		"Content-Type": from.Header["Content-Type"], "Accept": {"text/plain"},
	}
	answer := httptest.NewRecorder()
	g.fake.ServeHTTP(answer, r)
	answer.Body = bytes.NewBuffer(bytes.TrimPrefix(answer.Body.Bytes(), []byte("\uFEFF")))
	return answer
}

func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}
