package agilitytest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

func (in *Instance) parse(text string) *parser { return &parser{Instance: in, rest: text} }

// visible returns the current version of an asset of the type, or refuses.
func (in *Instance) visible(t *assetType, id string, evenDeleted bool) *version {
	for name := range in.model {
		oid := name + ":" + id
		if v := in.current(oid); v != nil && in.model.derives(name, t.name) && !in.hidden[oid] && (evenDeleted || v.fields["AssetState"][0] != deleted) {
			return v
		}
	}
	panic(refusal{http.StatusNotFound, "Not Found"})
}

func (in *Instance) all(t *assetType, evenDeleted bool) (rows []*version) {
	for oid := range in.assets {
		if v := in.current(oid); in.model.derives(typeOf(oid), t.name) && !in.hidden[oid] && (evenDeleted || v.fields["AssetState"][0] != deleted) {
			rows = append(rows, v)
		}
	}
	return rows
}

func (in *Instance) read(area string, t *assetType, path []string, query url.Values) string {
	for name := range query {
		if !slices.Contains([]string{"sel", "where", "sort", "page", "needTotal", "find", "findin", "asof", "deleted", "ctx"}, name) {
			in.reject("unknown parameter %s", name)
		}
	}
	if area == "New" {
		if context := query.Get("ctx"); context != "" {
			return fmt.Sprintf(`<Asset><Relation name=%q act="set"><Asset idref=%q /></Relation></Asset>`, map[bool]string{true: "Super", false: "Scope"}[typeOf(context) == "Epic"], context)
		}
		return "<Asset />"
	}
	if !query.Has("sel") {
		query.Set("sel", "Name,AssetState")
	}
	columns := in.parse(query.Get("sel")).columns(t)
	var rows []*version
	switch {
	case area == "Data" && query.Has("asof"), query.Has("find") && !query.Has("findin"):
		in.reject("asof belongs to Hist, and find needs findin: %v", query)
	case area == "Data" && len(path) == 1:
		return in.assetXML(in.visible(t, path[0], false), columns)
	case area == "Data" && len(path) == 2:
		moment, _ := strconv.Atoi(path[1])
		return in.assetXML(in.at(in.visible(t, path[0], true).oid, &version{asOf: moment}), columns)
	case area == "Data":
		rows = in.all(t, query.Get("deleted") == "true")
	case len(path) == 1:
		for _, v := range in.assets[in.visible(t, path[0], true).oid] {
			rows = append(rows, in.at(v.oid, &version{asOf: v.moment}))
		}
	default:
		then := &version{asOf: in.moment}
		for then.asOf > 1 && Time(then.asOf)[:19] > query.Get("asof") {
			then.asOf--
		}
		for _, v := range in.all(t, false) {
			if past := in.at(v.oid, then); past != nil {
				rows = append(rows, past)
			}
		}
	}
	rows = in.choose(t, rows, query)
	var size, start int
	if _, err := fmt.Sscanf(query.Get("page"), "%d,%d", &size, &start); err != nil {
		in.reject("a list without a page is the whole table")
	}
	var b strings.Builder
	for _, v := range window(rows, start, size) {
		b.WriteString(in.assetXML(v, columns))
	}
	total := map[bool]int{true: len(rows), false: -1}[query.Get("needTotal") == "true"]
	return fmt.Sprintf(`<%s total="%d" pageSize="%d" pageStart="%d">%s</%[1]s>`, map[string]string{"Data": "Assets", "Hist": "History"}[area], total, size, start, &b)
}

func window(rows []*version, start, size int) []*version {
	rows = rows[min(start, len(rows)):]
	return rows[:min(size, len(rows))]
}

func (in *Instance) choose(t *assetType, rows []*version, query url.Values) []*version {
	if p := in.parse(query.Get("where")); p.rest != "" {
		match := p.filter(t)
		p.end()
		rows = slices.DeleteFunc(rows, func(v *version) bool { return !match(v) })
	}
	searched := in.parse(query.Get("findin")).columns(t)
	for word := range strings.FieldsSeq(strings.ToLower(query.Get("find"))) {
		rows = slices.DeleteFunc(rows, func(v *version) bool {
			return !slices.ContainsFunc(searched, func(c column) bool {
				return slices.Contains(strings.Fields(strings.ToLower(strings.Join(c.values(v), " "))), word)
			})
		})
	}
	slices.SortFunc(rows, in.parse(query.Get("sort")).order(t))
	return rows
}

