package agilitytest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const active, closed, deleted = "64", "128", "255"

// version is an asset at one moment. Every field is a list, of OIDs for a relation.
type version struct {
	oid    string
	moment int
	fields map[string][]string
	// asOf, if set, is the moment at which a past version sees its relations.
	asOf int
}

func typeOf(oid string) string { return strings.Split(oid, ":")[0] }

func idOf(oid string) int {
	id, _ := strconv.Atoi(strings.Split(oid+":", ":")[1])
	return id
}

// Time is when the version with this moment was made.
func Time(moment int) string {
	return time.Date(2026, 3, 2, 9, moment, 0, 0, time.UTC).Format("2006-01-02T15:04:05.000")
}

func (in *Instance) current(oid string) *version {
	if versions := in.assets[oid]; versions != nil {
		return versions[len(versions)-1]
	}
	return nil
}

// at returns an asset as another version sees it, or nil if it is hidden.
func (in *Instance) at(oid string, from *version) *version {
	if in.hidden[oid] {
		return nil
	}
	limit := math.MaxInt
	if from.asOf != 0 {
		limit = from.asOf
	}
	for _, v := range slices.Backward(in.assets[oid]) {
		if v.moment <= limit {
			return &version{v.oid, v.moment, v.fields, from.asOf}
		}
	}
	return nil
}

func (in *Instance) own(v *version, name string) []string {
	switch name {
	case "ID":
		return []string{v.oid}
	case "AssetType":
		return []string{typeOf(v.oid)}
	case "ChangeDateUTC":
		return []string{Time(v.moment)}
	case "ChangedBy":
		return []string{Me}
	case "IsSelf":
		return []string{strconv.FormatBool(v.oid == Me)}
	case "IsClosed":
		return []string{strconv.FormatBool(slices.Contains(v.fields["AssetState"], closed))}
	}
	return v.fields[name]
}

// revise starts a new version of an asset, which it creates if need be.
func (in *Instance) revise(oid string) *version {
	in.moment++
	v := &version{oid: oid, moment: in.moment, fields: map[string][]string{"AssetState": {active}}}
	if old := in.current(oid); old != nil {
		v.fields = maps.Clone(old.fields)
	} else if t := typeOf(oid); in.model[t].fields["Number"].kind != "" {
		// The digits are not the id, and this instance's stories start with B.
		v.fields["Number"] = []string{fmt.Sprintf("%s-%05d", map[bool]string{true: "B", false: t[:1]}[t == "Story"], idOf(oid)+7)}
	}
	in.assets[oid] = append(in.assets[oid], v)
	return v
}

// change adds or removes one value, on both ends of a relation.
func (in *Instance) change(v *version, name, value string, add bool) {
	edit := func(v *version, name, value string) {
		v.fields[name] = slices.DeleteFunc(slices.Clone(v.fields[name]), func(old string) bool { return old == value })
		if add {
			v.fields[name] = append(v.fields[name], value)
		}
	}
	edit(v, name, value)
	if back := in.model[typeOf(v.oid)].fields[name].reciprocal; back != "" {
		edit(in.current(value), back, v.oid)
	}
}

func (in *Instance) set(v *version, name string, values ...string) {
	for _, old := range v.fields[name] {
		in.change(v, name, old, false)
	}
	for _, value := range values {
		if value != "" {
			in.change(v, name, value, true)
		}
	}
}

// Put creates or changes an asset, given pairs of a field and a value. A value
// is added to a multi-valued field, and replaces that of any other.
func (in *Instance) Put(oid string, pairs ...string) (moment int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	v := in.revise(oid)
	for pair := range slices.Chunk(pairs, 2) {
		if in.model[typeOf(oid)].field(pair[0]).is("many") {
			in.change(v, pair[0], pair[1], true)
		} else {
			in.set(v, pair[0], pair[1])
		}
	}
	return v.moment
}

// Field returns the values of an asset's field.
func (in *Instance) Field(oid, name string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.current(oid).fields[name]
}

// Hide takes an asset out of the member's sight, though not out of relations.
func (in *Instance) Hide(oid string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.hidden[oid] = true
}

// Names counts the assets of a type by name.
func (in *Instance) Names(assetType string) map[string]int {
	in.mu.Lock()
	defer in.mu.Unlock()
	count := map[string]int{}
	for oid := range in.assets {
		if typeOf(oid) == assetType {
			count[strings.Join(in.current(oid).fields["Name"], "")]++
		}
	}
	return count
}
