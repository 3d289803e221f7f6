package glob

import (
	"regexp"
	"slices"
	"strings"
)

type op int

const (
	end    op = iota // of the name
	one              // a character that accepts allows, then next
	either           // any of the branches
	unless           // next, if none of the branches matches from here
)

// node is a state of the automaton for one segment of a path.
type node struct {
	op       op
	accepts  func(rune) bool
	next     *node
	branches []*node
}

func anyRune(rune) bool { return true }

func anyRun(next *node) *node {
	loop := &node{op: either}
	loop.branches = []*node{next, {op: one, accepts: anyRune, next: loop}}
	return loop
}

// compileSegment returns the state that matches text and then goes on to next.
func compileSegment(text []rune, next *node) *node {
	if len(text) == 0 {
		return next
	}
	if len(text) > 1 && text[1] == '(' && strings.ContainsRune("?*+@!", text[0]) {
		if parts, length := splitGroup(text[1:], '(', '|', ')'); parts != nil {
			return compileGroup(text[0], parts, compileSegment(text[1+length:], next))
		}
	}
	switch text[0] {
	case '*':
		return anyRun(compileSegment(text[1:], next))
	case '?':
		return &node{op: one, accepts: anyRune, next: compileSegment(text[1:], next)}
	case '[':
		if accepts, length := compileClass(text); accepts != nil {
			return &node{op: one, accepts: accepts, next: compileSegment(text[length:], next)}
		}
	case '\\':
		if len(text) > 1 {
			text = text[1:]
		}
	}
	return &node{op: one, accepts: func(r rune) bool { return r == text[0] }, next: compileSegment(text[1:], next)}
}

func compileGroup(kind rune, parts []string, next *node) *node {
	group, after := &node{op: either}, next
	if kind == '*' || kind == '+' {
		after = &node{op: either, branches: []*node{next, group}}
	}
	for _, part := range parts {
		group.branches = append(group.branches, compileSegment([]rune(part), after))
	}
	switch kind {
	case '?', '*':
		group.branches = append(group.branches, next)
	case '!':
		group.op, group.next = unless, anyRun(next)
	}
	return group
}

// compileClass returns the test of the [class] that text starts with and its
// length, or nil. The syntax is that of a regular expression, but for [!.
func compileClass(text []rune) (func(rune) bool, int) {
	for i := 2; i < len(text); i++ {
		if text[i] != ']' {
			continue
		}
		class := string(text[:i+1])
		if rest, negated := strings.CutPrefix(class, "[!"); negated {
			class = "[^" + rest
		}
		if strings.HasSuffix(class, ":]") && strings.Contains(class[1:], "[:") { // only a [:name:] has ended
			continue
		}
		if re, err := regexp.Compile(class); err == nil {
			return func(r rune) bool { return re.MatchString(string(r)) }, i + 1
		}
	}
	return nil, 0
}

type position struct {
	node *node
	at   int
}

// search looks for a way through the automaton, trying each position once.
type search struct {
	name     []rune
	tried    map[position]bool
	excluded map[position]bool // the verdicts of unless nodes, shared with their own searches
}

func (n *node) matches(name string) bool {
	return search{[]rune(name), map[position]bool{}, map[position]bool{}}.from(n, 0)
}

func (s search) from(n *node, at int) bool {
	for ; n.op == one; n, at = n.next, at+1 {
		if at == len(s.name) || !n.accepts(s.name[at]) {
			return false
		}
	}
	here := position{n, at}
	switch {
	case n.op == end:
		return at == len(s.name)
	case s.tried[here]:
		return false
	}
	s.tried[here] = true
	if n.op == either {
		return s.anyBranch(n, at)
	}
	if _, known := s.excluded[here]; !known {
		s.excluded[here] = false // inside a repetition, the search may come back here
		s.excluded[here] = search{s.name, map[position]bool{}, s.excluded}.anyBranch(n, at)
	}
	return !s.excluded[here] && s.from(n.next, at)
}

func (s search) anyBranch(n *node, at int) bool {
	return slices.ContainsFunc(n.branches, func(b *node) bool { return s.from(b, at) })
}
