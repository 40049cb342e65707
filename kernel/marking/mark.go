package marking

import (
	"slices"

	"asmbook/kernel/view"
	"asmbook/kernel/workspace"
	"asmbook/machine/diagnostic"
)

// A Mark is how one submission did.
type Mark struct {
	Submission
	Points   []float64 // for each test
	Notes    []string  // why points were lost
	Outcomes []Outcome
}

// An Outcome is what an answer or a test showed.
type Outcome struct {
	workspace.Result
	ID     string
	Count  int    // which names the cell in messages
	Source string // of an answer
	Test   *Test  // nil for an answer
}

func (o Outcome) blocks() view.Blocks {
	return append(slices.Clone(o.Blocks), view.Diagnostics(o.Errors))
}

func (o Outcome) earned() float64 {
	if o.Test == nil || len(o.Errors) > 0 {
		return 0
	}
	return o.Test.Points
}

// withholdSource keeps an error in a test's script from quoting a line that may be hidden.
func (o Outcome) withholdSource() {
	for _, problem := range o.Errors {
		if o.Test != nil && o.Test.Hidden && problem.Place.Cell == o.Count {
			problem.Place = diagnostic.Place{}
		}
	}
}

// cause names what went wrong: an error that stopped a call, else a finding, else the cell's own error.
func (o Outcome) cause() diagnostic.Name {
	var problems diagnostic.List
	for _, block := range o.Blocks {
		if list, ok := block.(view.Diagnostics); ok && o.Test != nil {
			problems = append(problems, list...)
		}
	}
	if fault := problems.FirstError(); fault != nil {
		return fault.Name
	}
	return append(problems, o.Errors...)[0].Name
}

// Total adds up the points.
func (m Mark) Total() (total float64) {
	for _, points := range m.Points {
		total += points
	}
	return total
}
