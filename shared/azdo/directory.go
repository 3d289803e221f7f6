package azdo

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Projects lists one page of the projects inside the allowlist.
func (c *Client) Projects(ctx context.Context, top int, token string) (Page[Project], error) {
	if !c.Allowlist.IsSet {
		query := url.Values{"$top": {strconv.Itoa(top)}}
		if token != "" {
			query.Set("continuationToken", token)
		}
		return List[Project](ctx, c, Request{Route: "projects", Query: query})
	}
	skip, err := strconv.Atoi(cmp.Or(token, "0"))
	if err != nil || skip < 0 {
		return Page[Project]{}, fault.New(fault.InvalidArgument, "The continuationToken is not one of this list's.").WithHint("Pass it exactly as it was returned.")
	}
	scope, err := c.Scope(ctx)
	if err != nil {
		return Page[Project]{}, err
	}
	all := scope.Projects()
	page := Page[Project]{Items: all[min(skip, len(all)):]}
	if len(page.Items) > top {
		page.Items, page.Token = page.Items[:top], strconv.Itoa(skip+top)
	}
	return page, nil
}

// Person is an identity inside another object, such as an author.
type Person struct {
	ID          string `json:"id"`
	DisplayName string `json:"displayName"`
	UniqueName  string `json:"uniqueName"`
}

// UnmarshalJSON also takes the "Name <address>" string of older servers.
func (p *Person) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		name, address, _ := strings.Cut(text, " <")
		*p = Person{DisplayName: name, UniqueName: strings.TrimSuffix(address, ">")}
		return nil
	}
	type plain Person
	return json.Unmarshal(data, (*plain)(p))
}

// String is "Name <address>", which the service also accepts in a write.
func (p Person) String() string {
	if p.UniqueName == "" || p.DisplayName == "" {
		return p.DisplayName + p.UniqueName
	}
	return p.DisplayName + " <" + p.UniqueName + ">"
}

// identity is how the identity service and connectionData describe a person.
type identity struct {
	ID                  string `json:"id"`
	ProviderDisplayName string `json:"providerDisplayName"`
	CustomDisplayName   string `json:"customDisplayName"`
	Properties          struct {
		Account, Mail struct {
			Value string `json:"$value"`
		}
	} `json:"properties"`
}

func (i identity) person() Person {
	return Person{i.ID, cmp.Or(i.CustomDisplayName, i.ProviderDisplayName), cmp.Or(i.Properties.Mail.Value, i.Properties.Account.Value)}
}

const anonymousID = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"

// Me returns who is signed in, and so proves the credential.
func (c *Client) Me(ctx context.Context) (Person, error) {
	var data struct {
		User identity `json:"authenticatedUser"`
	}
	_, err := c.Read(ctx, Request{Route: "connectionData", API: AlwaysPreview(1)}, &data)
	switch {
	case err != nil:
		return Person{}, err
	case data.User.ID == "":
		return Person{}, Malformed("a signed-in identity")
	case data.User.ID == anonymousID: // where there are public projects
		return Person{}, fault.New(fault.AuthFailed, "The service took the request as anonymous.").WithHint("%s", c.authHint())
	}
	return data.User.person(), nil
}

// FindPeople looks up people and groups by name, account or address.
func (c *Client) FindPeople(ctx context.Context, text string) ([]Person, error) {
	page, err := List[identity](ctx, c, Request{
		Host: IdentityHost, Route: "identities", Query: url.Values{"searchFilter": {"General"}, "filterValue": {text}},
	})
	var people []Person
	for _, i := range page.Items {
		if i.ID != "" {
			people = append(people, i.person())
		}
	}
	return people, err
}
