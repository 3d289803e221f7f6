// Package azdotest is a strict, stateful fake of Azure DevOps on loopback. It
// fails the test on a request that the real service would not understand, and
// shares no wire types with the client. With REFERENCE_DIR set, all its traffic
// is also checked against Microsoft's Swagger files.
//
// This package has the routing, the sign-in, the faults, and the projects,
// repositories and people. Each package below it adds one area of the API, and
// package world puts them all together.
package azdotest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Token is the personal access token that a fake accepts by default.
const Token = "synthetic-pat-0123456789abcdefghijklmnop"

// Options choose which service a fake is.
type Options struct {
	// Version is the newest REST version that it has. Default: 7.1.
	Version string
	// Cloud makes it the organization Org rather than the collection Collection.
	Cloud bool
	// Authorized, if set, judges the Authorization header in place of [Token].
	Authorized func(header string) bool
}

// The names that a fake goes by.
const (
	Collection = "Main Collection"
	Org        = "example-org"
)

// Server is one fake service.
type Server struct {
	Options
	// RootURL is the server without its collection; URL is the base of all routes.
	RootURL, URL string
	T            testing.TB

	// Mutex guards all state, that of the areas too. Handlers run holding it;
	// a test takes it to change or inspect state between calls.
	sync.Mutex
	Projects     []*Project
	Repositories []*Repository
	People       []*Person
	// Unchecked turns off the Swagger check, for speed or for a peer's traffic.
	Unchecked bool

	prefix   []string
	routes   []Route
	requests []Request
	injected func(*Request) Fault
	guids    int
}

// New starts a fake that holds the standard projects, repositories and people.
func New(t testing.TB, opts Options) *Server {
	opts.Version = cmp.Or(opts.Version, "7.1")
	s := &Server{Options: opts, T: t, prefix: []string{"tfs", Collection}}
	listener := httptest.NewServer(s)
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.RootURL, s.URL = listener.URL+"/tfs", listener.URL+"/tfs/"+url.PathEscape(Collection)
	if opts.Cloud {
		s.prefix, s.RootURL, s.URL = []string{Org}, listener.URL, listener.URL+"/"+Org
	}
	s.addDirectory()
	return s
}

// Route is one operation.
type Route struct {
	// Pattern is the method and what follows _apis, as in
	// "GET git/repositories/{repository}". A segment may have text before its variable.
	Pattern string
	// Query lists the parameters that it knows, beside api-version.
	Query []string
	// Since is the first version that has it; Preview lists the versions that
	// have it only as a preview.
	Since   string
	Preview []string
	// NeedsProject says that the URL must name a project.
	NeedsProject bool
	// IsRead marks a POST that changes nothing.
	IsRead bool
	// MediaType is that of its request body. Default: application/json.
	MediaType string
	// Unlisted names the parameters and members in which the real service is
	// known to depart from the Swagger files, or is [WholeOperation].
	Unlisted []string
	Handle   func(*Call) Reply
}

// AllVersions is the Preview of an operation that no version has released.
var AllVersions = []string{"5.0", "6.0", "7.0", "7.1"}

// Add adds operations. Of two that match a request, the first wins.
func (s *Server) Add(routes ...Route) {
	s.Lock()
	defer s.Unlock()
	s.routes = append(s.routes, routes...)
}

// Request is a request as the fake received it.
type Request struct {
	Method string
	// Path is unescaped, and follows the base.
	Path    string
	Pattern string
	Query   url.Values
	Header  http.Header
	Body    []byte
	IsWrite bool
}

// Call is a request that has been routed and checked.
type Call struct {
	Request
	// Project is nil, and Team empty, if the URL names none.
	Project *Project
	Team    string
	// Version is the REST version asked for, without any -preview.
	Version string

	s      *Server
	params map[string]string
	route  *Route // nil if the request was turned away
}

// Param returns a variable of the pattern.
func (c *Call) Param(name string) string { return c.params[name] }

