package agilitytest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// column is a parsed attribute expression.
type column struct {
	name       string
	many       bool
	isRelation bool
	target     string
	values     func(*version) []string
}

type predicate func(*version) bool

// parser reads attribute expressions and filters against the model. The grammar
// has no white space outside quotes.
type parser struct {
	*Instance
	rest      string
	variables map[string][]string
}

func (p *parser) fail() { refuse(http.StatusBadRequest, "Invalid QueryFilter2 token at %q", p.rest) }

func (p *parser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail()
	}
}

func (p *parser) end() {
	if p.rest != "" {
		p.fail()
	}
}

func (p *parser) name() string {
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	if rest == p.rest {
		p.fail()
	}
	name := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return name
}

func (p *parser) column(t *assetType) column {
	start := p.rest
	name := p.name()
	f := t.field(name)
	c := column{many: f.is("many"), isRelation: f.target != "", target: f.target, values: func(v *version) []string { return p.own(v, name) }}
	keep := func(match predicate) {
		all := c.values
		c.values = func(v *version) []string {
			return slices.DeleteFunc(slices.Clone(all(v)), func(oid string) bool { return p.at(oid, v) == nil || !match(p.at(oid, v)) })
		}
	}
	if c.isRelation && p.take(":") {
		c.target = p.model.typeNamed(p.name()).name
		cast := c.target
		keep(func(v *version) bool { return p.model.derives(typeOf(v.oid), cast) })
	}
	if c.isRelation && p.take("[") {
		keep(p.filter(p.model[c.target]))
		p.expect("]")
	}
	if c.isRelation && !strings.HasPrefix(p.rest, ".@") && p.take(".") {
		targets, next := c.values, p.column(p.model[c.target])
		c.many, c.isRelation, c.target = (c.many || next.many) && !strings.Contains(next.name, "@"), next.isRelation, next.target
		c.values = func(v *version) (values []string) {
			for _, oid := range targets(v) {
				if target := p.at(oid, v); target != nil {
					values = append(values, next.values(target)...)
				}
			}
			return values
		}
	}
	if p.take(".@Count") {
		counted := c.values
		c = column{values: func(v *version) []string { return []string{strconv.Itoa(len(counted(v)))} }}
	}
	c.name = start[:len(start)-len(p.rest)]
	return c
}

// columns reads the whole of a list with commas.
func (p *parser) columns(t *assetType) (all []column) {
	for p.rest != "" && (all == nil || p.take(",")) {
		all = append(all, p.column(t))
	}
	p.end()
	return all
}

func (p *parser) filter(t *assetType) predicate {
	left := p.term(t)
	if p.take(";") {
		right := p.filter(t)
		return func(v *version) bool { return left(v) && right(v) }
	}
	if p.take("|") {
		right := p.filter(t)
		return func(v *version) bool { return left(v) || right(v) }
	}
	return left
}

func (p *parser) term(t *assetType) predicate {
	if p.take("(") {
		defer p.expect(")")
		return p.filter(t)
	}
	if has := p.take("+"); has || p.take("-") {
		c := p.column(t)
		return func(v *version) bool { return len(c.values(v)) > 0 == has }
	}
	c := p.column(t)
	operators := []string{"!=", "<=", ">=", "=", "<", ">"}
	i := slices.IndexFunc(operators, p.take)
	if i < 0 {
		p.fail()
	}
	wanted := p.literals(c)
	return func(v *version) bool {
		return (i == 0) != slices.ContainsFunc(c.values(v), func(own string) bool {
			return slices.ContainsFunc(wanted, func(w string) bool { return strings.Contains(operators[i], string("<=>"[compare(own, w)+1])) })
		})
	}
}

func (p *parser) literals(c column) (values []string) {
	if p.take("$") {
		return p.variables["$"+p.name()]
	}
	for values == nil || strings.HasPrefix(p.rest, ",'") && p.take(",") {
		p.expect("'")
		var parts []string
		for parts == nil || p.take("'") {
			part, rest, closed := strings.Cut(p.rest, "'")
			if !closed {
				p.fail()
			}
			parts, p.rest = append(parts, part), rest
		}
		value := strings.Join(parts, "'")
		if c.isRelation && !strings.Contains(value, ":") {
			refuse(http.StatusBadRequest, "Invalid OID token: %s", value)
		}
		values = append(values, cmp.Or(map[string]string{"AssetStateClosed": closed, "AssetStateActive": active}[c.name+value], value))
	}
	return values
}

func compare(a, b string) int {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX == nil && errY == nil {
		return cmp.Compare(x, y)
	}
	return strings.Compare(strings.ToLower(a), strings.ToLower(b))
}

// order reads sort keys. The default order is by id.
func (p *parser) order(t *assetType) func(a, b *version) int {
	if p.rest == "" {
		return func(a, b *version) int { return cmp.Or(idOf(a.oid)-idOf(b.oid), a.moment-b.moment) }
	}
	sign := 1
	if !p.take("+") && p.take("-") {
		sign = -1
	}
	c := p.column(t)
	if !p.take(",") {
		p.end()
	}
	then := p.order(t)
	return func(a, b *version) int {
		return cmp.Or(sign*compare(strings.Join(c.values(a), ""), strings.Join(c.values(b), "")), then(a, b))
	}
}
