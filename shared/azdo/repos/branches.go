package repos

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/fault"
)

const heads = "refs/heads/"

func shortName(ref string) string { return strings.TrimPrefix(ref, heads) }

// fullName takes a branch in either form.
func fullName(branch string) (string, error) {
	name := shortName(strings.TrimSpace(branch))
	isForbidden := func(r rune) bool { return r <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", r) }
	if name == "" || strings.HasPrefix(name, "refs/") || strings.Contains(name, "..") || strings.ContainsFunc(name, isForbidden) {
		return "", fault.New(fault.InvalidArgument, "%q is not a branch name.", fault.Clip(branch)).WithHint("Give one such as feature/search or refs/heads/feature/search.")
	}
	return heads + name, nil
}

type ref struct {
	Name     string `json:"name"`
	ObjectID string `json:"objectId"`
	IsLocked bool   `json:"isLocked"`
}

// refs reads one page of the refs whose full names start with prefix.
func (t tools) refs(ctx context.Context, r azdo.Repository, prefix string, top int, token string) (azdo.Page[ref], error) {
	req := within(r, "/refs")
	req.Query = url.Values{"filter": {strings.TrimPrefix(prefix, "refs/")}, "$top": {strconv.Itoa(top)}}
	if token != "" {
		req.Query.Set("continuationToken", token)
	}
	return azdo.List[ref](ctx, t.Client, req)
}

// findBranch looks for an exact name, although the service matches prefixes.
func (t tools) findBranch(ctx context.Context, r azdo.Repository, full string) (ref, error) {
	const maxPages = 100
	hint := "Push it with git first, or list the branches."
	seen := map[string]bool{}
	for token := ""; !seen[token]; {
		seen[token] = true
		page, err := t.refs(ctx, r, full, 1000, token)
		if err != nil {
			return ref{}, err
		}
		if len(seen) > maxPages {
			return ref{}, azdo.Malformed("a list that ends")
		}
		for _, found := range page.Items {
			if found.Name == full {
				return found, nil
			}
			if strings.EqualFold(found.Name, full) {
				hint = "Names are case-sensitive. Did you mean " + strconv.Quote(shortName(found.Name)) + "?"
			}
		}
		token = page.Token
	}
	return ref{}, fault.New(fault.NotFound, "Repository %q has no branch %q.", r.Name, fault.Clip(shortName(full))).WithHint("%s", hint)
}

type branch struct {
	Name      string `json:"name"`
	ObjectID  string `json:"objectId"`
	IsDefault bool   `json:"isDefault,omitempty"`
	IsLocked  bool   `json:"isLocked,omitempty"`
}

func branchRow(r azdo.Repository, found ref) branch {
	return branch{shortName(found.Name), found.ObjectID, found.Name == r.DefaultBranch, found.IsLocked}
}

type getBranchArgs struct {
	repositoryArgs
	Branch string `json:"branch"`
}

func (t tools) getBranch(ctx context.Context, a getBranchArgs) (branch, error) {
	full, err := fullName(a.Branch)
	if err != nil {
		return branch{}, err
	}
	r, err := t.open(ctx, a.repositoryArgs)
	if err != nil {
		return branch{}, err
	}
	found, err := t.findBranch(ctx, r, full)
	return branchRow(r, found), err
}

type listBranchesArgs struct {
	repositoryArgs
	Prefix string `json:"prefix,omitempty"`
	topArg
	ContinuationToken string `json:"continuationToken,omitempty"`
}

type branchesResult struct {
	Items             []branch `json:"items"`
	ContinuationToken string   `json:"continuationToken,omitempty"`
}

func (t tools) listBranches(ctx context.Context, a listBranchesArgs) (result branchesResult, err error) {
	r, err := t.open(ctx, a.repositoryArgs)
	if err != nil {
		return result, err
	}
	page, err := t.refs(ctx, r, heads+shortName(strings.TrimSpace(a.Prefix)), a.Top, a.ContinuationToken)
	for _, found := range page.Items {
		result.Items = append(result.Items, branchRow(r, found))
	}
	if page.Token != a.ContinuationToken { // a token that repeats would page for ever
		result.ContinuationToken = page.Token
	}
	return result, err
}
