package azdo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"regexp"
	"sync"

	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/httpx"
)

// Refusal is the service's own account of a failure. Its text echoes input and
// may be translated, so it is never shown: match a strict pattern in it, and
// write a message around the match.
type Refusal struct {
	Status           int             `json:"-"`
	Code             string          `json:"-"` // such as TF401179
	TypeKey          string          `json:"typeKey"`
	Message          string          `json:"message"`
	CustomProperties json.RawMessage `json:"customProperties"`
}

func (r *Refusal) Error() string { return "refused by the service" }

// RefusalOf returns the refusal behind err, or an empty one.
func RefusalOf(err error) *Refusal {
	r, _ := errors.AsType[*Refusal](err)
	return cmp.Or(r, &Refusal{})
}

// IfUnknown gives an outcome_unknown error the hint that says how to check.
func IfUnknown(err error, format string, args ...any) error {
	if fault.Is(err, fault.OutcomeUnknown) {
		return fault.From(err).WithHint(format, args...)
	}
	return err
}

// Malformed is the error for an answer that is not what was expected.
func Malformed(expected string) error {
	return fault.New(fault.BadResponse, "The service's answer is not %s.", expected).
		WithHint("Check that the URL is that of the collection or organization, and that no proxy answers in its place.")
}

// Unconfirmed is [Malformed] for the answer to a write, which may have happened.
func Unconfirmed(expected string) error { return httpx.OutcomeUnknown(Malformed(expected)) }

type meaning struct {
	typeKey, code string
	as            fault.Code
	message, hint string
}

// meanings are the refusals that any toolset may meet. A toolset explains its
// own with [RefusalOf].
var meanings = []meaning{
	{"ProjectDoesNotExistWithNameException", "TF200016", fault.NotFound, "The project does not exist, or the account may not see it", "List the projects to find its name."},
	{"GitRepositoryNotFoundException", "TF401019", fault.NotFound, "The repository does not exist, is disabled, or the account may not see it", "List the project's repositories with repo_repository."},
	{"GitPullRequestNotFoundException", "TF401180", fault.NotFound, "The pull request does not exist", "List the pull requests to find its id."},
	{"GitPullRequestExistsException", "TF401179", fault.Conflict, "An active pull request for these branches exists already", "Update that one instead."},
	{"GitPullRequestCannotBeActivated", "TF401398", fault.InvalidArgument, "The source or target branch no longer exists", "Push the branch, then try again."},
	{"GitNeedsPermissionException", "TF401027", fault.Forbidden, "The account lacks a Git permission for this", "Ask the repository's administrator."},
	{"GitItemNotFoundException", "TF401174", fault.NotFound, "The path does not exist at that version", "List the folder; paths are case-sensitive."},
	{"WorkItemUnauthorizedAccessException", "TF401232", fault.NotFound, "The work item does not exist, or the account may not see it", "Check the id."},
	{"VssInvalidPreviewVersionException", "", fault.Config, "The server offers this operation only as a preview", "Set ADO_API_VERSION to the server's own version."},
	{"VssVersionOutOfRangeException", "", fault.Config, "The configured REST version is too new for this server", "Lower ADO_API_VERSION: 5.0 for Server 2019, 6.0 for 2020, 7.0 for 2022, 7.1 for 2022.1."},
	{"", "TF24668", fault.Unavailable, "The collection or organization is stopped", "Ask its administrator; trying again will not help."},
	{"", "TF400733", fault.RateLimited, "The service is throttling this account", "Wait a few minutes, and make fewer calls."},
}

var errorCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:TF|VS)\d{5,7}\b`) })

func isSignInPage(resp *httpx.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	// An attachment may really be HTML.
	isPage := mediaType == "text/html" && resp.Header.Get("Content-Disposition") == ""
	return resp.Status == http.StatusNonAuthoritativeInfo || resp.Status/100 == 2 && isPage
}

func (c *Client) signInPage() error {
	return fault.New(fault.AuthFailed, "The service answered with a web page, which means that the sign-in failed.").WithHint("%s", c.authHint())
}

func (c *Client) authHint() string { return cmp.Or(c.AuthHint, "Run the doctor command.") }

// failure classifies by type key, then by code, then by status; never by wording.
func (c *Client) failure(resp *httpx.Response) error {
	if isSignInPage(resp) {
		return c.signInPage()
	}
	if resp.Status/100 == 2 {
		return nil
	}
	r := &Refusal{Status: resp.Status}
	_ = json.Unmarshal(bytes.TrimPrefix(resp.Body, []byte("\uFEFF")), r) // other bodies leave only the status
	r.Code = errorCode().FindString(r.Message)
	suffix := "."
	if r.Code != "" {
		suffix = " (" + r.Code + ")."
	}
	if resp.Status == http.StatusUnauthorized {
		return fault.New(fault.AuthFailed, "The credential is invalid, expired or missing a scope%s", suffix).WithHint("%s", c.authHint()).WithCause(r)
	}
	for _, m := range meanings {
		if m.typeKey != "" && m.typeKey == r.TypeKey || m.code != "" && m.code == r.Code {
			return fault.New(m.as, "%s%s", m.message, suffix).WithHint("%s", m.hint).WithCause(r)
		}
	}
	e := fault.From(resp.Err()).WithCause(r)
	if r.Code != "" {
		e.Message += " Its code is " + r.Code + "."
	}
	return e
}
