package agility

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/agility-mcp/internal/asset"
	"example.invalid/agile-mcp.git/agility-mcp/internal/expr"
	"example.invalid/agile-mcp.git/agility-mcp/internal/schema"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/httpx"
)

// The whole model is about 7 MB. It is streamed and only its types' names are
// kept, so it has a limit of its own.
const maxModelBytes = 64 << 20

// Search asks for one page of a type's assets.
type Search struct {
	Type string
	// Select is nil for Agility's default fields, and empty for ids alone.
	Select, Sort []string
	Where        string
	Find         string
	FindIn       []string
	AsOf         string
	Deleted      bool
	Size, Start  int
}

// Page is part of a list.
type Page struct {
	Assets    []asset.Asset `json:"assets"`
	Total     *int          `json:"total,omitempty"`
	PageSize  int           `json:"pageSize"`
	Start     int           `json:"start"`
	NextStart *int          `json:"nextStart"`
}

// List returns one page of a search.
func (c *Client) List(ctx context.Context, s Search) (Page, error) {
	if err := expr.CheckName("asset type", s.Type); err != nil {
		return Page{}, err
	}
	if s.AsOf != "" { // only history is documented to honour it
		return c.page(ctx, s, "The asset type "+s.Type, "Hist", "")
	}
	return c.page(ctx, s, "The asset type "+s.Type, "Data", "")
}

// History returns one page of an asset's versions, oldest first.
func (c *Client) History(ctx context.Context, oid asset.OID, fields []string, size, start int) (Page, error) {
	s := Search{Type: oid.Type, Select: fields, Sort: []string{"ChangeDateUTC"}, Size: size, Start: start}
	return c.page(ctx, s, oid.String(), "Hist", oid.ID)
}

func (c *Client) page(ctx context.Context, s Search, subject, area, id string) (Page, error) {
	query := selecting(s.Select)
	query.Set("page", fmt.Sprintf("%d,%d", s.Size, s.Start))
	query.Set("needTotal", "true")
	for name, value := range map[string]string{
		"where": s.Where, "sort": strings.Join(s.Sort, ","), "find": s.Find, "findin": strings.Join(s.FindIn, ","), "asof": s.AsOf,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if s.Deleted {
		query.Set("deleted", "true")
	}
	rows, err := c.rows(ctx, c.request(query, c.RESTEndpoint, area, s.Type, id), subject)
	if err != nil {
		return Page{}, err
	}
	page := Page{Assets: rows.Assets, Total: rows.Total, PageSize: s.Size, Start: s.Start}
	count := len(rows.Assets)
	more := count >= s.Size || count == rows.PageSize // the server may allow less than was asked
	if rows.Total != nil {
		more = s.Start+count < *rows.Total
	}
	if more && count > 0 {
		page.NextStart = new(s.Start + count)
	}
	return page, nil
}

// Get returns an asset, as it was at the OID's moment if it has one.
func (c *Client) Get(ctx context.Context, oid asset.OID, fields []string) (asset.Asset, error) {
	rows, err := c.rows(ctx, c.request(selecting(fields), c.RESTEndpoint, "Data", oid.Type, oid.ID, oid.Moment), oid.String())
	if err != nil {
		return asset.Asset{}, err
	}
	if len(rows.Assets) != 1 || rows.Assets[0].OID == "" {
		return asset.Asset{}, asset.Unexpected("one asset")
	}
	return rows.Assets[0], nil
}

// Template returns the defaults of a new asset, inside parent if it is not nil.
func (c *Client) Template(ctx context.Context, assetType string, parent *asset.OID) (asset.Asset, error) {
	if err := expr.CheckName("asset type", assetType); err != nil {
		return asset.Asset{}, err
	}
	query := url.Values{}
	if parent != nil {
		query.Set("ctx", parent.String())
	}
	rows, err := c.rows(ctx, c.request(query, c.RESTEndpoint, "New", assetType), "The asset type "+assetType)
	if err != nil {
		return asset.Asset{}, err
	}
	if len(rows.Assets) != 1 {
		return asset.Asset{}, asset.Unexpected("a template")
	}
	rows.Assets[0].Place(assetType)
	return rows.Assets[0], nil
}

// Self returns the member whom the credential stands for.
func (c *Client) Self(ctx context.Context) (asset.Ref, error) {
	page, err := c.List(ctx, Search{Type: "Member", Select: []string{"Name"}, Where: expr.Equals("IsSelf", "true"), Size: 1})
	switch {
	case fault.Is(err, fault.NotFound):
		return asset.Ref{}, fault.New(fault.NotFound, "There is no %s below the base URL.", c.RESTEndpoint).
			WithHint("Check the instance's path in the base URL, and --rest-endpoint.")
	case err != nil:
		return asset.Ref{}, err
	case len(page.Assets) == 0:
		return asset.Ref{}, fault.New(fault.AuthFailed, "Agility knows no member for this credential.").
			WithHint("Create a token while signed in as a member, then run 'agility-mcp credentials set'.")
	}
	return page.Assets[0].Ref(), nil
}

func selecting(fields []string) url.Values {
	if fields == nil {
		return url.Values{}
	}
	return url.Values{"sel": {strings.Join(fields, ",")}}
}

func (c *Client) rows(ctx context.Context, req httpx.Request, subject string) (asset.Rows, error) {
	body, err := c.read(ctx, req, subject)
	if err != nil {
		return asset.Rows{}, err
	}
	rows, err := asset.Decode(body)
	for i, a := range rows.Assets {
		rows.Assets[i].Place(asset.TypeOf(a.OID))
	}
	return rows, err
}

// Row is an object in the answer to a query. Its keys are the caller's own.
type Row = map[string]any

// Query sends queries to query.v1, and returns the rows of each.
func Query[Q any](ctx context.Context, c *Client, queries []Q) ([][]Row, error) {
	req := c.request(nil, "query.v1")
	req.Method, req.Header = http.MethodPost, http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}
	var err error
	if req.Body, err = json.Marshal(queries); err != nil {
		return nil, err
	}
	body, err := c.read(ctx, req, "query.v1")
	if fault.Is(err, fault.AuthFailed) || fault.Is(err, fault.Forbidden) || fault.Is(err, fault.NotFound) {
		e := fault.From(err)
		return nil, e.WithHint("Some deployments refuse query.v1 alone: try agility_list_assets. Otherwise: %s", e.Hint)
	}
	if err != nil {
		return nil, err
	}
	return DecodeResults(body, len(queries))
}