// token gives an asset's id a moment if it is seen from a past version.
func (in *Instance) token(oid string, from *version) string {
	if v := in.at(oid, from); from.asOf != 0 && v != nil {
		return fmt.Sprint(oid, ":", v.moment)
	}
	return oid
}

func (in *Instance) assetXML(v *version, columns []column) string {
	var b strings.Builder
	for _, c := range slices.Backward(columns) { // in no promised order
		element := map[bool]string{true: "Relation", false: "Attribute"}[c.isRelation]
		fmt.Fprintf(&b, `<%s name="%s">`, element, escape(c.name))
		for _, value := range c.values(v) {
			switch {
			case c.isRelation:
				fmt.Fprintf(&b, `<Asset href="/Acme/rest-1.v1/Data/%s" idref=%q />`, strings.ReplaceAll(value, ":", "/"), in.token(value, v))
			case c.many:
				b.WriteString("<Value>" + escape(value) + "</Value>")
			default:
				b.WriteString(escape(value))
			}
		}
		b.WriteString("</" + element + ">")
	}
	return fmt.Sprintf(`<Asset href="/Acme/rest-1.v1/Data/%s" id=%q>%s</Asset>`, strings.ReplaceAll(v.oid, ":", "/"), in.token(v.oid, v), &b)
}

type query struct {
	From   string
	Select []json.RawMessage
	Where  map[string]string
	Filter []string
	Sort   []string
	With   map[string]string
	Page   *struct{ Size, Start int }
}

func (in *Instance) decode(data []byte, into any) {
	dec := json.NewDecoder(strings.NewReader(string(data)))
	if dec.DisallowUnknownFields(); dec.Decode(into) != nil {
		in.reject("not a query: %s", data)
	}
}

func (in *Instance) queries(body []byte) string {
	var queries []query
	in.decode(body, &queries)
	results := make([][]map[string]any, len(queries))
	for i, q := range queries {
		if q.Page == nil {
			in.reject("a query without a page is the whole table")
		}
		variables := map[string][]string{}
		for name, value := range q.With {
			variables[name] = []string{value}
		}
		t := in.model.typeNamed(q.From)
		results[i] = in.run(t, q, in.all(t, false), variables)
	}
	answer, _ := json.Marshal(results)
	return string(answer)
}

func (in *Instance) run(t *assetType, q query, rows []*version, variables map[string][]string) []map[string]any {
	for name, value := range q.Where {
		q.Filter = append(q.Filter, name+"='"+strings.ReplaceAll(value, "'", "''")+"'")
	}
	for _, filter := range q.Filter {
		match := (&parser{in, filter, variables}).filter(t)
		rows = slices.DeleteFunc(rows, func(v *version) bool { return !match(v) })
	}
	if slices.SortFunc(rows, in.parse(strings.Join(q.Sort, ",")).order(t)); q.Page != nil {
		rows = window(rows, q.Page.Start, q.Page.Size)
	}
	result := []map[string]any{}
	for _, v := range rows {
		row := map[string]any{"_oid": v.oid}
		for _, selected := range q.Select {
			var nested query
			if json.Unmarshal(selected, &nested.From) == nil {
				row[nested.From] = jsonValue(in.parse(nested.From).column(t), v)
				continue
			}
			in.decode(selected, &nested)
			relation := in.parse(nested.From).column(t)
			var targets []*version
			for _, oid := range relation.values(v) {
				targets = append(targets, in.current(oid))
			}
			row[nested.From] = in.run(in.model[relation.target], nested, targets, variables)
		}
		result = append(result, row)
	}
	return result
}

func jsonValue(c column, v *version) any {
	values := []any{}
	for _, value := range c.values(v) {
		values = append(values, map[bool]any{true: map[string]string{"_oid": value}, false: value}[c.isRelation])
	}
	switch {
	case c.many:
		return values
	case len(values) > 0:
		return values[0]
	case c.isRelation:
		return map[string]string{"_oid": "NULL"}
	}
	return nil
}
