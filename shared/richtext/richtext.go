// Package richtext turns a tracker's HTML into text that a model reads cheaply.
//
// It is not a Markdown converter: those escape "<" and "*" in ordinary text,
// which is the noise that plain text is asked for to avoid.
package richtext

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// PlainText keeps paragraphs, lists, table rows, links, images and code, and
// drops all other markup.
func PlainText(source string) string {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil { // nested too deeply
		return source
	}
	var w writer
	w.children(doc)
	return w.String()
}

// writer holds back white space until it knows that text follows.
type writer struct {
	strings.Builder
	breaks int
	space  bool
	indent string
	marker string // starts the next line, in place of the indent's end
}

func (w *writer) put(s string) {
	switch {
	case w.Len() == 0 || w.breaks > 0:
		if w.Len() > 0 {
			w.WriteString(strings.Repeat("\n", min(w.breaks, 2)))
		}
		w.WriteString(w.indent[:len(w.indent)-len(w.marker)] + w.marker)
	case w.space:
		w.WriteByte(' ')
	}
	w.WriteString(s)
	w.breaks, w.space, w.marker = 0, false, ""
}

func (w *writer) text(s string) {
	w.space = w.space || strings.TrimLeftFunc(s, unicode.IsSpace) != s
	if words := strings.Fields(s); len(words) > 0 {
		w.put(strings.Join(words, " "))
		w.space = strings.TrimRightFunc(s, unicode.IsSpace) != s
	}
}

func (w *writer) children(n *html.Node) {
	for child := range n.ChildNodes() {
		w.node(child)
	}
}

func (w *writer) block(n *html.Node, breaks int) {
	if w.indent != "" {
		breaks = 1 // lists stay tight
	}
	w.breaks = max(w.breaks, breaks)
	w.children(n)
	w.breaks = max(w.breaks, breaks)
}

func (w *writer) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.text(n.Data)
		return
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Head:
	case atom.Br:
		w.breaks++
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Table, atom.Hr:
		w.block(n, 2)
	case atom.Div, atom.Tr, atom.Dt, atom.Dd, atom.Section, atom.Li:
		w.block(n, 1)
	case atom.Ul, atom.Ol:
		w.list(n)
	case atom.Td, atom.Th:
		w.cell(n)
	case atom.Pre:
		code := strings.Trim(verbatim(n), "\n")
		w.breaks = max(w.breaks, 1)
		w.put(strings.ReplaceAll("```\n"+code+"\n```", "\n", "\n"+w.indent))
		w.breaks = 1
	case atom.Code:
		w.put("`" + strings.TrimSuffix(verbatim(n), "\n") + "`")
	case atom.A:
		w.children(n)
		if href := attribute(n, "href"); href != "" && href[0] != '#' && strings.TrimPrefix(href, "mailto:") != strings.TrimSpace(verbatim(n)) {
			w.space = true
			w.put("(" + href + ")")
		}
	case atom.Img:
		src := attribute(n, "src")
		if strings.HasPrefix(src, "data:") {
			src = "embedded"
		}
		w.put(fmt.Sprintf("[%s: %s]", cmp.Or(attribute(n, "alt"), "image"), src))
	default:
		w.children(n)
	}
}

func (w *writer) list(n *html.Node) {
	number, err := strconv.Atoi(attribute(n, "start"))
	if err != nil {
		number = 1
	}
	outer := w.indent
	for item := range n.ChildNodes() {
		if item.DataAtom == atom.Li {
			if w.marker = "- "; n.DataAtom == atom.Ol {
				w.marker = fmt.Sprintf("%d. ", number)
			}
			number++
			w.indent = outer + strings.Repeat(" ", len(w.marker))
		}
		w.node(item) // editors also nest a list beside its item
	}
	w.indent, w.marker = outer, ""
}

func (w *writer) cell(n *html.Node) {
	var cell writer
	cell.children(n)
	if w.breaks == 0 && w.Len() > 0 {
		w.WriteString(" |")
		w.space = true
	}
	w.put(strings.Join(strings.Fields(cell.String()), " "))
}

// verbatim is the text of code, whose spacing matters.
func verbatim(n *html.Node) string {
	var b strings.Builder
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			b.WriteString(strings.ReplaceAll(child.Data, "\u00a0", " "))
		case child.DataAtom == atom.Br:
			b.WriteByte('\n')
		case child.DataAtom == atom.Div, child.DataAtom == atom.P:
			b.WriteString(strings.TrimSuffix(verbatim(child), "\n") + "\n")
		default:
			b.WriteString(verbatim(child))
		}
	}
	return b.String()
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
