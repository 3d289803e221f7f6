package tool

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Resources are a server's MCP resources. They are listed and read afresh for
// every request, since other programs change them.
type Resources struct {
	// Templates advertise the forms of URI that Read understands.
	Templates []Resource
	List      func(context.Context) ([]Resource, error)
	// Read gets the URI as the client sent it, still percent-encoded.
	Read func(ctx context.Context, uri string) (Content, error)
	// Complete, if set, lists the values of a template's variable.
	Complete func(ctx context.Context, variable string) ([]string, error)
}

// Resource describes a resource, or a URI template.
type Resource struct{ URI, Name, Description, MIMEType string }

// Content is a resource's text.
type Content struct{ MIMEType, Text string }

// JSONContent encodes v as a tool's result would be.
func JSONContent(v any) (Content, error) {
	data, err := encodeResult(v)
	return Content{MIMEType: "application/json", Text: string(data)}, err
}

func (r *Resources) options() []server.ServerOption {
	options := []server.ServerOption{server.WithResourceCapabilities(false, false)}
	if r.Complete != nil {
		options = append(options, server.WithCompletions(), server.WithResourceCompletionProvider(completer{r}))
	}
	return options
}

func (r *Resources) addTemplates(m *server.MCPServer) {
	for _, t := range r.Templates {
		m.AddResourceTemplate(mcp.NewResourceTemplate(t.URI, t.Name,
			mcp.WithTemplateDescription(t.Description), mcp.WithTemplateMIMEType(t.MIMEType)), r.read)
	}
}

// forRequest returns the resources that mcp-go needs to answer one request.
func (r *Resources) forRequest(ctx context.Context, method mcp.MCPMethod, uri string) (map[string]server.ServerResource, error) {
	if r == nil {
		return nil, nil
	}
	if method == mcp.MethodResourcesRead {
		return map[string]server.ServerResource{uri: {Handler: r.read}}, nil
	}
	if method != mcp.MethodResourcesList {
		return nil, nil
	}
	list, err := guarded(func() ([]Resource, error) { return r.List(ctx) })
	byURI := make(map[string]server.ServerResource, len(list))
	for _, e := range list {
		byURI[e.URI] = server.ServerResource{Resource: mcp.Resource{
			URI: e.URI, Name: fault.Redact(e.Name), Description: fault.Redact(e.Description), MIMEType: e.MIMEType,
		}}
	}
	return byURI, err
}

func (r *Resources) read(ctx context.Context, req mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	content, err := guarded(func() (Content, error) { return r.Read(ctx, req.Params.URI) })
	if err != nil {
		return nil, server.NewHandlerError(protocolError(ctx, err))
	}
	return []mcp.ResourceContents{
		mcp.TextResourceContents{URI: req.Params.URI, MIMEType: content.MIMEType, Text: fault.Redact(content.Text)},
	}, nil
}

type completer struct{ *Resources }

func (c completer) CompleteResourceArgument(ctx context.Context, _ string, arg mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	const limit = 100 // the protocol's
	all, err := guarded(func() ([]string, error) { return c.Complete(ctx, arg.Name) })
	if err != nil {
		return nil, server.NewHandlerError(protocolError(ctx, err))
	}
	values := []string{}
	for _, v := range all {
		if strings.HasPrefix(v, arg.Value) {
			values = append(values, v)
		}
	}
	return &mcp.Completion{Values: values[:min(limit, len(values))], Total: len(values), HasMore: len(values) > limit}, nil
}

// rpcError is a failure outside a tool call, where there is no isError.
type rpcError mcp.JSONRPCErrorDetails

func (e rpcError) Error() string { return e.Message }

func (e rpcError) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{JSONRPC: mcp.JSONRPC_VERSION, Error: mcp.JSONRPCErrorDetails(e)}
}

func protocolError(ctx context.Context, err error) rpcError {
	e := *fault.From(err)
	e.Message, e.Hint = fault.Redact(e.Message), fault.Redact(e.Hint)
	code := mcp.INTERNAL_ERROR
	switch {
	case e.Code == fault.NotFound && !server.IsModernRequest(ctx):
		code = mcp.RESOURCE_NOT_FOUND
	case e.Code == fault.NotFound, e.Code == fault.InvalidArgument:
		code = mcp.INVALID_PARAMS
	}
	return rpcError{Code: code, Message: strings.TrimSpace(e.Message + " " + e.Hint), Data: &e}
}
