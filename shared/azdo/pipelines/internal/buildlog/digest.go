package buildlog

import "slices"

const (
	linesBefore, linesAfter = 5, 12
	tailLines               = 15
	otherErrors             = 4
	errorWidth, lineWidth   = 500, 240
)

// Digest gathers the lines around a log's first error, its other errors and its end.
type Digest struct {
	// Lines counts the lines so far.
	Lines int

	tail  []Line
	found [ranks]finding
}

// A finding is the first line of one rank with its surroundings, and some later ones.
type finding struct {
	first                 Line
	before, after, others []Line
}

// Add takes the next line. It always wants more.
func (d *Digest) Add(l Line) bool {
	d.Lines = l.Number
	if l.Text == "" {
		return true
	}
	for i := range d.found {
		if f := &d.found[i]; f.first.Number > 0 && len(f.after) < linesAfter {
			f.after = append(f.after, l)
		}
	}
	// With enough diagnostics, no later line can change the choice.
	if len(d.found[diagnostic].others) < otherErrors {
		if r := rankOf(l.Text); r != ordinary {
			d.found[r].add(l, d.tail)
		}
	}
	d.tail = keepLast(d.tail, tailLines, l)
	return true
}

func (f *finding) add(l Line, tail []Line) {
	repeats := func(seen Line) bool { return seen.Text == l.Text }
	switch {
	case f.first.Number == 0:
		f.first, f.before = l, slices.Clone(tail[max(0, len(tail)-linesBefore):])
	case !repeats(f.first) && !slices.ContainsFunc(f.others, repeats):
		f.others = keepLast(f.others, otherErrors, l)
	}
}

func (d *Digest) best() finding {
	for _, f := range slices.Backward(d.found[:]) {
		if f.first.Number > 0 {
			return f
		}
	}
	return finding{}
}

// ErrorLine is the number of the line that most likely tells the cause, or 0.
func (d *Digest) ErrorLine() int { return d.best().first.Number }

// Excerpt returns the most telling lines that fit in a budget of bytes.
func (d *Digest) Excerpt(budget int) string {
	var chosen []Line
	take := func(width int, lines ...Line) {
		for _, l := range lines {
			l = l.cut(width)
			isNew := !slices.ContainsFunc(chosen, func(c Line) bool { return c.Number == l.Number })
			if l.Number > 0 && isNew && l.size() <= budget {
				chosen, budget = append(chosen, l), budget-l.size()
			}
		}
	}
	best, suspects := d.best(), d.found[suspect]
	// Spread outwards from the error and back from the end, so that each gets its share.
	spread := func(from, to int) {
		for i := from; i < to; i++ {
			take(lineWidth, at(best.after, i), at(d.tail, len(d.tail)-1-i), at(best.before, len(best.before)-1-i))
		}
	}
	take(errorWidth, best.first)
	spread(0, 2)
	take(lineWidth, best.others...)
	take(lineWidth, suspects.first)
	take(lineWidth, suspects.others...)
	spread(2, tailLines)
	return render(chosen)
}

func at(lines []Line, i int) Line {
	if i < 0 || i >= len(lines) {
		return Line{}
	}
	return lines[i]
}
