package graph

import (
	"fmt"
	"slices"
)

const maxCycles = 25

// Cycle is a loop of edges of one kind. Its path ends where it begins.
type Cycle struct {
	Kind string   `json:"kind"`
	Path []string `json:"path"`
}

// findCycles returns one cycle for each edge that leads a depth-first search
// back into its own path. A diamond has no such edge, and any loop has one.
func (r *Report) findCycles(kind string) []Cycle {
	next := map[string][]string{}
	for _, e := range r.Graph.Edges {
		if e.Kind == kind {
			next[e.From] = append(next[e.From], e.To)
		}
	}
	const finished = -1
	var (
		cycles   []Cycle
		found    int
		path     []string
		position = map[string]int{} // in path, or finished
		search   func(oid string)
	)
	search = func(oid string) {
		if at, seen := position[oid]; seen {
			if at != finished {
				if found++; found <= maxCycles {
					cycles = append(cycles, Cycle{kind, append(slices.Clone(path[at:]), oid)})
				}
			}
			return
		}
		position[oid], path = len(path), append(path, oid)
		for _, to := range next[oid] {
			search(to)
		}
		position[oid], path = finished, path[:len(path)-1]
	}
	for _, node := range r.Graph.Nodes {
		search(node.OID)
	}
	if found > maxCycles {
		r.Warnings = append(r.Warnings, Warning{
			Code:    "cycles_truncated",
			Message: fmt.Sprintf("Only %d of %d %s cycles are listed; graph.edges holds them all.", maxCycles, found, kind),
		})
	}
	return cycles
}
