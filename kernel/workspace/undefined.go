package workspace

import (
	"cmp"
	"slices"

	"asmbook/assembler"
	"asmbook/machine/diagnostic"
)

// withUndefined adds to a parser's errors the undefined names that linking what
// it could read has found, so that all of a source's mistakes are listed at once.
// It leaves out the lines in doubt, and keeps the errors in the order of their lines.
func withUndefined(parsing, linking diagnostic.List, doubtful map[diagnostic.Place]bool) diagnostic.List {
	list := slices.Clone(parsing)
	for _, d := range linking {
		if d.Name == diagnostic.UndefinedLabel && !doubtful[d.Place.WholeLine()] {
			list = append(list, d)
		}
	}
	if !slices.ContainsFunc(list, func(d *diagnostic.Diagnostic) bool { return d.Place.File != list[0].Place.File }) {
		slices.SortStableFunc(list, func(a, b *diagnostic.Diagnostic) int { return cmp.Compare(a.Place.Line, b.Place.Line) })
	}
	return list
}

// mayAwait returns the lines of a partly read cell that may use a name which a
// later cell will define. Any label may start a subroutine whose return was misspelt.
func mayAwait(unit *assembler.Unit) map[diagnostic.Place]bool {
	lines, labelled := map[diagnostic.Place]bool{}, false
	for _, item := range unit.Items {
		labelled = labelled || item.Kind == assembler.LabelItem && item.Section.Kind == assembler.CodeSection
		if labelled && (item.Kind == assembler.DataItem || item.Flow.Kind == assembler.Call || item.Flow.Kind == assembler.LoadAddress) {
			lines[item.Place.WholeLine()] = true
		}
	}
	return lines
}
