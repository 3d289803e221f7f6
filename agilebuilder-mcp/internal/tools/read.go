package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/datadir"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/git"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/manifest"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/scaffold"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/workspace"
	"example.invalid/agile-mcp.git/shared/fault"
)

const (
	maxSummaryBytes = 200
	maxContentBytes = 24_000
	maxReadmeBytes  = 4000
	// inspectTimeout is short because a template can be described without its variables.
	inspectTimeout = 20 * time.Second
)

type listArgs struct {
	Type     string `json:"type,omitempty" enum:"template,doc" reason:"INVALID_RESOURCE_TYPE"`
	Page     int    `json:"page,omitempty" default:"1" min:"1" max:"100000"`
	PageSize int    `json:"pageSize,omitempty" default:"50" min:"1" max:"200"`
}

type searchArgs struct {
	Keyword string `json:"keyword,omitempty" desc:"One piece of text to find, in any case" max:"500"`
	listArgs
}

// summary is a resource without its body.
type summary struct {
	ID          string   `json:"id"`
	Type        string   `json:"type"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	CreatedAt   string   `json:"createdAt,omitempty"`
	UpdatedAt   string   `json:"updatedAt,omitempty"`
	GitURL      string   `json:"gitUrl,omitempty"`
	Branch      string   `json:"branch,omitempty"`
	Subdir      string   `json:"subdir,omitempty"`
	URI         string   `json:"uri,omitempty"`
	Format      string   `json:"format,omitempty"`
	WordCount   *int     `json:"wordCount,omitempty"`
}

func summarize(r datadir.Resource) summary {
	return summary{
		ID: r.ID, Type: r.Type, Name: r.Name, Description: r.Description, Tags: r.Tags, CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt,
		GitURL: git.Redact(r.GitURL), Branch: r.Branch, Subdir: r.Subdir, URI: r.URI, Format: r.Format, WordCount: r.WordCount,
	}
}

type listResult struct {
	WorkspaceID string    `json:"workspaceId"`
	Items       []summary `json:"items"`
	Total       int       `json:"total"`
	Page        int       `json:"page"`
	PageSize    int       `json:"pageSize"`
	NextPage    int       `json:"nextPage,omitempty"`
	Warnings    []string  `json:"warnings,omitempty"`
}

func (t tools) list(ctx context.Context, a listArgs) (listResult, error) {
	return t.search(ctx, searchArgs{listArgs: a})
}

func (t tools) search(ctx context.Context, a searchArgs) (listResult, error) {
	w, end := t.workspaces.Current(), a.Page*a.PageSize
	found, total, err := w.List(ctx, a.Type, a.Keyword, end)
	if err != nil {
		return listResult{}, err
	}
	result := listResult{WorkspaceID: w.ID, Total: total, Page: a.Page, PageSize: a.PageSize, Warnings: notices(w)}
	shortened := false
	for _, r := range found[min(end-a.PageSize, len(found)):min(end, len(found))] {
		item := summarize(r)
		item.Description, shortened = fault.Shorten(r.Description, maxSummaryBytes), shortened || len(r.Description) > maxSummaryBytes
		result.Items = append(result.Items, item)
	}
	if shortened {
		result.Warnings = append(result.Warnings, "Descriptions that end in … are cut; get_resource gives them whole.")
	}
	if end < total {
		result.NextPage = a.Page + 1
	}
	return result, nil
}

func notices(w workspace.Workspace) []string {
	if w.Notice == "" {
		return nil
	}
	return []string{w.Notice}
}

type getArgs struct {
	ResourceID string `json:"resourceId" max:"500" reason:"RESOURCE_ID_REQUIRED"`
	Offset     int    `json:"offset,omitempty" desc:"nextOffset of a document that was cut" min:"0"`
}

type getResult struct {
	WorkspaceID string `json:"workspaceId"`
	summary
	ResourceURI string              `json:"resourceUri,omitempty"`
	Content     *string             `json:"content,omitempty"`
	NextOffset  int                 `json:"nextOffset,omitempty"`
	Variables   []manifest.Question `json:"variables,omitzero"`
	Hook        *manifest.Hook      `json:"hook,omitempty"`
	Readme      string              `json:"readme,omitempty"`
	Warnings    []string            `json:"warnings,omitempty"`
}

func (t tools) get(ctx context.Context, a getArgs) (getResult, error) {
	w := t.workspaces.Current()
	r, err := w.Get(ctx, a.ResourceID)
	if err != nil {
		return getResult{}, err
	}
	result := getResult{WorkspaceID: w.ID, summary: summarize(r.Resource), Readme: fault.Shorten(r.Readme, maxReadmeBytes), Warnings: notices(w)}
	if len(r.Readme) > maxReadmeBytes {
		result.Warnings = append(result.Warnings, "The readme is cut; AgileBuilder's website shows it whole.")
	}
	switch r.Type {
	case datadir.Doc:
		result.ResourceURI = docURI(w, r.ID)
		err = result.addContent(fault.Redact(r.Text()), a.Offset)
	case datadir.Template:
		t.addVariables(ctx, &result, r)
	}
	return result, err
}

func (r *getResult) addContent(text string, offset int) error {
	if offset > len(text) || offset < len(text) && !utf8.RuneStart(text[offset]) {
		return fault.New(fault.InvalidArgument, "Offset %d does not fit the document, which may have changed.", offset).WithHint("Start again without offset.")
	}
	end := min(offset+maxContentBytes, len(text))
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	if r.Content = new(text[offset:end]); end < len(text) {
		r.NextOffset = end
		r.Warnings = append(r.Warnings, fmt.Sprintf("The content is cut at byte %d of %d. Call again with that offset, or read resourceUri.", end, len(text)))
	}
	return nil
}

func templateOf(r workspace.Resource) scaffold.Template {
	return scaffold.Template{Source: git.Source{URL: r.GitURL, Branch: r.Branch, Subdir: r.Subdir}, Definition: r.Definition}
}

// addVariables asks the template itself, since the copy that ag keeps may be stale.
func (t tools) addVariables(ctx context.Context, result *getResult, r workspace.Resource) {
	if r.GitURL == "" {
		result.Warnings = append(result.Warnings, "The template has no Git repository, so it cannot be scaffolded.")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	switch m, err := t.scaffolder.Inspect(ctx, templateOf(r)); {
	case err == nil:
		result.Variables, result.Hook = append([]manifest.Question{}, m.Questions...), m.Hook
		result.Warnings = append(result.Warnings, limitWarnings(m.Warnings)...)
	case json.Unmarshal(r.Variables, &result.Variables) == nil:
		result.Warnings = append(result.Warnings, "The variables are a stored copy, which may be out of date. "+fault.From(err).Message)
	default:
		result.Variables = nil
		result.Warnings = append(result.Warnings, "The variables are unknown. "+fault.From(err).Message+" "+fault.From(err).Hint)
	}
	for i, q := range result.Variables {
		if q.Secret() && q.Default != nil {
			result.Variables[i].Default = manifest.Quote(scaffold.Hidden)
		}
	}
}

func limitWarnings(all []string) []string {
	const limit = 20
	shown := slices.Clone(all[:min(limit, len(all))])
	for i, warning := range shown {
		shown[i] = fault.Shorten(warning, 400)
	}
	if len(all) > limit {
		shown = append(shown, fmt.Sprintf("%d more warnings are left out; they show once these are mended.", len(all)-limit))
	}
	return shown
}
