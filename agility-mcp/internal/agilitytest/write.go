package agilitytest

import (
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type element struct {
	XMLName  xml.Name
	Name     string    `xml:"name,attr"`
	Act      string    `xml:"act,attr"`
	Target   string    `xml:"idref,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (in *Instance) write(t *assetType, path []string, operation string, body []byte) string {
	oid := fmt.Sprint(t.name, ":", 5000+len(in.assets))
	before := map[string][]string{}
	switch {
	case len(path) > 1 || operation != "" && len(body) > 0:
		in.reject("a write takes no moment, and an operation no body")
	case len(path) == 1:
		v := in.visible(t, path[0], operation == "Undelete")
		oid, before, t = v.oid, v.fields, in.model[typeOf(v.oid)]
	}
	if slices.Contains(before["Scope"], Locked) {
		refuse(http.StatusBadRequest, "Violation'Security'%s", t.name)
	}
	if operation != "" {
		return in.operate(t, oid, operation)
	}
	var asset element
	if xml.Unmarshal(body, &asset) != nil || asset.XMLName.Local != "Asset" {
		in.reject("not an asset: %s", body)
	}
	after := maps.Clone(before)
	var changed []string
	for _, e := range asset.Children {
		after[e.Name], changed = in.apply(t, e, after[e.Name]), append(changed, e.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(t.fields)) {
		if t.fields[name].is("required") && len(after[name]) == 0 {
			refuse(http.StatusBadRequest, "Violation'Required'AttributeDefinition'%s'%s", name, t.name)
		}
	}
	v := in.revise(oid)
	for _, name := range changed {
		in.set(v, name, after[name]...)
	}
	echo := in.assetXML(v, in.parse(strings.Join(changed, ",")).columns(t))
	return strings.Replace(echo, fmt.Sprintf(" id=%q", oid), fmt.Sprintf(` id="%s:%d"`, oid, v.moment), 1)
}

// apply returns a field's values after one element of a write.
func (in *Instance) apply(t *assetType, e element, values []string) []string {
	f := t.field(e.Name)
	_, notNumber := strconv.ParseFloat(e.Text, 64)
	switch {
	case (f.target != "") != (e.XMLName.Local == "Relation"), f.is("many") != (e.Act == ""), !f.is("many") && e.Act != "set":
		in.reject("what %+v does to a field of this shape is not known", e)
	case f.is("readonly"):
		refuse(http.StatusBadRequest, "Violation'Readonly'%s.%s", t.name, e.Name)
	case f.kind == "Numeric" && e.Text != "" && notNumber != nil:
		refuse(http.StatusBadRequest, "Violation'Invalid'%s.%s", t.name, e.Name)
	case e.Act == "set" && e.Text != "":
		return []string{e.Text}
	case e.Act == "set":
		values = nil
	}
	for _, child := range e.Children {
		value := child.Target + child.Text
		if f.target != "" && (in.current(value) == nil || !in.model.derives(typeOf(value), f.target)) {
			refuse(http.StatusBadRequest, "Resolution'Unresolved'%s.%s'%s", t.name, e.Name, f.target)
		}
		if values = slices.DeleteFunc(slices.Clone(values), func(old string) bool { return old == value }); child.Act != "remove" {
			values = append(values, value)
		}
	}
	return values
}

func (in *Instance) operate(t *assetType, oid, operation string) string {
	old := in.current(oid).fields
	switch {
	case !slices.Contains(t.operations, operation):
		refuse(http.StatusBadRequest, "Unknown Operation '%s.%s'", t.name, operation)
	case operation == "Delete" && old["AssetState"][0] == closed:
		refuse(http.StatusBadRequest, "Violation'AssetCannotDeleteClosed")
	case operation == "Copy":
		oid = fmt.Sprint(t.name, ":", 5000+len(in.assets))
	}
	v := in.revise(oid)
	v.fields["Name"], v.fields["AssetState"] = old["Name"], []string{active}
	if state, ok := map[string]string{"Inactivate": closed, "Close": closed, "Delete": deleted}[operation]; ok {
		v.fields["AssetState"] = []string{state}
	}
	return fmt.Sprintf(`<Asset id="%s:%d" />`, oid, v.moment)
}
