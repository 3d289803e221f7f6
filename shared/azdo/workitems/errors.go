package workitems

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.invalid/agile-mcp.git/shared/azdo"
	"example.invalid/agile-mcp.git/shared/azdo/internal/wit"
	"example.invalid/agile-mcp.git/shared/fault"
)

// The service's text is never shown. These pick a name out of it.
var (
	culprit   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`«([^«»]{1,100})»`) })
	ruleField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`field (?:'([\pL\pN_. -]{1,64})'|([\pL\pN_. -]{1,64}?)\. Error code)`)
	})
	ruleFlag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(required|readOnly|invalidListValue|invalidType|invalidDate|invalidTooLong|invalidPath|invalidIdentityField)\b`)
	})
)

const typeHint = "The action type of wit_work_item lists the fields and their values."

// explainFields names the one of the caller's fields that the service does not know.
func explainFields(err error, fields []string) error {
	r := azdo.RefusalOf(err)
	if r.Code != "TF51535" {
		return err
	}
	unknown := ""
	for _, name := range fields {
		if len(name) > len(unknown) && strings.Contains(strings.ToLower(r.Message), strings.ToLower(name)) {
			unknown = name
		}
	}
	if unknown == "" {
		return err
	}
	return fault.New(fault.InvalidArgument, "There is no field %s (TF51535).", fault.Clip(unknown)).WithHint(typeHint)
}

func explainQuery(err error, wiql, project string) error {
	r := azdo.RefusalOf(err)
	switch {
	case r.Status != http.StatusBadRequest || !fault.Is(err, fault.InvalidArgument) || r.Code == "TF51535":
		return err
	case r.Code == "VS402337":
		return fault.New(fault.TooLarge, "The query matches over 20,000 items (VS402337).").WithHint("Narrow it, or order by id and add [System.Id] > the last one seen.")
	case project == "" && strings.Contains(strings.ToLower(wiql), "@project"):
		return fault.New(fault.InvalidArgument, "The query uses @project, but the call names no project.").WithHint("Give the project argument.")
	}
	message := "The service cannot run this WIQL"
	if r.Code == "TF51005" {
		message = "The WIQL names a field that does not exist"
	}
	if m := culprit().FindStringSubmatch(r.Message); m != nil && strings.Contains(wiql, m[1]) {
		message += ", at " + m[1]
	}
	if r.Code != "" {
		message += " (" + r.Code + ")"
	}
	return fault.New(fault.InvalidArgument, "%s.", message).
		WithHint("Write SELECT [System.Id] FROM WorkItems WHERE ... ORDER BY ..., with reference names, no TOP, and '' for a quote in a value.")
}

func explainSavedQuery(err error, path string) error {
	if r := azdo.RefusalOf(err); r.Status == http.StatusNotFound && r.Code != "TF200016" {
		return fault.New(fault.NotFound, "There is no saved query or folder %q.", fault.Clip(path)).WithHint("The action queries lists the paths.")
	}
	return err
}

type brokenRule struct {
	Field   string `json:"fieldReferenceName"`
	Flags   string `json:"fieldStatusFlags"`
	Message string `json:"errorMessage"`
}

// brokenRules names each field that a write got wrong, with the reason if it is known.
func brokenRules(r *azdo.Refusal) (fields []string) {
	var properties struct {
		brokenRule
		ReferenceName        string
		RuleValidationErrors []brokenRule
	}
	_ = json.Unmarshal(r.CustomProperties, &properties) // most refusals have none
	rules := properties.RuleValidationErrors
	if len(rules) == 0 {
		rules = []brokenRule{{cmp.Or(properties.Field, properties.ReferenceName), properties.Flags, r.Message}}
	}
	for _, rule := range rules {
		name := rule.Field
		if !referenceName().MatchString(name) || len(name) > 128 {
			m := ruleField().FindStringSubmatch(rule.Message)
			if m == nil {
				continue
			}
			name = m[1] + m[2]
		}
		if flag := ruleFlag().FindString(rule.Flags + " " + rule.Message); flag != "" {
			name += " (" + flag + ")"
		}
		fields = append(fields, name)
	}
	return fields
}

// explainWrite says what was wrong with an edit. Whose gives the project and
// the type of the item, which only a wrong state needs.
func (t tools) explainWrite(ctx context.Context, err error, e edit, whose func() (project, itemType string)) error {
	r := azdo.RefusalOf(err)
	switch {
	case r.Code == "TF51535":
		return explainFields(err, e.fieldNames())
	case r.Status != http.StatusBadRequest || !fault.Is(err, fault.InvalidArgument):
		return err
	case r.Code == "TF201035" || r.Code == "TF201036":
		return explainLink(err)
	}
	broken := brokenRules(r)
	isState := func(field string) bool { return strings.HasPrefix(strings.TrimPrefix(field, "System.")+" ", "State ") }
	hint := typeHint
	if state := e.state(); state != "" {
		project, itemType := whose()
		states, _ := t.states(ctx, project, itemType) // the refusal is what matters
		switch isValid := slices.ContainsFunc(states, func(s string) bool { return strings.EqualFold(s, state) }); {
		case len(states) > 0 && !isValid:
			return fault.New(fault.InvalidArgument, "%s: %q is not a state of the type %s.", wit.State, fault.Clip(state), itemType).WithHint("%s", fault.Suggest(state, states))
		case len(states) > 0 && slices.ContainsFunc(broken, isState):
			hint = "The process does not allow this step, and a new item starts in its first state. The states: " + fault.Choices(states) + "."
		}
	}
	if len(broken) == 0 {
		return err
	}
	if slices.ContainsFunc(broken, func(field string) bool { return strings.Contains(strings.ReplaceAll(field, " ", ""), "AssignedTo") }) {
		hint = "The action people of wit_work_item finds a person's address."
	}
	return fault.New(fault.InvalidArgument, "Nothing was written, as a rule is broken for: %s.", fault.Choices(broken)).WithHint("%s", hint)
}

func explainLink(err error) error {
	switch azdo.RefusalOf(err).Code {
	case "TF201035":
		return fault.New(fault.InvalidArgument, "The link would make a cycle (TF201035).").WithHint("Check which way round the items are.")
	case "TF201036":
		return fault.New(fault.Conflict, "The child has a parent already (TF201036).").WithHint("Move it with the parent argument of wit_update_work_item.")
	}
	return err
}