// Int returns a variable of the pattern or a query parameter, else fallback.
func (c *Call) Int(name string, fallback int) int {
	text := cmp.Or(c.params[name], c.Query.Get(name), strconv.Itoa(fallback))
	n, err := strconv.Atoi(text)
	if err != nil {
		c.Reject("%s=%q is not an integer", name, text)
	}
	return n
}

// Decode reads the body, and fails the test on a member that into lacks.
func (c *Call) Decode(into any) {
	dec := json.NewDecoder(strings.NewReader(string(c.Body)))
	dec.DisallowUnknownFields()
	if err := dec.Decode(into); err != nil {
		c.Reject("body %s: %v", c.Body, err)
	}
}

// Reject fails the test for a request that a correct client never sends.
func (c *Call) Reject(format string, args ...any) Reply {
	c.s.T.Errorf("fake: %s %s: %s", c.Method, c.Path, fmt.Sprintf(format, args...))
	return Error(http.StatusBadRequest, "InvalidArgumentValueException", "The request is malformed.")
}

// Object is JSON that the fake sends. It is untyped on purpose: a name that is
// wrong in the client's types cannot be wrong here in the same way.
type Object = map[string]any

// Reply is an answer. Its body is an [io.Reader] to copy, or a value to encode.
type Reply struct {
	Status int // 200 if 0
	Header http.Header
	Body   any
}

// List is a list in the service's envelope. A token goes in its header.
func List[T any](items []T, token string) Reply {
	r := Reply{Body: Object{"count": len(items), "value": append([]T{}, items...)}}
	if token != "" {
		r.Header = http.Header{"X-Ms-Continuationtoken": {token}}
	}
	return r
}

// Paged is a [List] that obeys $top and continuationToken.
func Paged[T any](c *Call, items []T, defaultTop int) Reply {
	from := min(c.Int("continuationToken", 0), len(items))
	if to := from + c.Int("$top", defaultTop); to < len(items) {
		return List(items[from:to], strconv.Itoa(to))
	}
	return List(items[from:], "")
}

// Window returns at most top items from skip on.
func Window[T any](items []T, skip, top int) []T {
	items = items[min(skip, len(items)):]
	return items[:min(top, len(items))]
}

// RawText is in every error body, and must never reach a result.
const RawText = "raw-service-text"

// Error is a refusal in the service's usual form.
func Error(status int, typeKey, message string) Reply {
	return Reply{Status: status, Body: Object{
		"$id": "1", "innerException": nil, "message": message + " " + RawText,
		"typeName": "Microsoft.TeamFoundation." + typeKey, "typeKey": typeKey, "errorCode": 0, "eventId": 3000,
	}}
}

// Requests returns the requests received since it was last called.
func (s *Server) Requests() []Request {
	s.Lock()
	defer s.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client gave up
	}
	s.Lock()
	call, handle := s.route(r, body)
	s.requests = append(s.requests, call.Request)
	injected := s.injected
	s.Unlock()

	serve := func(w http.ResponseWriter) { s.answer(w, call, handle) }
	if injected != nil {
		if fault := injected(&call.Request); fault != nil {
			fault(w, r, serve)
			return
		}
	}
	serve(w)
}

func (s *Server) answer(w http.ResponseWriter, call *Call, handle func(*Call) Reply) {
	reply, body := s.run(call, handle)
	w.Header().Set("Content-Type", "application/json; charset=utf-8; api-version="+call.Query.Get("api-version"))
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.Copy(w, body)
}

// run encodes the reply while the state that it refers to is still locked.
func (s *Server) run(call *Call, handle func(*Call) Reply) (Reply, io.Reader) {
	s.Lock()
	defer s.Unlock()
	reply := handle(call)
	if body, ok := reply.Body.(io.Reader); ok {
		s.checkSpec(call, reply, nil)
		return reply, body
	}
	if reply.Body == nil {
		s.checkSpec(call, reply, nil)
		return reply, http.NoBody
	}
	data, err := json.Marshal(reply.Body)
	if err != nil {
		s.T.Errorf("fake: %v", err)
	}
	s.checkSpec(call, reply, data)
	// Some real answers start with a byte order mark, so all of these do.
	return reply, strings.NewReader("\uFEFF" + string(data))
}

