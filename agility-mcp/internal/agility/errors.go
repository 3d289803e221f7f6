package agility

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"example.invalid/agile-mcp.git/agility-mcp/internal/asset"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/httpx"
)

// The reasons for which Agility answers 400, as [fault.Error.Reason].
const (
	UnknownAttribute = "unknown_attribute"
	UnknownType      = "unknown_type"
	UnknownOperation = "unknown_operation"
	MissingField     = "missing_required_field"
	InvalidValue     = "invalid_value"
	InvalidFilter    = "invalid_filter"
	Denied           = "denied"
	BrokenRule       = "broken_rule"
)

// Member is the cause of a refusal that names a type's attribute or operation.
type Member struct{ Type, Name string }

func (m *Member) Error() string { return m.Type + "." + m.Name }

// A refusal turns one of Agility's messages into ours. Nothing of the body gets
// through but the names that its pattern captures, as ${type} and ${name}.
type refusal struct {
	pattern       *regexp.Regexp
	code          fault.Code
	reason        string
	message, hint string
}

var refusals = sync.OnceValue(func() []refusal {
	names := strings.NewReplacer("TYPE", `(?P<type>\w{1,80})`, "NAME", `(?P<name>\w{1,80})`)
	match := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(`^` + names.Replace(pattern) + `(\W|$)`)
	}
	const checkValue = "Check the value's form, and that a related asset exists, is visible and is of the type that agility_metadata gives."
	return []refusal{
		{match(`Unknown AttributeDefinition:? '?TYPE\.NAME`), fault.InvalidArgument, UnknownAttribute,
			"${type} has no attribute ${name}.", "agility_metadata lists the attributes of ${type}."},
		{match(`Unknown AssetType:? '?TYPE`), fault.InvalidArgument, UnknownType,
			"The instance has no asset type ${type}.", typeHint},
		{match(`Unknown Operation:? '?TYPE\.NAME`), fault.InvalidArgument, UnknownOperation,
			"${type} has no operation ${name}.", "Work items close with Inactivate, sprints with Close."},
		{match(`Violation'Required'AttributeDefinition'NAME'TYPE`), fault.InvalidArgument, MissingField,
			"${type} requires ${name}, which is missing or empty.", "Give ${name} in attributes, or in relations if it is a relation."},
		{match(`Violation'Security'TYPE`), fault.Forbidden, Denied,
			"This member is not permitted to make that change to ${type}.", "Ask an Agility administrator for a role in the item's project that allows it."},
		{match(`Violation'Invalid'TYPE\.NAME`), fault.InvalidArgument, InvalidValue, "The value of ${type}.${name} is not valid.", checkValue},
		{match(`Resolution'Unresolved'TYPE\.NAME`), fault.InvalidArgument, InvalidValue, "The target of ${type}.${name} was not found.", checkValue},
		{match(`Violation'(?i:ReadOnly)'TYPE\.NAME`), fault.InvalidArgument, InvalidValue,
			"${type}.${name} is read-only.", "Leave it out. A closed asset must be reactivated before it is changed."},
		{match(`Violation'AssetCannotDeleteClosed`), fault.Conflict, BrokenRule, "A closed asset cannot be deleted.", "Run Reactivate first."},
		{match(`Violation'NAME`), fault.Conflict, BrokenRule,
			"The change breaks Agility's rule ${name}.", "Read the asset and check its state; a closed one must be reactivated first."},
		{match(`Invalid OID token`), fault.InvalidArgument, InvalidValue,
			"A value that must be an OID is not one.", "Compare a relation with an OID, as in Scope='Scope:1000', or use its name, as in Scope.Name='Apps'."},
		{match(`Invalid QueryFilter2? token`), fault.InvalidArgument, InvalidFilter,
			"Agility cannot parse the filter.", "Quote every value, double a quote inside one, join with ; (and) or | (or), and use no spaces outside quotes. " +
				"Pass text with unusual punctuation, such as a long dash, as a variable of agility_query."},
	}
})

const typeHint = "Names are case-sensitive: a project is Scope, a sprint Timebox, a portfolio item Epic, a user Member. agility_metadata lists them all."

// failure returns nil for an answer that holds data, else what went wrong.
func (c *Client) failure(resp *httpx.Response, subject string) error {
	webPage := strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html")
	switch resp.Status {
	case http.StatusUnauthorized:
		return c.unauthorized(resp.Header)
	case http.StatusBadRequest, http.StatusNotFound, http.StatusInternalServerError:
		if err := recognize(resp.Body); err != nil {
			return err
		}
	}
	switch {
	case resp.Status == http.StatusBadRequest:
		return fault.New(fault.InvalidArgument, "Agility refused the request (HTTP 400) for a reason that is not recognized.").
			WithHint("It may be a misspelt name, a bad value, a missing required field or a missing permission. Check the type with agility_metadata.")
	case resp.Status == http.StatusNotFound:
		return fault.New(fault.NotFound, "%s was not found: it is absent, deleted or hidden from this member.", subject).
			WithHint("Check the spelling and the member's access to the project. If nothing is ever found, run the doctor command.")
	case resp.Status/100 == 2 && webPage:
		return asset.ErrWebPage
	}
	return resp.Err()
}

func (c *Client) unauthorized(header http.Header) error {
	hint := "The token is wrong or revoked. Create one under Applications in Agility, then run 'agility-mcp credentials set'."
	challenges := strings.ToLower(strings.Join(header.Values("Www-Authenticate"), ","))
	windows := strings.Contains(challenges, "negotiate") || strings.Contains(challenges, "ntlm")
	switch {
	case windows && (c.BasicAuth || c.RESTEndpoint == "rest-1.v1"):
		hint = "The instance uses Windows sign-in, where only a token works, and only with --rest-endpoint rest-1.oauth.v1."
	case c.BasicAuth:
		hint = "Check the user name and password with 'agility-mcp credentials set'. With single sign-on only a token works."
	}
	return fault.New(fault.AuthFailed, "Agility did not accept the credential (HTTP 401).").WithHint("%s", hint)
}

// recognize returns our words for the first message of an error body that is a
// known refusal, or nil.
func recognize(body []byte) error {
	var doc struct {
		Message    string `json:"error"`
		Exceptions []struct {
			Message string `json:"message"`
		} `xml:"Exception" json:"exceptions"`
	}
	if json.Unmarshal(body, &doc) != nil && asset.DecodeXML(bytes.NewReader(body), &doc) != nil {
		return nil
	}
	messages := []string{doc.Message}
	for _, e := range doc.Exceptions {
		messages = append(messages, e.Message)
	}
	for _, r := range refusals() {
		for _, message := range messages {
			message = strings.TrimSpace(message)
			found := r.pattern.FindStringSubmatchIndex(message)
			if found == nil {
				continue
			}
			fill := func(template string) string { return string(r.pattern.ExpandString(nil, template, message, found)) }
			return fault.New(r.code, "%s", fill(r.message)).WithHint("%s", fill(r.hint)).
				WithReason(r.reason).WithCause(&Member{fill("${type}"), fill("${name}")})
		}
	}
	return nil
}
