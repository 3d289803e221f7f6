package buildlog

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// rank is how surely a line tells why a step failed.
type rank int

const (
	ordinary rank = iota
	// verdict says only that the step failed, as in "Bash exited with code 1".
	verdict
	// suspect has a word such as "error", as harmless output often does.
	suspect
	// diagnostic has the form in which a compiler, a test runner or a task reports.
	diagnostic
	ranks
)

// clues spare nearly every line the regular expressions.
var clues = []string{"err", "fail", "fatal", "panic", "exception", "traceback", "not ok", ".go:", "not found", "denied", "undefined ref", "segmentation", "●", "✕"}

type patterns struct{ harmless, verdict, diagnostic, suspect *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	anyOf := func(alternatives ...string) *regexp.Regexp {
		return regexp.MustCompile(strings.Join(alternatives, "|"))
	}
	return patterns{
		harmless: anyOf(
			`^##\[(?:warning|debug|command|section|group)\]`, `^\[command\]`, `^\++ `, // the agent, and set -x
			`^\s*(?:--- PASS|=== RUN|PASS|Passed|ok|✓|✔|√)[: \t]`, ` PASSED\b`,
			`(?i)^\W*(?:npm )?warn(?:ing)?\b`, `: warning[ :]`, `^\s*● Console`,
		),
		verdict: regexp.MustCompile(`(?i)exit(?:ed with)? (?:code|status)|return code|wrote one or more lines to the standard error|operation was canceled`),
		diagnostic: anyOf(
			`(?i:\berror) [A-Z]+\d+ ?:`,                   // MSBuild, C#, TypeScript, NuGet
			`[\d)]: (?:fatal )?error\b`, `^error\[E\d+\]`, // GCC, Clang, javac; Rust
			`^\S+\.go:\d+:\d+: `, `^panic: `, `^fatal error: `,
			`^\s*\d+:\d+\s+error\s`, `^\[ERROR\] .*(?:\[\d+,\d+\]|<<<|COMPILATION)`, // ESLint; Maven
			`^\s*(?:--- FAIL:|FAIL\s|FAILED\s|not ok \d|[●✕] )`, `^\s*Failed \S+.* \[[^\]]*s\]$`, `\[FAIL\]$`, ` > .* FAILED$`,
			`^E {3}`, `^Traceback \(most recent`, `^Unhandled [Ee]xception`, `^Exception in thread`,
			`^npm (?:ERR!|error) `, `^│ Error: `, `undefined reference to`, `: command not found$`, `Segmentation fault`,
		),
		suspect: anyOf(
			`\b(?:ERROR|FATAL|FAILED|FAILURE)\b`, `(?i)\b(?:error|fatal)(?::| -|\])`, `\w(?:Error|Exception)(?::| \[)`,
			`(?i)\bfailed (?:to|with)\b`, `(?i)(?:permission|access(?: is)?) denied`, `: not found$`,
		),
	}
})

func rankOf(text string) rank {
	text = text[:min(len(text), 1000)]
	lower := strings.ToLower(text)
	if !strings.HasPrefix(text, "E   ") && !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
		return ordinary
	}
	p, flagged := compiled(), strings.HasPrefix(text, "##[error]")
	switch {
	case p.harmless.MatchString(text):
		return ordinary
	case p.diagnostic.MatchString(text):
		return diagnostic
	case flagged && p.verdict.MatchString(text):
		return verdict
	case flagged:
		return diagnostic
	case p.suspect.MatchString(text):
		return suspect
	}
	return ordinary
}
