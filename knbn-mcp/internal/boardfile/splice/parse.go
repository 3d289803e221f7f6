package splice

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one parsed YAML document.
type Document struct {
	Root *Node
	// Anchored reports whether any node has an anchor.
	Anchored bool

	text     string // always ends in a line break
	eol      string
	unended  bool // the final line break is ours
	step     int  // how far the text indents a mapping below its key
	dashStep int  // and a sequence
}

// Error is a fault in a document's text.
type Error struct {
	Line    int // from 1
	Problem string
	// Bomb says that the text is valid, but its aliases expand beyond reason.
	Bomb bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse reads one document. Its error is an [*Error].
func Parse(text string) (*Document, error) {
	d := &Document{text: text, eol: "\n"}
	if i := strings.IndexAny(text, "\r\n"); i >= 0 && text[i] == '\r' {
		if d.eol = "\r"; strings.HasPrefix(text[i:], "\r\n") {
			d.eol = "\r\n"
		}
	}
	if !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
		d.text, d.unended = text+d.eol, true
	}
	s := scanner{Document: d, budget: 10*len(text) + 1<<20, step: -1, dashStep: -1}
	source := d.text
	if s.masked = strings.ContainsAny(source, oldBreaks); s.masked {
		source = swap(source, oldBreaks, standIns)
	}
	root, err := decode(source)
	if err != nil {
		return nil, err
	}
	s.skipHeader()
	if d.Root = s.node(root, false); s.err != nil {
		return nil, s.err
	}
	d.step, d.dashStep = 2, 2
	if s.step > 0 {
		d.step = s.step
	}
	if s.dashStep >= 0 {
		d.dashStep = s.dashStep
	}
	return d, nil
}

// The YAML library takes these characters for line breaks, as YAML 1.1 did and
// js-yaml does not. So it is shown noncharacters in their place.
const oldBreaks, standIns = "\u0085\u2028\u2029", "\ufdd0\ufdd1\ufdd2"

func swap(s, from, to string) string {
	replacements := []rune(to)
	for i, r := range []rune(from) {
		s = strings.ReplaceAll(s, string(r), string(replacements[i]))
	}
	return s
}

func decode(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return nil, &Error{Line: 1, Problem: "there is nothing in it"}
	}
	if err == nil {
		if err = decoder.Decode(&second); errors.Is(err, io.EOF) {
			return first.Content[0], nil
		}
	}
	if err == nil {
		return nil, &Error{Line: second.Line, Problem: "a second YAML document starts here"}
	}
	e := &Error{Problem: strings.TrimPrefix(err.Error(), "yaml: ")}
	if rest, ok := strings.CutPrefix(e.Problem, "line "); ok {
		number, problem, _ := strings.Cut(rest, ": ")
		e.Line, _ = strconv.Atoi(number) // 0 stands for unknown
		e.Problem = problem
	}
	return nil, e
}

// Locate returns the line at fault in a text that gave the error e. The YAML
// library often names only the start of the enclosing collection, so this
// searches for the shortest run of lines that fails in the same way.
func Locate(text string, e *Error) int {
	const worthSearching = 4 << 20
	if e.Bomb || len(text) > worthSearching {
		return cmp.Or(e.Line, 1)
	}
	ends := []int{0}
	for line := range strings.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	last := max(len(ends)-1, 1)
	from := min(max(e.Line, 1), last)
	return from + sort.Search(last-from, func(i int) bool {
		_, err := Parse(text[:ends[from+i]])
		got, failed := errors.AsType[*Error](err)
		return failed && *got == *e
	})
}

// scanner builds the tree. The YAML library has judged the text and says what
// comes next, but not where anything ends: the scanner follows along to see.
type scanner struct {
	*Document
	pos            int
	masked         bool
	anchors        map[*yaml.Node]anchor
	size, budget   int // of the data, with aliases expanded
	step, dashStep int
	err            *Error
}

type anchor struct {
	node *Node
	size int
}

func (s *scanner) fail(e Error) {
	if s.err == nil {
		s.err = &e
	}
}

func (s *scanner) node(y *yaml.Node, inFlow bool) *Node {
	const sizeOfNode = 8
	n := &Node{parsed: true, line: y.Line, start: s.pos}
	if y.Style&yaml.TaggedStyle != 0 {
		n.tag = y.Tag
	}
	sizeBefore := s.size
	s.size += sizeOfNode + len(y.Value)
	empty := y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
	if !empty || y.Anchor != "" || n.tag != "" {
		n.start = s.next()
		s.skipProperties(y, inFlow)
	}
	switch {
	case y.Kind == yaml.AliasNode:
		s.alias(n, y)
	case empty:
		n.style = plain
	case y.Kind == yaml.ScalarNode:
		s.scalar(n, y)
	default:
		s.collection(n, y)
	}
	n.end = s.pos
	if y.Anchor != "" {
		if s.anchors == nil {
			s.anchors, s.Anchored = map[*yaml.Node]anchor{}, true
		}
		s.anchors[y] = anchor{n, s.size - sizeBefore}
	}
	return n
}

