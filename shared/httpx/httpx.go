// Package httpx is the one way in which the servers reach the network. A
// [Client] talks only to its base URLs, follows no redirect, retries reads but
// never writes, and bounds time, size and concurrency.
//
// Every error is a [fault.Error] that holds no query string and no body.
package httpx

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"example.invalid/agile-mcp.git/shared/fault"
)

const maxWaiting = 64

// Auth returns the Authorization header. It is called for each request, so
// that a rotated secret takes effect at once.
type Auth func(context.Context) (string, error)

// Basic returns the header for a user and password, or "" and a token.
func Basic(user, secret string) string {
	fault.Secret(secret)
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+secret))
}

// Bearer returns the header for a token.
func Bearer(token string) string {
	fault.Secret(token)
	return "Bearer " + token
}

// Base is a URL below which requests may go, and their credential, if any.
type Base struct {
	URL  string
	Auth Auth
}

// Options configure a [Client].
type Options struct {
	Bases            []Base
	Timeout          time.Duration // for each attempt, with its body; 30 s if 0
	Retries          int           // further attempts at a read
	MaxResponseBytes int64         // after decompression; 4 MiB if 0
	MaxRequestBytes  int           // 1 MiB if 0
	MaxConcurrency   int           // 4 if 0
	CAFile           string        // PEM certificates to trust beside the system's
	NoProxy          bool          // ignore the proxy variables
	ReadOnly         bool          // refuse every write
	// Wrap, if set, layers a sign-in handshake over the transport. A
	// [fault.Error] from it is returned as it is, and never retried.
	Wrap func(*http.Transport) http.RoundTripper
}

// Client is safe for concurrent use.
type Client struct {
	opts    Options
	http    func() (*http.Client, error)
	slots   chan struct{}
	waiting atomic.Int32
}

// New returns a client. It reads nothing until the first request.
func New(opts Options) *Client {
	opts = opts.withDefaults()
	return &Client{
		opts:  opts,
		http:  sync.OnceValues(opts.client),
		slots: make(chan struct{}, opts.MaxConcurrency),
	}
}

func (o Options) withDefaults() Options {
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.MaxResponseBytes = cmp.Or(o.MaxResponseBytes, 4<<20)
	o.MaxRequestBytes = cmp.Or(o.MaxRequestBytes, 1<<20)
	o.MaxConcurrency = cmp.Or(o.MaxConcurrency, 4)
	return o
}

// Request is one request. Whether it reads or writes is said by the method
// that sends it, since some reads are POSTs.
type Request struct {
	Method string // GET if empty
	URL    string
	Header http.Header
	Body   []byte
	// Anonymous leaves out the base's credential.
	Anonymous bool
	// MaxResponseBytes replaces the client's limit if it is not 0.
	MaxResponseBytes int64
	// BeforeAttempt, if set, can count attempts, and stop them with an error.
	BeforeAttempt func() error
}

// Response is an answer of any status but a redirect; see [Response.Err].
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Read sends a request that changes nothing, and retries passing failures.
func (c *Client) Read(ctx context.Context, req Request) (*Response, error) {
	return c.do(ctx, req, false, nil)
}

// Stream is [Client.Read] for a body too large to hold. A 2xx body goes to
// consume, which may stop early; any other is returned in the Response.
func (c *Client) Stream(ctx context.Context, req Request, consume func(*Response, io.Reader) error) (*Response, error) {
	return c.do(ctx, req, false, consume)
}

// Write sends a request once. If it may have arrived but its answer is lost or
// is a 5xx, the error's code is [fault.OutcomeUnknown].
func (c *Client) Write(ctx context.Context, req Request) (*Response, error) {
	if c.opts.ReadOnly {
		return nil, fault.New(fault.NotAllowed, "Writes are turned off.").WithHint("The server's configuration must allow them; check --read-only.")
	}
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	resp, err := c.do(ctx, req, true, nil)
	if err == nil && resp.Status >= 500 {
		return nil, OutcomeUnknown(resp.Err())
	}
	if err != nil && sent.Load() && !fault.Is(err, fault.AuthFailed) {
		return nil, OutcomeUnknown(err)
	}
	return resp, err
}

