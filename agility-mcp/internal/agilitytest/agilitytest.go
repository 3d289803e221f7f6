// Package agilitytest is a strict, stateful fake of Agility on loopback. It
// parses selections, filters and writes against its model, and shares no code
// with the client. A caller's mistake gets the real service's refusal; one that
// only the client can make fails the test.
package agilitytest

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The member who is signed in, and the credentials that the fake accepts.
const (
	Me       = "Member:20"
	Token    = "1.synthetic+token/0123456789="
	User     = "dev"
	Password = "synthetic pässword"

	// RawText is in every error body, and must never reach a result.
	RawText = "raw-service-text"
	// Locked is a project in which the member may read but not write.
	Locked = "Scope:1001"
)

// Instance is one fake.
type Instance struct {
	// URL is the base URL.
	URL string

	t        testing.TB
	mu       sync.Mutex
	model    model
	assets   map[string][]*version
	hidden   map[string]bool
	moment   int
	requests []string
	injected func(*http.Request) http.HandlerFunc
}

// New starts an instance with two members, and the projects Scope:1000 and [Locked].
func New(t testing.TB) *Instance {
	in := &Instance{t: t, model: parseModel(), assets: map[string][]*version{}, hidden: map[string]bool{}}
	listener := httptest.NewServer(in)
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	in.URL = listener.URL + "/Acme"
	for pair := range slices.Chunk([]string{Me, "Dev One", "Member:21", "Dev Two", "Scope:1000", "Apps", Locked, "Finance"}, 2) {
		in.Put(pair[0], "Name", pair[1])
	}
	return in
}

// Inject has choose pick another handler, or nil, for each request from now on.
// It runs outside the fake's lock. [Instance.Answer] is the usual handler.
func (in *Instance) Inject(choose func(*http.Request) http.HandlerFunc) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.injected = choose
}

// Requests returns the method and the unescaped URL of each request since it was last called.
func (in *Instance) Requests() (requests []string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	requests, in.requests = in.requests, nil
	return requests
}

func (in *Instance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query, _ := url.QueryUnescape(r.URL.RawQuery)
	in.mu.Lock()
	in.requests = append(in.requests, r.Method+" "+r.URL.Path+"?"+query)
	choose := in.injected
	in.mu.Unlock()
	if choose != nil {
		if handle := choose(r); handle != nil {
			handle(w, r)
			return
		}
	}
	in.Answer(w, r)
}

// refusal ends a request from any depth of the parsers, by a panic.
type refusal struct {
	status  int
	message string
}

func refuse(status int, format string, args ...any) {
	panic(refusal{status, fmt.Sprintf(format, args...)})
}

// reject fails the test for a request that a correct client never sends.
func (in *Instance) reject(format string, args ...any) {
	in.t.Errorf("fake: "+format, args...)
	refuse(http.StatusBadRequest, "Rejected")
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text))
	return b.String()
}

// Answer carries a request out.
func (in *Instance) Answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client gave up
	}
	isJSON := r.Header.Get("Accept") == "application/json"
	w.Header().Set("Content-Type", map[bool]string{true: "application/json", false: "text/xml; charset=utf-8"}[isJSON])
	answer, refused := in.route(r, body)
	if refused.status != 0 {
		w.WriteHeader(refused.status)
		answer = fmt.Sprintf(`<Error><Message>%s</Message><Exception class="X"><Message>%s</Message></Exception></Error>`, RawText, escape(refused.message+" "+RawText))
		if message, _ := json.Marshal(refused.message + " " + RawText); isJSON {
			answer = fmt.Sprintf(`{"error":"Bad Request","exceptions":[{"type":"X","message":%s}]}`, message)
		}
	}
	_, _ = io.WriteString(w, answer)
}

func (in *Instance) route(r *http.Request, body []byte) (answer string, refused refusal) {
	in.mu.Lock()
	defer in.mu.Unlock()
	defer func() {
		if p := recover(); p != nil {
			var ok bool
			if refused, ok = p.(refusal); !ok {
				panic(p)
			}
		}
	}()
	rest, inside := strings.CutPrefix(r.URL.Path, "/Acme/")
	path, credential := strings.Split(rest, "/"), r.Header.Get("Authorization")
	query, err := url.ParseQuery(r.URL.RawQuery)
	switch {
	case !inside:
		refuse(http.StatusNotFound, "No such instance")
	case err != nil || strings.Contains(rest, ":") && path[0] != "meta.v1":
		in.reject("%s has a raw semicolon, or an OID in its path", r.URL)
	case path[0] == "meta.v1" && credential != "":
		in.reject("metadata is to be requested anonymously")
	case path[0] == "meta.v1":
		return in.model.meta(path[1:]), refused
	case credential != "Bearer "+Token && credential != "Basic "+base64.StdEncoding.EncodeToString([]byte(User+":"+Password)):
		refuse(http.StatusUnauthorized, "Unauthorized %s", credential)
	case path[0] == "query.v1":
		return in.queries(body), refused
	case path[0] != "rest-1.v1" && path[0] != "rest-1.oauth.v1" || len(path) < 3:
		in.reject("no route for %s", r.URL)
	case r.Method == http.MethodPost && strings.HasPrefix(r.Header.Get("Content-Type"), "text/xml"):
		return in.write(in.model.typeNamed(path[2]), path[3:], query.Get("op"), body), refused
	}
	return `<?xml version="1.0" encoding="UTF-8"?>` + in.read(path[1], in.model.typeNamed(path[2]), path[3:], query), refused
}
