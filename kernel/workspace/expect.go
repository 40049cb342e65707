package workspace

import (
	"slices"
	"strings"

	"asmbook/kernel/view"
	"asmbook/machine/diagnostic"
)

func (e *execution) expect(names string) error {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(names), ",", " ")) {
		e.expected = append(e.expected, diagnostic.Name(name))
	}
	return nil
}

func (e *execution) unmet() []diagnostic.Name {
	return slices.DeleteFunc(slices.Clone(e.expected), func(name diagnostic.Name) bool { return e.errors.Has(name) || e.warnings.Has(name) })
}

// settleExpectations turns the errors of a cell with %%expect into output, and
// fails the cell if an expected diagnostic is missing.
func (e *execution) settleExpectations() {
	unasked := func(name diagnostic.Name) bool { return e.errors.Has(name) && !slices.Contains(e.expected, name) }
	if len(e.expected) == 0 || unasked(diagnostic.Interrupted) || unasked(diagnostic.InternalError) {
		return
	}
	var raised []string
	for _, d := range slices.Concat(e.warnings, e.errors) {
		raised = append(raised, string(d.Name))
	}
	slices.Sort(raised)
	unmet := e.unmet()
	e.show(view.Diagnostics(e.errors))
	e.errors = nil
	for _, name := range unmet {
		d := diagnostic.Errorf(diagnostic.ExpectationNotMet, "the cell did not raise %s", name).Advisef("It raised nothing. If the code is now right, remove the %%%%expect line.")
		if meant, ok := misspelt(name); ok {
			d.Advisef("Nothing has that name. Did you mean %s?", meant)
		} else if len(raised) > 0 {
			d.Advisef("It raised %s.", strings.Join(slices.Compact(raised), " and "))
		}
		e.report(d)
	}
}

// misspelt returns the diagnostic's name that a word resembles without being one.
func misspelt(word diagnostic.Name) (string, bool) {
	var names []string
	for _, name := range diagnostic.Names() {
		names = append(names, string(name))
	}
	meant, ok := diagnostic.Closest(string(word), slices.Values(names))
	return meant, ok && meant != string(word)
}
