package buildfake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

func (f *Fake) start(c *call, b *Build) *Build {
	if b.Branch != "" && !strings.HasPrefix(b.Branch, "refs/") {
		c.Reject("%q is not a full ref name", b.Branch)
	}
	b.Status = "notStarted"
	return f.Add(b)
}

func (f *Fake) run(c *call, p *Pipeline) reply {
	var body struct {
		Resources struct {
			Repositories map[string]struct{ RefName string }
		}
		TemplateParameters map[string]string
		Variables          map[string]struct{ Value string }
	}
	c.Decode(&body)
	for name := range body.TemplateParameters {
		if !slices.Contains(p.Parameters, name) {
			return azdotest.Error(http.StatusBadRequest, "PipelineValidationException", fmt.Sprintf("/azure-pipelines.yml (Line: 4, Col: 1): Unexpected parameter '%s'", name))
		}
	}
	b := f.start(c, &Build{Pipeline: p, Branch: body.Resources.Repositories["self"].RefName, Parameters: body.TemplateParameters, Variables: map[string]string{}})
	for name, v := range body.Variables {
		b.Variables[name] = v.Value
	}
	return reply{Body: object{
		"id": b.ID, "name": b.number(), "state": "inProgress", "createdDate": queued, "url": b.url(""),
		"pipeline": object{"id": p.ID, "name": p.Name, "folder": `\`, "revision": 3},
	}}
}

func (f *Fake) queue(c *call) reply {
	var body struct {
		Definition               struct{ ID int }
		SourceBranch, Parameters string
	}
	c.Decode(&body)
	if body.Definition.ID < 1 || body.Definition.ID > len(f.Pipelines) {
		return c.Reject("no such definition")
	}
	b := &Build{Pipeline: f.Pipelines[body.Definition.ID-1], Branch: body.SourceBranch}
	if body.Parameters != "" && json.Unmarshal([]byte(body.Parameters), &b.Variables) != nil {
		return c.Reject("parameters is not an object of strings")
	}
	return reply{Body: f.json(f.start(c, b))}
}

func (f *Fake) cancel(c *call, b *Build) reply {
	var body struct{ Status string }
	if c.Decode(&body); body.Status != "cancelling" {
		return c.Reject("status %q does not cancel", body.Status)
	}
	if b.Status != "completed" {
		b.Status = body.Status
	}
	return reply{Body: f.json(b)}
}

func retry(c *call, b *Build) reply {
	var body struct {
		State             string
		ForceRetryAllJobs bool
	}
	c.Decode(&body)
	i := slices.IndexFunc(b.Records, func(r *Record) bool { return r.Identifier == c.Param("stage") })
	if i < 0 || body.State != "retry" || b.Records[i].Result == "" {
		return c.Reject("only a finished stage can be retried, and only by its identifier")
	}
	if stage := b.Records[i]; stage.Result != "succeeded" || body.ForceRetryAllJobs {
		stage.Result, stage.Children, b.Status = "", nil, "inProgress"
		stage.Retries++
	}
	return reply{Status: http.StatusNoContent}
}
