package asset

import (
	"strconv"
	"strings"

	"example.invalid/agile-mcp.git/agility-mcp/internal/expr"
)

// OID identifies an asset, as in Story:1234, or one version of it, as in
// Story:1234:88. One from [ParseOID] is safe in a path and in a filter.
type OID struct {
	Type, ID string
	Moment   string // empty for the current version; "0" is a real moment
}

// ParseOID reads an OID. Ids may be zero or negative.
func ParseOID(text string) (OID, bool) {
	parts := strings.SplitN(text, ":", 3)
	if len(parts) < 2 || !expr.IsName(parts[0]) {
		return OID{}, false
	}
	id, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil {
		return OID{}, false
	}
	oid := OID{Type: parts[0], ID: strconv.FormatInt(id, 10)}
	if len(parts) == 3 {
		moment, err := strconv.ParseUint(parts[2], 10, 64)
		if err != nil {
			return OID{}, false
		}
		oid.Moment = strconv.FormatUint(moment, 10)
	}
	return oid, true
}

// Current returns o without its moment.
func (o OID) Current() OID { return OID{Type: o.Type, ID: o.ID} }

func (o OID) String() string {
	if o.Moment == "" {
		return o.Type + ":" + o.ID
	}
	return o.Type + ":" + o.ID + ":" + o.Moment
}

// TypeOf returns the type in an OID's text.
func TypeOf(oid string) string {
	name, _, _ := strings.Cut(oid, ":")
	return name
}