func (s *Server) route(r *http.Request, body []byte) (*Call, func(*Call) Reply) {
	call := &Call{s: s, Request: Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header, Body: body}}
	reply := func(r Reply) func(*Call) Reply { return func(*Call) Reply { return r } }
	path := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	apis := slices.Index(path, "_apis")
	if apis < len(s.prefix) || apis > len(s.prefix)+2 || !slices.EqualFunc(path[:len(s.prefix)], s.prefix, strings.EqualFold) {
		return call, reply(Reply{http.StatusNotFound, http.Header{"Content-Type": {"text/html"}}, strings.NewReader("<html>" + RawText + "</html>")})
	}
	call.Path = "/" + strings.Join(path[len(s.prefix):], "/")
	i := slices.IndexFunc(s.routes, func(route Route) bool { return call.matches(route.Pattern, path[apis+1:]) })
	if i < 0 {
		return call, reply(call.Reject("no such route"))
	}
	route := s.routes[i]
	call.Pattern, call.IsWrite = route.Pattern, r.Method != http.MethodGet && !route.IsRead
	if refusal, refused := s.check(call, route, path[len(s.prefix):apis]); refused {
		return call, reply(refusal)
	}
	call.route = &route
	return call, route.Handle
}

func (c *Call) matches(pattern string, path []string) bool {
	method, route, _ := strings.Cut(pattern, " ")
	parts := strings.Split(route, "/")
	if method != c.Method || len(parts) != len(path) {
		return false
	}
	c.params = map[string]string{}
	for i, part := range parts {
		literal, variable, isVariable := strings.Cut(part, "{")
		if value, ok := strings.CutPrefix(path[i], literal); isVariable && ok {
			c.params[strings.TrimSuffix(variable, "}")] = value
		} else if !strings.EqualFold(part, path[i]) {
			return false
		}
	}
	return true
}

func (s *Server) check(c *Call, route Route, scope []string) (Reply, bool) {
	for name := range c.Query {
		if name != "api-version" && !slices.Contains(route.Query, name) {
			return c.Reject("unknown parameter %s", name), true
		}
	}
	var isPreview bool
	c.Version, _, isPreview = strings.Cut(c.Query.Get("api-version"), "-preview")
	mediaType, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	switch {
	case c.Header.Get("X-Tfs-Fedauthredirect") != "Suppress":
		return c.Reject("a bad credential would get a sign-in page"), true
	case !s.authorized(c.Header.Get("Authorization")):
		return Error(http.StatusUnauthorized, "UnauthorizedRequestException", "TF400813: Not authorized."), true
	case !slices.Contains(AllVersions, c.Version), c.Version < route.Since:
		return c.Reject("api-version %q lacks this operation", c.Version), true
	case c.Version > s.Version:
		return Error(http.StatusBadRequest, "VssVersionOutOfRangeException",
			fmt.Sprintf("The requested REST API version of %s is out of range for this server. The latest REST API version this server supports is %s.", c.Version, s.Version)), true
	case slices.Contains(route.Preview, c.Version) && !isPreview:
		return c.Reject("api-version %s needs -preview", c.Version), true
	case len(c.Body) > 0 && mediaType != cmp.Or(route.MediaType, "application/json"):
		return c.Reject("wrong media type %q", mediaType), true
	case len(scope) == 0 && route.NeedsProject:
		return c.Reject("the URL needs a project"), true
	case len(scope) == 0:
		return Reply{}, false
	}
	if len(scope) == 2 {
		c.Team = scope[1]
	}
	c.Project = s.Project(scope[0])
	return Error(http.StatusNotFound, "ProjectDoesNotExistWithNameException", "TF200016: No such project."), c.Project == nil
}

func (s *Server) authorized(header string) bool {
	if s.Authorized != nil {
		return s.Authorized(header)
	}
	return header == "Basic "+base64.StdEncoding.EncodeToString([]byte(":"+Token))
}
