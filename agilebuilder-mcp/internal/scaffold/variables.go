package scaffold

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/ejs"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/manifest"
	"example.invalid/agile-mcp.git/shared/fault"
)

// resolveVariables gives the sandbox the variables for paths, and returns those
// for contents. They differ only with AlwaysHTML, where contents see a default
// such as "<%= snakeCase(name) %>" unrendered, as in the ag command.
func (j *job) resolveVariables(ctx context.Context) (manifest.Values, error) {
	answers := j.manifest.Answer(j.Variables)
	j.missing = answers.Missing
	if answers.Invalid != nil {
		err := j.missingError(answers.Invalid)
		j.missing = nil
		return nil, err
	}
	j.noteSecrets(answers.Values)
	values := maps.Clone(answers.Values)
	if j.manifest.Enabled {
		if err := j.renderDefaults(ctx, values, answers.Defaulted); err != nil {
			return nil, err
		}
	}
	j.noteSecrets(values)
	j.report(values)
	if j.opts.AlwaysHTML {
		return answers.Values, j.sandbox.SetVariables(values)
	}
	return values, j.sandbox.SetVariables(values)
}

func (j *job) noteSecrets(values manifest.Values) {
	for _, q := range j.manifest.Questions {
		if q.Secret() {
			j.noteSecret(values[q.Name])
		}
	}
}

func (j *job) question(name string) (manifest.Question, bool) {
	i := slices.IndexFunc(j.manifest.Questions, func(q manifest.Question) bool { return q.Name == name })
	if i < 0 {
		return manifest.Question{}, false
	}
	return j.manifest.Questions[i], true
}

// renderDefaults renders the template's own defaults, and never a caller's
// value. One default may use another, in whichever order they are declared.
func (j *job) renderDefaults(ctx context.Context, values manifest.Values, defaulted []string) error {
	pending := map[string]ejs.Template{}
	for _, name := range defaulted {
		j.fitDefault(values, name)
		source := manifest.Text(values[name])
		if values[name][0] == '"' && strings.Contains(source, "<"+j.manifest.Delimiter) {
			pending[name] = ejs.Template{Source: source, Delimiter: j.manifest.Delimiter, Escape: j.escapeFor("", "")}
			delete(values, name)
		}
	}
	for stuck := false; len(pending) > 0; {
		before := len(pending)
		for _, name := range slices.Sorted(maps.Keys(pending)) {
			if err := j.sandbox.SetVariables(values); err != nil {
				return err
			}
			text, err := j.sandbox.Render(ctx, pending[name])
			switch e, _ := errors.AsType[*ejs.Error](err); {
			case e != nil && e.Kind == ejs.Undefined && !stuck:
				continue
			case e != nil && e.Kind == ejs.Syntax: // it only looks like a tag
				text = pending[name].Source
			case err != nil:
				if err := j.blame("the default of "+name, false, err); err != nil {
					return err
				}
			}
			values[name] = manifest.Quote(text)
			j.fitDefault(values, name)
			delete(pending, name)
		}
		stuck = len(pending) == before
	}
	return nil
}

// fitDefault gives a default its question's type where it can, so that a quoted
// "8080" adds up and a quoted "false" is false.
func (j *job) fitDefault(values manifest.Values, name string) {
	q, _ := j.question(name)
	if fitted, want := q.Fit(values[name]); want == "" && (q.Type != "checkbox" || len(q.Choices) > 0) {
		values[name] = fitted
	}
}

// report puts the variables into the result, and warns of a likely misspelling.
func (j *job) report(values manifest.Values) {
	var unanswered []string
	for _, q := range j.manifest.Questions {
		if j.Variables[q.Name] == nil {
			unanswered = append(unanswered, q.Name)
		}
	}
	j.result.Variables = manifest.Values{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		q, declared := j.question(name)
		value, text := values[name], manifest.Text(values[name])
		if shown := fault.Shorten(j.hide(text), 500); q.Secret() {
			value = manifest.Quote(Hidden)
		} else if shown != text {
			value = manifest.Quote(shown)
		}
		j.result.Variables[name] = value
		if near := fault.Nearest(name, unanswered); !declared && near != "" {
			j.warn("The template does not declare the variable %q. Did you mean %q?", fault.Clip(name), near)
		}
	}
}

// blame names the place of a render error. A variable without a value is only
// noted, and nil returned, so that one error can list them all.
func (j *job) blame(where string, hasLines bool, err error) error {
	e, ok := errors.AsType[*ejs.Error](err)
	if !ok {
		return err
	}
	at := func(line int) string {
		if !hasLines || line == 0 {
			return where
		}
		return fmt.Sprintf("%s, line %d", where, line)
	}
	for _, m := range e.Missing {
		if !slices.ContainsFunc(j.missing, func(known string) bool { return strings.HasPrefix(known, m.Name+" (") }) {
			j.missing = append(j.missing, fmt.Sprintf("%s (used in %s)", m.Name, at(m.Line)))
		}
	}
	code, hint := fault.InvalidArgument, "Check the variables that it uses, or correct the template."
	switch e.Kind {
	case ejs.Undefined:
		return nil
	case ejs.Syntax:
		hint = "Correct the template, or leave the file out of variables.filePatterns. Write <%% for a literal <%."
	case ejs.TooLarge:
		code = fault.TooLarge
	case ejs.TooSlow:
		code, hint = fault.Timeout, "Correct the template if it loops for ever, or raise --render-timeout."
	}
	return fault.New(code, "Cannot render %s: %s.", at(e.Line), fault.Shorten(j.hide(e.Message), 500)).WithHint("%s", hint)
}

func (j *job) missingError(invalid []string) error {
	sentences, reason := invalid, "INVALID_VARIABLES"
	if j.missing != nil {
		sentences, reason = append([]string{"Missing variables: " + strings.Join(j.missing, ", ") + "."}, invalid...), "TEMPLATE_VARS_MISSING"
	}
	var declared []string
	for _, q := range j.manifest.Questions {
		declared = append(declared, fmt.Sprintf("%s (%s)", q.Name, q.Type))
	}
	return fault.New(fault.InvalidArgument, "%s", strings.Join(sentences, " ")).
		WithHint("Give the values in variables and call again. The template declares: %s.", fault.Choices(declared)).WithReason(reason)
}
