package buildlog

import (
	"strings"
	"unicode/utf8"

	"example.invalid/agile-mcp.git/shared/fault"
)

const (
	pageBytes    = 20_000
	pageWidth    = 2000
	contextLines = 2
)

// Page gathers a range of lines, or those that hold a text and their neighbours.
type Page struct {
	// Next is the line to go on from, once the page is full.
	Next    int
	Matches int

	search       string
	limit, bytes int
	lines, held  []Line
	owed         int // lines still to show after a match
}

// NewPage returns a page of at most limit lines. A search ignores case.
func NewPage(search string, limit int) *Page {
	return &Page{search: strings.ToLower(search), limit: limit}
}

// Add takes the next line, and reports whether there is room for more.
func (p *Page) Add(l Line) bool {
	if p.search == "" {
		return p.show(l)
	}
	lower := strings.ToLower(l.Text)
	i := strings.Index(lower, p.search)
	switch {
	case i >= 0:
		if i+len(p.search) > pageWidth {
			l.Text = p.nearMatch(l.Text)
		}
		if !p.show(append(p.held, l)...) {
			return false
		}
		p.Matches++
		p.held, p.owed = nil, contextLines
	case p.owed > 0:
		p.owed--
		return p.show(l)
	default:
		p.held = keepLast(p.held, contextLines, l)
	}
	return true
}

// nearMatch drops the start of a long line, so that the match survives the cut.
func (p *Page) nearMatch(text string) string {
	text = fault.Redact(text) // while any secret is still whole
	before, _, _ := strings.Cut(strings.ToLower(text), p.search)
	// Lower case has as many runes, though not always as many bytes.
	return "…" + string([]rune(text)[max(0, utf8.RuneCountInString(before)-100):])
}

// show adds all the lines or none, unless the page would stay empty.
func (p *Page) show(lines ...Line) bool {
	for i, l := range lines {
		lines[i] = l.cut(pageWidth)
		p.bytes += lines[i].size()
	}
	if len(p.lines) > 0 && (len(p.lines)+len(lines) > p.limit || p.bytes > pageBytes) {
		p.Next = lines[0].Number
		return false
	}
	p.lines = append(p.lines, lines...)
	return true
}

// String is the page's lines, numbered.
func (p *Page) String() string { return render(p.lines) }
