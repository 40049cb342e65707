package flow

import (
	"strings"

	"asmbook/assembler"
)

// Labels finds a unit's labels by name.
type Labels struct {
	All []int32 // their items' indices, in source order

	exact  map[string]int32
	folded map[string]int32 // None where two labels differ only in case
}

func newLabels(items []assembler.Item, labels []int32) *Labels {
	l := &Labels{exact: make(map[string]int32, len(labels)), All: labels}
	for _, i := range labels {
		l.exact[items[i].Label.Name] = i
	}
	return l
}

// Exact returns the index of the label with just this spelling, or None.
func (l *Labels) Exact(name string) int {
	if i, found := l.exact[name]; found {
		return int(i)
	}
	return None
}

// Similar returns the index of the only label that matches when case is
// ignored, or None.
func (l *Labels) Similar(name string) int {
	if l.folded == nil {
		l.fold()
	}
	if i, found := l.folded[strings.ToLower(name)]; found {
		return int(i)
	}
	return None
}

func (l *Labels) fold() {
	l.folded = make(map[string]int32, len(l.exact))
	for name, i := range l.exact {
		lower := strings.ToLower(name)
		if _, clash := l.folded[lower]; clash {
			i = None
		}
		l.folded[lower] = i
	}
}

// find returns the unit's own label that a name means, or None.
func (g *graph) find(name string) int32 {
	i := g.Labels.Exact(name)
	if i == None && name != "" && !holds(g.options.Defined, name) {
		i = g.Labels.Similar(name)
	}
	return int32(i)
}
