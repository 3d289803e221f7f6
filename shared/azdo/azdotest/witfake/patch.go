package witfake

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

// The process.
var (
	types     = []string{"Epic", "User Story", "Task", "Bug", "Test Case"}
	states    = []string{"New", "Active", "Resolved", "Closed"}
	longTexts = []string{"System.Description", "System.History", "Microsoft.VSTS.TCM.ReproSteps"}
	fields    = slices.Concat(longTexts, []string{
		"System.Id", "System.Rev", "System.TeamProject", "System.AreaPath", "System.IterationPath", "System.WorkItemType", "System.State",
		"System.Reason", "System.Title", "System.AssignedTo", "System.Tags", "System.Parent", "System.CommentCount", "System.RelatedLinkCount",
		"System.CreatedBy", "System.CreatedDate", "System.ChangedBy", "System.ChangedDate",
		"Microsoft.VSTS.Common.Priority", "Microsoft.VSTS.Common.StackRank", "Microsoft.VSTS.Scheduling.RemainingWork", "Microsoft.VSTS.TCM.Steps",
	})
)

func spelled(name string, known []string) string {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 {
		return known[i]
	}
	return ""
}

func fieldNamed(name string) string { return spelled(name, fields) }

var noSuchType = azdotest.Error(http.StatusNotFound, "WorkItemTypeNotFoundException", "VS402323: No such type.")

func (f *Fake) create(c *call) reply {
	itemType := spelled(c.Param("type"), types)
	if itemType == "" {
		return noSuchType
	}
	id := 1000
	for f.Items[id] != nil {
		id++
	}
	return f.patch(c, f.blank(id, c.Project, itemType))
}

type step struct {
	Op, Path string
	Value    any
}

// patch applies all steps or none.
func (f *Fake) patch(c *call, stored *Item) reply {
	var steps []step
	c.Decode(&steps)
	it := *stored
	it.Fields, it.Relations = maps.Clone(it.Fields), slices.Clone(it.Relations)
	for _, s := range steps {
		if refusal := f.apply(c, &it, s); refusal.Status != 0 {
			return refusal
		}
	}
	if refusal := f.checkRules(&it); refusal.Status != 0 {
		return refusal
	}
	for _, other := range f.Items {
		other.Relations = slices.DeleteFunc(slices.Clone(other.Relations), func(r Relation) bool {
			return r.Target == it.ID && !slices.Contains(it.Relations, Relation{Rel: opposite(r.Rel), Target: other.ID})
		})
	}
	for _, r := range it.Relations {
		if back := (Relation{Rel: opposite(r.Rel), Target: it.ID}); r.Target != 0 && !slices.Contains(f.Items[r.Target].Relations, back) {
			f.Items[r.Target].Relations = append(f.Items[r.Target].Relations, back)
		}
	}
	// A change of links alone makes no revision.
	if it.Rev == 0 {
		f.record(&it, object{})
	} else if !maps.Equal(it.Fields, stored.Fields) {
		f.record(&it, stored.Fields)
	}
	*stored, f.Items[it.ID] = it, stored
	return reply{Body: f.json(stored, nil, true)}
}

func (f *Fake) apply(c *call, it *Item, s step) (refusal reply) {
	name, isField := strings.CutPrefix(s.Path, "/fields/")
	index, err := strconv.Atoi(strings.TrimPrefix(s.Path, "/relations/"))
	switch {
	case s.Op == "test" && s.Path == "/rev":
		if s.Value != float64(it.Rev) {
			return azdotest.Error(http.StatusPreconditionFailed, "TestPatchOperationFailedException", "VS403351: Test operation failed.")
		}
	case isField && fieldNamed(name) == "":
		return noSuchField(name)
	case isField && s.Op == "remove":
		delete(it.Fields, fieldNamed(name))
	case isField && s.Value != nil && (s.Op == "add" || s.Op == "replace"):
		return f.setField(it, fieldNamed(name), s)
	case s.Op == "remove" && err == nil && index < len(it.Relations):
		it.Relations = slices.Delete(it.Relations, index, index+1)
	case s.Op == "add" && s.Path == "/relations/-":
		return f.addRelation(it, s.Value.(map[string]any))
	default:
		return c.Reject("cannot apply %+v", s)
	}
	return reply{}
}

