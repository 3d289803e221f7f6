// Package brief keeps the parts of a result short.
package brief

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"
)

// PageBytes keeps a result under 32 KB.
const PageBytes = 28_000

// List is one page of a list that is paged by skip.
type List[T any] struct {
	Items    []T `json:"items"`
	NextSkip int `json:"nextSkip,omitempty"`
}

// Head returns the first part of s, of at most limit bytes. It ends after the
// first byte of the first of the boundaries that lets it fill half, or else
// between characters.
func Head(s string, limit int, boundaries ...string) string {
	if len(s) <= limit {
		return s
	}
	for _, boundary := range boundaries {
		if i := strings.LastIndex(s[:limit], boundary); i >= limit/2 {
			return s[:i+1]
		}
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Size is at least the number of bytes that v takes in a result.
func Size(v any) int {
	data, _ := json.Marshal(v) // results are plain data
	return len(data)
}

// Fit returns the first rows that fit in a budget of bytes, and at least one.
func Fit[T any](rows []T, budget int) []T {
	for i, row := range rows {
		if budget -= Size(row) + len(","); budget < 0 && i > 0 {
			return rows[:i]
		}
	}
	return rows
}

// Page returns at most limit rows from skip on, and the next page's skip or 0.
func Page[T any](rows []T, skip, limit int) (page []T, nextSkip int) {
	page = rows[min(skip, len(rows)):]
	if len(page) > limit {
		return page[:limit], skip + limit
	}
	return page, 0
}

// Time drops the fraction from one of the service's times. It gives "" for the
// zone-less year 1 that stands for never.
func Time(s string) string {
	t, err := time.Parse(time.RFC3339, s)
	if err != nil || t.Year() == 1 {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Date is the day of [Time].
func Date(s string) string {
	day, _, _ := strings.Cut(Time(s), "T")
	return day
}

// FitPage is [Page] within a budget of bytes.
func FitPage[T any](rows []T, skip, limit, budget int) (page []T, nextSkip int) {
	page, _ = Page(rows, skip, limit)
	return Page(rows, skip, len(Fit(page, budget)))
}