// DecodeResults reads the answer to a number of queries.
func DecodeResults(body []byte, queries int) (results [][]Row, err error) {
	dec := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	dec.UseNumber()
	if dec.Decode(&results) != nil || len(results) != queries || slices.ContainsFunc(results, func(rows []Row) bool { return rows == nil }) {
		return nil, asset.Unexpected("one JSON list for each query")
	}
	return results, nil
}

// Types lists the instance's asset types.
func (c *Client) Types(ctx context.Context) ([]schema.Summary, error) {
	doc, err := c.meta(ctx, maxModelBytes, "", "")
	if err == nil && doc.Types == nil {
		err = asset.Unexpected("a list of asset types")
	}
	return doc.Types, err
}

// Definition implements [schema.Source].
func (c *Client) Definition(ctx context.Context, assetType string) (*schema.Definition, error) {
	if err := expr.CheckName("asset type", assetType); err != nil {
		return nil, err
	}
	doc, err := c.meta(ctx, 0, assetType, "")
	switch {
	case fault.Is(err, fault.NotFound):
		return nil, fault.New(fault.NotFound, "The instance has no metadata for the asset type %s.", assetType).WithHint(typeHint)
	case fault.Is(err, fault.TooLarge) && c.Spare() > 0:
		return nil, fault.From(err).WithHint("The metadata of %s needs a higher --max-response-bytes.", assetType)
	case err == nil && doc.Type == nil:
		return nil, asset.Unexpected("the definition of a type")
	}
	return doc.Type, err
}

// Member returns the definition of a type's attribute, path or operation.
func (c *Client) Member(ctx context.Context, assetType, name string) (schema.Document, error) {
	if err := expr.CheckName("asset type", assetType); err != nil {
		return schema.Document{}, err
	}
	path, err := expr.Parse(name)
	if err != nil {
		return schema.Document{}, err
	}
	for i := range path.Steps { // a filter changes no definition, and must not reach a URL's path
		path.Steps[i].Filter = ""
	}
	doc, err := c.meta(ctx, 0, assetType, path.String())
	switch {
	case fault.Is(err, fault.NotFound):
		return doc, fault.New(fault.NotFound, "%s has no attribute or operation %s.", assetType, fault.Clip(name)).
			WithHint("Leave out name to list them all.").WithReason(UnknownAttribute).WithCause(&Member{assetType, path.Steps[0].Name})
	case err == nil && doc.Field == nil && doc.Operation == nil:
		return doc, asset.Unexpected("the definition of an attribute or an operation")
	}
	return doc, err
}

func (c *Client) meta(ctx context.Context, maxBytes int64, assetType, member string) (doc schema.Document, err error) {
	req := c.request(nil, "meta.v1", assetType, member)
	req.Anonymous, req.MaxResponseBytes = true, maxBytes
	resp, err := c.http.Stream(ctx, req, func(resp *httpx.Response, body io.Reader) (err error) {
		if err = c.failure(resp, "meta.v1"); err == nil {
			doc, err = schema.Decode(body)
		}
		return err
	})
	switch {
	case err != nil:
		return doc, err
	case resp.Status == http.StatusUnauthorized:
		return doc, fault.New(fault.Forbidden, "The instance wants a sign-in for meta.v1, which is always requested anonymously.").
			WithHint("Ask its administrator to allow anonymous access to meta.v1, as a standard installation does.")
	}
	return doc, c.failure(resp, "meta.v1")
}