func (s *scanner) alias(n *Node, y *yaml.Node) {
	s.pos = min(s.next()+len("*")+len(y.Value), len(s.text))
	a, complete := s.anchors[y.Alias]
	switch {
	case !complete:
		s.fail(Error{Line: y.Line, Problem: "an alias refers to a value that contains it", Bomb: true})
	case s.size+a.size > s.budget:
		s.fail(Error{Line: y.Line, Problem: "its aliases expand to many times the size of the file", Bomb: true})
	default:
		s.size += a.size
		n.kind, n.target = alias, a.node
		a.node.aliases = append(a.node.aliases, n)
	}
}

func (s *scanner) scalar(n *Node, y *yaml.Node) {
	if n.kind, n.text = Scalar, y.Value; s.masked {
		n.text = swap(n.text, standIns, oldBreaks)
	}
	s.pos = s.next()
	switch {
	case y.Style&yaml.SingleQuotedStyle != 0:
		n.style = singleQuoted
		s.skipQuoted('\'')
	case y.Style&yaml.DoubleQuotedStyle != 0:
		n.style = doubleQuoted
		s.skipQuoted('"')
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.style = blockScalar
		s.skipBlockScalar(n.text)
	default:
		n.style = plain
		s.skipWords(n.text)
		if y.Tag == "!!null" {
			n.kind = Null
		}
	}
}

func (s *scanner) collection(n *Node, y *yaml.Node) {
	n.flow = y.Style&yaml.FlowStyle != 0
	n.kind = Sequence
	opener, closer, width := byte('['), byte(']'), 1
	if y.Kind == yaml.MappingNode {
		n.kind, opener, closer, width = Mapping, '{', '}', 2
	}
	bracketed := n.flow && s.accept(opener)
	n.unusual = n.flow && !bracketed // the pair in [a: b]
	if !n.flow {
		n.start = s.next()
		n.indent = s.column(n.start)
	}
	n.open, n.close = s.next(), s.next()
	n.entries = make([]*entry, 0, len(y.Content)/width)
	var last *entry
	for i := 0; i < len(y.Content) && s.err == nil; i += width {
		if n.flow && last != nil {
			s.accept(',')
		}
		e := s.entry(n, y.Content[i:i+width])
		if last != nil {
			last.next, e.gap = e, s.text[last.end:e.start]
		} else {
			n.first = e
		}
		n.entries, last, n.close = append(n.entries, e), e, e.end
	}
	if bracketed {
		s.accept(',')
		s.accept(closer)
	}
	if n.kind == Mapping {
		s.refuseRepeats(n)
	}
}

// entry scans a key and its value, or an item.
func (s *scanner) entry(in *Node, content []*yaml.Node) *entry {
	e := &entry{in: in, start: s.next(), indent: in.indent}
	s.pos = e.start
	switch {
	case in.kind == Mapping:
		explicit := s.at(e.start) == '?' && isSpace(s.at(e.start+1)) && s.accept('?')
		e.key = s.node(content[0], in.flow)
		if !s.accept(':') || explicit {
			in.unusual = true
		}
	case !in.flow:
		s.accept('-')
	}
	e.mark = s.pos
	e.value = s.node(content[len(content)-1], in.flow)
	e.was, e.value.holder = e.value, e
	if !in.flow {
		s.skipLineComment()
	}
	e.end = s.pos
	if e.key != nil && e.value.isBlock() {
		step := &s.step
		if e.value.kind == Sequence {
			step = &s.dashStep
		}
		if *step < 0 {
			*step = e.value.indent - in.indent
		}
	}
	return e
}

func (n *Node) isBlock() bool { return (n.kind == Mapping || n.kind == Sequence) && !n.flow }

func (s *scanner) refuseRepeats(n *Node) {
	seen := map[string]int{}
	for _, e := range n.entries {
		if e.key.Kind() != Scalar {
			continue
		}
		if line, repeated := seen[e.key.Text()]; repeated {
			s.fail(Error{Line: e.key.line, Problem: fmt.Sprintf("the key %.40q is already on line %d", e.key.Text(), line)})
		}
		seen[e.key.Text()] = e.key.line
	}
}