func (f *Fake) setField(it *Item, name string, s step) (refusal reply) {
	text, _ := s.Value.(string)
	switch old, _ := it.Fields[name].(string); {
	case name == "System.Tags" && s.Op == "add" && old != "":
		it.Fields[name] = old + "; " + text
	case s.Value == "":
		delete(it.Fields, name)
	case name == "System.AssignedTo":
		i := slices.IndexFunc(f.s.People, func(p *azdotest.Person) bool {
			return text == p.Name || text == p.Mail || text == p.Name+" <"+p.Mail+">"
		})
		if i < 0 {
			return azdotest.Error(http.StatusBadRequest, "WorkItemFieldInvalidException", "The identity value '"+text+"' for field 'Assigned To' is an unknown identity.")
		}
		it.Fields[name] = f.s.People[i]
	case name == "System.History":
		it.Fields[name], it.Comments = text, append(slices.Clip(it.Comments), Comment{Text: text, Rev: it.Rev + 1})
	default:
		it.Fields[name] = s.Value
	}
	return reply{}
}

func (f *Fake) addRelation(it *Item, value map[string]any) (refusal reply) {
	r := Relation{Rel: value["rel"].(string), URL: value["url"].(string)}
	if attributes, ok := value["attributes"].(map[string]any); ok {
		r.Name, _ = attributes["name"].(string)
	}
	if strings.HasPrefix(r.URL, f.s.URL+"/_apis/wit/workItems/") {
		r.Target, _ = strconv.Atoi(path.Base(r.URL))
		if r.URL = ""; f.Items[r.Target] == nil {
			return noSuchItem
		}
	}
	switch {
	case slices.Contains(it.Relations, r), r.Rel == "ArtifactLink" && r.Name == "", strings.Contains(r.Rel, ".") && r.Target == 0:
		return azdotest.Error(http.StatusBadRequest, "RuleValidationException", "The relation exists already, or is incomplete.")
	case r.Rel == parentLink && it.Parent() != 0, r.Rel == childLink && f.Items[r.Target].Parent() != 0:
		return azdotest.Error(http.StatusBadRequest, "WorkItemLinkAddExtraParentException", "TF201036: An item has only one parent.")
	}
	for above := r.Target; r.Rel == parentLink && above != 0; above = f.Items[above].Parent() {
		if above == it.ID {
			return azdotest.Error(http.StatusBadRequest, "WorkItemLinkCircularException", "TF201035: The link would be circular.")
		}
	}
	it.Relations = append(it.Relations, r)
	return reply{}
}

// checkRules refuses in both known forms: a list of rules, and a sentence alone.
func (f *Fake) checkRules(it *Item) (refusal reply) {
	state, _ := it.Fields["System.State"].(string)
	if spelled(state, states) == "" || it.Rev == 0 && state != states[0] {
		return azdotest.Error(http.StatusBadRequest, "RuleValidationException", "The field 'State' contains the value '"+state+"' that is not in the list of supported values")
	}
	for _, name := range []string{"System.Title", "Microsoft.VSTS.Common.Priority"} {
		if cmp.Or[any](it.Fields[name], "") == "" {
			refusal = azdotest.Error(http.StatusBadRequest, "RuleValidationException", "TF401320: Rule Error.")
			refusal.Body.(object)["customProperties"] = object{"RuleValidationErrors": []object{
				{"fieldReferenceName": name, "fieldStatusFlags": "required, invalidEmpty", "errorMessage": azdotest.RawText},
			}}
		}
	}
	return refusal
}
