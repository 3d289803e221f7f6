// Package glob matches paths as minimatch does with its dot option, since that
// is what template authors test their patterns with. Beyond *, ?, [a-z] and **
// it has {a,b}, {1..3}, ?(a|b), *(a|b), +(a|b), @(a|b), !(a|b) and a leading !.
// No Go library has the groups. Matching never takes exponential time.
package glob

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	maxLength       = 512
	maxAlternatives = 1024 // of a whole set, once braces are expanded
)

// Set is a list of patterns.
type Set struct{ patterns []pattern }

type pattern struct {
	negated      bool
	alternatives [][]*node // one node for each segment; nil stands for **
}

// Compile prepares patterns. Only their size can be wrong: what is malformed is literal.
func Compile(patterns []string) (*Set, error) {
	set, room := &Set{}, maxAlternatives
	for _, text := range patterns {
		if len(text) > maxLength {
			return nil, fmt.Errorf("a pattern is longer than %d bytes", maxLength)
		}
		if strings.HasPrefix(text, "#") { // a comment
			continue
		}
		body := strings.TrimLeft(text, "!")
		p := pattern{negated: (len(text)-len(body))%2 == 1}
		for queue := []string{body}; len(queue) > 0; queue = queue[1:] {
			if len(queue) > room {
				return nil, fmt.Errorf("the patterns have more than %d alternatives", maxAlternatives)
			}
			if expanded := expandBraces(queue[0]); expanded != nil {
				queue = append(queue, expanded...)
				continue
			}
			p.alternatives = append(p.alternatives, compilePath(queue[0]))
			room--
		}
		set.patterns = append(set.patterns, p)
	}
	return set, nil
}

func compilePath(text string) (segments []*node) {
	parts := strings.Split(text, "/")
	for i, part := range parts {
		switch {
		case part == "" && i > 0 && i < len(parts)-1: // a doubled slash
		case part == "**":
			segments = append(segments, nil)
		default:
			segments = append(segments, compileSegment([]rune(part), &node{op: end}))
		}
	}
	return segments
}

// Match reports whether any pattern matches a relative path with forward slashes.
func (s *Set) Match(path string) bool {
	names := strings.Split(path, "/")
	for _, p := range s.patterns {
		if p.match(names) != p.negated {
			return true
		}
	}
	return false
}

func (p pattern) match(names []string) bool {
	for _, segments := range p.alternatives {
		// reached[i] says that the segments so far can use up exactly names[:i].
		reached := make([]bool, len(names)+1)
		reached[0] = true
		for at, segment := range segments {
			next, passed := make([]bool, len(reached)), false
			for i := range reached {
				if segment == nil { // a final ** needs at least one name
					next[i] = passed || reached[i] && at < len(segments)-1
					passed = passed || reached[i]
				} else if i > 0 && reached[i-1] {
					next[i] = segment.matches(names[i-1])
				}
			}
			reached = next
		}
		if reached[len(names)] {
			return true
		}
	}
	return false
}

// expandBraces expands the first list or range in text, and returns nil if there is none.
func expandBraces(text string) []string {
	runes := []rune(text)
	for i := 0; i < len(runes); i++ {
		switch {
		case runes[i] == '\\':
			i++
		case runes[i] == '{' && (i == 0 || runes[i-1] != '$'):
			parts, length := splitGroup(runes[i:], '{', ',', '}')
			if len(parts) == 1 {
				parts = expandRange(parts[0])
			}
			for j, part := range parts {
				parts[j] = string(runes[:i]) + part + string(runes[i+length:])
			}
			if parts != nil {
				return parts
			}
		}
	}
	return nil
}

var rangeSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(-?\d{1,9})\.\.(-?\d{1,9})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,9}))?$`)
})

func expandRange(text string) (items []string) {
	m := rangeSyntax().FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	from, _ := strconv.Atoi(m[1])
	to, _ := strconv.Atoi(m[2])
	step, _ := strconv.Atoi(m[5])
	format := "%d"
	if m[3] != "" {
		from, to, format = int(m[3][0]), int(m[4][0]), "%c"
	} else if strconv.Itoa(from) != m[1] || strconv.Itoa(to) != m[2] {
		format = fmt.Sprintf("%%0%dd", max(len(m[1]), len(m[2])))
	}
	if step = max(step, 1); from > to {
		step = -step
	}
	for i := range min((to-from)/step, maxAlternatives) + 1 {
		items = append(items, fmt.Sprintf(format, from+i*step))
	}
	return items
}

// splitGroup returns the parts of the group that text starts with and its
// length, or no parts if it is never closed.
func splitGroup(text []rune, open, separator, closing rune) (parts []string, length int) {
	depth, start := 0, 1
	for i := 0; i < len(text); i++ {
		switch r := text[i]; {
		case r == '\\':
			i++
		case r == open:
			depth++
		case r == separator && depth == 1:
			parts, start = append(parts, string(text[start:i])), i+1
		case r == closing:
			if depth--; depth == 0 {
				return append(parts, string(text[start:i])), i + 1
			}
		}
	}
	return nil, 0
}
