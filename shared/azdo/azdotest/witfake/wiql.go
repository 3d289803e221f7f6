package witfake

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.invalid/agile-mcp.git/shared/azdo/azdotest"
)

// The fake knows conditions joined by AND, and one field to order by. A link
// query is a tree, whose conditions pick its roots.
var (
	statement = regexp.MustCompile(`(?is)^SELECT \[.+?\] FROM (WorkItems|WorkItemLinks)(?: WHERE (.+?))?(?: ORDER BY \[([\w.]+)\]( DESC)?)?(?: MODE \(\w+\))?$`)
	condition = regexp.MustCompile(`(?i)^(?:\[Source\]\.)?\[([\w.]+)\] (=|<>|>|IN|NOT IN|CONTAINS) \(?(.+?)\)?$`)
)

func (f *Fake) wiql(c *call) reply {
	var body struct{ Query string }
	c.Decode(&body)
	return f.run(c, body.Query)
}

func syntaxError(code, at string) reply {
	return azdotest.Error(http.StatusBadRequest, "VssPropertyValidationException", fmt.Sprintf("%s: The query is wrong. The error is caused by «%s».", code, at))
}

// text makes values comparable, numbers too.
func (it *Item) text(field string) string {
	switch value := cmp.Or(it.Fields[field], map[string]any{"System.Id": it.ID}[field], "").(type) {
	case *azdotest.Person:
		return value.Mail
	case int:
		return fmt.Sprintf("%09d", value)
	default:
		return strings.ToLower(fmt.Sprint(value))
	}
}

func (f *Fake) literals(c *call, list string) (values []string) {
	for value := range strings.SplitSeq(strings.ToLower(list), ", ") {
		switch {
		case value == "@me":
			value = f.s.People[0].Mail
		case value == "@project" && c.Project == nil:
			return nil
		case value == "@project":
			value = strings.ToLower(c.Project.Name)
		case value[0] != '\'':
			value = fmt.Sprintf("%09s", value)
		}
		values = append(values, strings.Trim(value, "'"))
	}
	return values
}

// run does not filter by the URL's project, and neither does the real service.
func (f *Fake) run(c *call, query string) reply {
	m := statement.FindStringSubmatch(strings.TrimSpace(query))
	if m == nil {
		return syntaxError("TF51006", strings.Fields(query + " ?")[1])
	}
	items := slices.Collect(maps.Values(f.Items))
	for text := range strings.SplitSeq(m[2], " AND ") {
		parts := condition.FindStringSubmatch(text)
		if text == "" {
			continue
		} else if parts == nil {
			return syntaxError("TF51006", text)
		}
		field, values := fieldNamed(parts[1]), f.literals(c, parts[3])
		switch {
		case field == "":
			return syntaxError("TF51005", "["+parts[1]+"]")
		case values == nil, strings.Contains(values[0], ":") && !c.Query.Has("timePrecision"):
			return syntaxError("TF51011", parts[3])
		}
		items = slices.DeleteFunc(items, func(it *Item) bool {
			own := it.text(field)
			listed := slices.Contains(values, own)
			return !map[string]bool{"=": listed, "IN": listed, "<>": !listed, "NOT IN": !listed, ">": own > values[0], "CONTAINS": strings.Contains(own, values[0])}[strings.ToUpper(parts[2])]
		})
	}
	slices.SortFunc(items, func(a, b *Item) int { return cmp.Or(cmp.Compare(a.text(m[3]), b.text(m[3])), a.ID-b.ID) })
	if m[4] != "" {
		slices.Reverse(items)
	}
	if !c.Query.Has("$top") {
		return c.Reject("without $top, a query may fail for its size")
	}
	answer := object{"queryType": "flat", "queryResultType": "workItem", "asOf": when, "columns": []object{{"referenceName": "System.Id", "name": "ID"}}}
	rows := []object{}
	if strings.EqualFold(m[1], "WorkItemLinks") {
		answer["queryType"], answer["queryResultType"] = "tree", "workItemLink"
		answer["workItemRelations"] = azdotest.Window(append(rows, f.Tree(items)...), 0, c.Int("$top", 0))
		return reply{Body: answer}
	}
	for _, it := range azdotest.Window(items, 0, c.Int("$top", 0)) {
		rows = append(rows, reference(it.ID))
	}
	answer["workItems"] = rows
	return reply{Body: answer}
}

func reference(id int) object { return object{"id": id, "url": itemURL(id)} }

// Tree gives the rows for those of the items that have no parent, and all below them.
func (f *Fake) Tree(items []*Item) (rows []azdotest.Object) {
	var descend func(*Item)
	descend = func(it *Item) {
		for _, r := range it.Relations {
			if r.Rel == childLink {
				rows = append(rows, object{"rel": childLink, "source": reference(it.ID), "target": reference(r.Target)})
				descend(f.Items[r.Target])
			}
		}
	}
	for _, it := range items {
		if it.Parent() == 0 {
			rows = append(rows, object{"rel": nil, "source": nil, "target": reference(it.ID)})
			descend(it)
		}
	}
	return rows
}
