// Package markdown prepares a caller's Markdown for a work item's long text.
// HTML in it is text: "List<T>" is a type, not a tag that the service strips.
package markdown

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var engine = sync.OnceValue(func() goldmark.Markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify),
		goldmark.WithRendererOptions(html.WithHardWraps()))
})

// ToHTML is for a field that is stored as HTML.
func ToHTML(source string) string {
	var b strings.Builder
	_ = engine().Convert([]byte(source), &b) // only the writer can fail
	return strings.TrimSuffix(b.String(), "\n")
}

// Escape is for a field that is stored as Markdown. It escapes each "<" outside
// code that would open a tag, and changes nothing else.
func Escape(source string) string {
	var b strings.Builder
	copied := 0
	_ = ast.Walk(engine().Parser().Parse(text.NewReader([]byte(source))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if n.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		if prose, ok := n.(*ast.Text); ok && entering {
			for i := max(prose.Segment.Start, copied); i < prose.Segment.Stop; i++ {
				if opensTag(source, i) {
					b.WriteString(source[copied:i] + "&lt;")
					copied = i + 1
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return b.String() + source[copied:]
}

func opensTag(s string, i int) bool {
	if s[i] != '<' || i+1 == len(s) || i > 0 && s[i-1] == '\\' {
		return false
	}
	letter := s[i+1] | 0x20
	return 'a' <= letter && letter <= 'z' || strings.ContainsRune("/!?", rune(s[i+1]))
}
