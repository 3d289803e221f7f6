package richtext

import "testing"

func TestPlainText(t *testing.T) {
	for source, want := range map[string]string{
		``: ``,
		`<p>List&lt;T&gt; and a &lt; b,&nbsp;<b>bo</b>ld</p><p>next</p>`:                                "List<T> and a < b, bold\n\nnext",
		`<div>one</div><div><br></div><div>two<br>three</div>`:                                          "one\n\ntwo\nthree",
		`<ol start="3"><li><p>a</p><ul><li>b</li></ul></li><li>c</li></ol>after`:                        "3. a\n   - b\n4. c\nafter",
		`<ul><li>a</li><ul><li>b</li></ul><li></li></ul>x`:                                              "- a\n  - b\nx",
		`see <a href="https://e.example/x">docs</a>, <a href="https://e.example">https://e.example</a>`: "see docs (https://e.example/x), https://e.example",
		"<pre><code><div>if a {</div><div>&nbsp; b()</div></code></pre>use <code>x  y</code>":           "```\nif a {\n  b()\n```\nuse `x  y`",
		`<table><tr><th>a</th><th>b</th></tr><tr><td><p>1</p></td><td>2</td></tr></table>`:              "a | b\n1 | 2",
		`<style>p{}</style><!-- no --><img src="data:image/png;base64,AAAA"><script>x</script>`:         "[image: embedded]",
	} {
		if got := PlainText(source); got != want {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
}

func FuzzPlainText(f *testing.F) {
	f.Add(`<ol><li><ul><li><pre>a</pre></li></ul><table><td>b`)
	f.Fuzz(func(t *testing.T, source string) {
		if got := PlainText(source + "</pre>"); len(got) > 0 && got[0] == '\n' && got != source+"</pre>" {
			t.Errorf("starts with an empty line: %q", got)
		}
	})
}