func (c *Client) do(ctx context.Context, req Request, write bool, consume func(*Response, io.Reader) error) (*Response, error) {
	base, err := c.baseOf(req.URL)
	if err != nil {
		return nil, err
	}
	if len(req.Body) > c.opts.MaxRequestBytes {
		return nil, fault.New(fault.TooLarge, "The request is over the limit of %d bytes.", c.opts.MaxRequestBytes).WithHint("Send less in one call.")
	}
	if err := c.acquire(ctx); err != nil {
		return nil, err
	}
	defer func() { <-c.slots }()

	raw, err := c.send(ctx, base, req, write)
	if err != nil {
		return nil, err
	}
	defer raw.Body.Close()
	resp := &Response{Status: raw.StatusCode, Header: raw.Header}
	if resp.Status/100 == 3 && resp.Status != http.StatusNotModified {
		return nil, redirected(raw)
	}
	body := &cappedBody{r: raw.Body, limit: cmp.Or(req.MaxResponseBytes, c.opts.MaxResponseBytes)}
	switch {
	case resp.Status/100 != 2:
		// The status is the news, even if the body is broken or endless.
		resp.Body, _ = io.ReadAll(io.LimitReader(body, 64<<10))
	case consume != nil:
		err = consume(resp, body)
	default:
		resp.Body, err = io.ReadAll(body)
	}
	if err != nil {
		return nil, fault.From(err)
	}
	return resp, nil
}

func (c *Client) send(ctx context.Context, base Base, req Request, write bool) (*http.Response, error) {
	client, err := c.http()
	if err != nil {
		return nil, err
	}
	var body any
	if req.Body != nil {
		body = req.Body
	}
	r, err := retryablehttp.NewRequestWithContext(ctx, cmp.Or(req.Method, http.MethodGet), req.URL, body)
	if err != nil {
		return nil, fault.From(err)
	}
	r.Header.Set("User-Agent", "agile-mcp")
	maps.Copy(r.Header, req.Header)
	if base.Auth != nil && !req.Anonymous {
		// The trace of a write must not see the requests that fetch a token.
		header, err := base.Auth(Untraced(ctx))
		if err != nil {
			return nil, fault.From(err)
		}
		if strings.ContainsAny(header, "\r\n\x00") {
			return nil, fault.New(fault.AuthFailed, "The credential holds a line break.").WithHint("Store it again, on one line.")
		}
		r.Header.Set("Authorization", header)
	}
	before := func(*http.Request) error {
		if req.BeforeAttempt == nil {
			return nil
		}
		return req.BeforeAttempt()
	}
	if err := before(nil); err != nil {
		return nil, err
	}
	attempts := &retryablehttp.Client{
		HTTPClient: client, CheckRetry: shouldRetry, Backoff: backoff, PrepareRetry: before,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	if !write {
		attempts.RetryMax = c.opts.Retries
	}
	resp, err := attempts.Do(r)
	if err != nil {
		if resp != nil {
			_ = resp.Body.Close()
		}
		return nil, explain(r.Request, err)
	}
	return resp, nil
}

// Untraced is the context for a request that only prepares another, so that
// [Client.Write] does not take it for the write having been sent.
func Untraced(ctx context.Context) context.Context { return untraced{ctx} }

type untraced struct{ context.Context }

func (c untraced) Value(key any) any {
	v := c.Context.Value(key)
	if _, ok := v.(*httptrace.ClientTrace); ok {
		return nil
	}
	return v
}

// baseOf returns the longest base that rawURL lies below.
func (c *Client) baseOf(rawURL string) (Base, error) {
	var found Base
	for _, b := range c.opts.Bases {
		rest, ok := strings.CutPrefix(rawURL, strings.TrimRight(b.URL, "/"))
		if ok && (rest == "" || rest[0] == '/' || rest[0] == '?') && len(b.URL) > len(found.URL) {
			found = b
		}
	}
	u, err := url.Parse(rawURL)
	if err != nil || found.URL == "" || slices.ContainsFunc(strings.FieldsFunc(u.Path, isSlash), isDots) {
		return Base{}, fault.New(fault.NotAllowed, "The request would leave the configured service.").WithHint("Check the names in the call.")
	}
	return found, nil
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

func isDots(segment string) bool { return segment == "." || segment == ".." }

func (c *Client) acquire(ctx context.Context) error {
	select {
	case c.slots <- struct{}{}:
		return nil
	default:
	}
	defer c.waiting.Add(-1)
	if c.waiting.Add(1) > maxWaiting {
		return fault.New(fault.RateLimited, "%d requests are already waiting.", maxWaiting).WithHint("Make fewer calls at once.")
	}
	select {
	case c.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
}

// cappedBody fails once more than limit bytes have been read.
type cappedBody struct {
	r           io.Reader
	limit, read int64
}

func (b *cappedBody) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	b.read += int64(n)
	switch {
	case b.read > b.limit:
		return 0, fault.New(fault.TooLarge, "The response is over the limit of %d bytes.", b.limit).WithHint("Ask for fewer fields or a smaller page.")
	case err == nil, errors.Is(err, io.EOF):
		return n, err
	case isTimeout(err), errors.Is(err, context.Canceled):
		return n, explain(nil, err)
	}
	return n, fault.New(fault.BadResponse, "The response broke off before its end.").WithHint("Try again.").WithCause(err)
}
