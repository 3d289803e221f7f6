package fault_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"example.invalid/agile-mcp.git/shared/fault"
)

func TestFrom(t *testing.T) {
	_, missing := os.ReadFile("no-such-file")
	for want, err := range map[fault.Code]error{
		fault.Conflict: fmt.Errorf("raw text: %w", fault.New(fault.Conflict, "Taken.")),
		fault.Timeout:  fmt.Errorf("raw text: %w", context.DeadlineExceeded),
		fault.NotFound: missing,
		fault.Internal: errors.New("raw text"),
	} {
		if got := fault.From(err); got.Code != want || strings.Contains(got.Message, "raw text") {
			t.Errorf("%v: got %+v, want %s", err, got, want)
		}
	}
}

func TestEveryEncodingIsRedacted(t *testing.T) {
	const secret = `p@ss word/"<?>~é-0123456789`
	fault.Secret(secret)
	forms := []string{secret, url.QueryEscape(secret), url.PathEscape(secret)}
	for _, user := range []string{"", "a", "ab", "abc"} {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(user+":"+secret)), base64.URLEncoding.EncodeToString([]byte(user+secret+"!")))
	}
	for _, form := range forms {
		var b strings.Builder
		fmt.Fprintf(fault.Redacting(&b), "x %s y", form)
		if got := b.String(); strings.Contains(got, form[8:20]) || !strings.HasPrefix(got, "x ") || !strings.HasSuffix(got, " y") {
			t.Errorf("%s became %s", form, got)
		}
	}
	if got := fault.Clip(strings.Repeat("x", 90) + secret); strings.Contains(got, "p@ss") {
		t.Errorf("clipping shows half a secret: %s", got)
	}
}

func TestAWeakPasswordDoesNotBreakJSON(t *testing.T) {
	fault.Secret("true")
	fault.Secret("a<b&c")
	got := string(fault.RedactJSON([]byte(`{"true":true,"a":["true \"x\"","a\u003cb\u0026c"]}`)))
	if want := `{"true":true,"a":["[redacted] \"x\"","[redacted]"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNearest(t *testing.T) {
	known := []string{"id", "isDraft", "title", "sourceBranch", "targetBranch"}
	for name, want := range map[string]string{"draft": "isDraft", "titel": "title", "source_branch": "sourceBranch", "ID": "id", "qqqqqqqq": ""} {
		if got := fault.Nearest(name, known); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
