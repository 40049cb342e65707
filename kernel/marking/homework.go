// Package marking turns a teacher's notebook into the students' copy, and marks
// what they hand in. It reads nbgrader's metadata and regions as nbgrader does,
// so one notebook serves both. It knows no architecture and no terminal.
package marking

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"asmbook/kernel/ipynb"
)

// A role is what nbgrader's metadata makes of a cell.
type role struct {
	id                      string
	solution, grade, locked bool
	task                    bool
	points                  float64
}

func roleOf(cell *ipynb.Cell) role {
	metadata := ipynb.Lookup[ipynb.Object](cell.Metadata, "nbgrader")
	flag := func(key string) bool { return ipynb.Lookup[bool](metadata, key) }
	r := role{id: ipynb.Lookup[string](metadata, "grade_id"), solution: flag("solution"), grade: flag("grade"), locked: flag("locked"), task: flag("task")}
	var err error
	if r.points, err = json.Number(fmt.Sprint(metadata["points"])).Float64(); err != nil {
		r.points = math.NaN()
	}
	return r
}

// A part is one cell of the teacher's notebook.
type part struct {
	*ipynb.Cell
	role
	public  string // its source in the students' copy
	guarded bool   // it has hidden tests
}

func (p part) isAnswer() bool { return p.Type == ipynb.Code && p.solution }

// isTest leaves out graded answers and tasks, which a person marks.
func (p part) isTest() bool { return p.Type == ipynb.Code && p.grade && !p.solution && !p.task }

// partsOf checks a teacher's notebook, and works out what students see of each cell.
func partsOf(notebook *ipynb.Notebook) ([]part, error) {
	comment, err := commentOf(notebook)
	if err != nil {
		return nil, err
	}
	parts, seen := make([]part, len(notebook.Cells)), map[string]bool{}
	for i, cell := range notebook.Cells {
		p := &parts[i]
		p.Cell, p.role = cell, roleOf(cell)
		if cell.Type == ipynb.Code {
			comment = commentAfter(cell.Source, comment)
		}
		if err = p.check(seen); err == nil {
			err = p.conceal(comment)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %w", p.describe(i), err)
		}
	}
	return parts, nil
}

func (p part) describe(index int) string {
	if p.id != "" {
		return fmt.Sprintf("the cell %q", p.id)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(p.Source), "\n")
	return fmt.Sprintf("cell %d from the top (%.30q)", index+1, first)
}

func (p part) check(seen map[string]bool) error {
	switch {
	case !p.solution && !p.grade && !p.locked && !p.task:
		return nil
	case p.id == "" && (p.solution || p.grade):
		return fmt.Errorf("needs a grade_id in its nbgrader metadata")
	case p.id != "" && seen[p.id]:
		return fmt.Errorf("has the same grade_id as an earlier one; give each its own")
	case p.isTest() && (math.IsNaN(p.points) || math.IsInf(p.points, 0) || p.points < 0):
		return fmt.Errorf("needs a number of points, 0 or more, in its nbgrader metadata")
	}
	seen[p.id] = true
	return nil
}
