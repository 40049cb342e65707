package marking

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"asmbook/kernel/ipynb"
	"asmbook/kernel/target"
)

// What stands in place of a solution. They are nbgrader's words.
const (
	codeStub = "YOUR CODE HERE"
	textStub = "YOUR ANSWER HERE"
)

// Assign changes a teacher's notebook into the students' copy. If it fails, the notebook is unchanged.
func Assign(notebook *ipynb.Notebook) error {
	parts, err := partsOf(notebook)
	if err != nil {
		return err
	}
	// Extensions keep anything in metadata, outputs and old sources too, so only what is known stays.
	keepOnly(notebook.Metadata, "kernelspec", "language_info", "authors", "title")
	for _, p := range parts {
		p.Source = p.public
		p.Clear()
		p.DropUnusedAttachments()
		keepOnly(p.Metadata, "nbgrader", "tags", "editable", "deletable", "slideshow", "jupyter", "raw_mimetype")
		keepOnly(ipynb.Lookup[ipynb.Object](p.Metadata, "jupyter"), "source_hidden")
		keepOnly(ipynb.Lookup[ipynb.Object](p.Metadata, "nbgrader"), "schema_version", "grade_id", "solution", "grade", "locked", "task", "points")
		p.lock()
	}
	return nil
}

func keepOnly(object ipynb.Object, keys ...string) {
	maps.DeleteFunc(object, func(key string, _ any) bool { return !slices.Contains(keys, key) })
}

// lock asks Jupyter to keep students from losing a cell, or editing one in vain.
func (p part) lock() {
	if p.solution || p.grade || p.locked {
		p.Metadata["deletable"] = false
	}
	if !p.solution && (p.grade || p.locked) {
		p.Metadata["editable"] = false
	}
}

func targetOf(notebook *ipynb.Notebook) (*target.Target, error) {
	if t, ok := notebook.Target(); ok {
		return t, nil
	}
	return nil, errors.New("the notebook does not name an asmbook kernel; open it in Jupyter, choose one, and save it")
}

func commentOf(notebook *ipynb.Notebook) (string, error) {
	t, err := targetOf(notebook)
	if err != nil {
		return "", err
	}
	return t.Comment, nil
}

// commentAfter follows a cell's %machine command.
func commentAfter(source, comment string) string {
	for line := range strings.Lines(strings.ToLower(source)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "%machine" {
			if t, ok := target.Named(words[1]); ok {
				comment = t.Comment
			}
		}
	}
	return comment
}

// conceal works out the cell's public source.
func (p *part) conceal(comment string) error {
	stub := textStub
	if p.Type == ipynb.Code {
		stub = comment + " " + codeStub
	}
	text, solutions, solutionErr := replaceRegions(p.Source, "SOLUTION", stub)
	text, hidden, hiddenErr := replaceRegions(text, "HIDDEN TESTS", "")
	text, _, schemeErr := replaceRegions(text, "MARK SCHEME", "")
	switch err := errors.Join(solutionErr, hiddenErr, schemeErr); {
	case err != nil:
		return err
	case solutions && !p.solution:
		return errors.New(`has a BEGIN SOLUTION region, so it needs "solution": true and a grade_id in its nbgrader metadata`)
	case hidden && !p.grade:
		return errors.New(`has a BEGIN HIDDEN TESTS region, so it needs "grade": true, points and a grade_id in its nbgrader metadata`)
	case p.solution && !solutions:
		text = stub
	}
	p.public, p.guarded = text, hidden
	return nil
}

// replaceRegions puts the stub, if there is one, in place of each region of a kind.
// Unlike nbgrader it refuses an END with no BEGIN, which would give the region away.
func replaceRegions(source, kind, stub string) (text string, found bool, err error) {
	var kept []string
	inside := false
	for line := range strings.SplitSeq(source, "\n") {
		begins, ends := strings.Contains(line, "BEGIN "+kind), strings.Contains(line, "END "+kind)
		switch {
		case begins && inside:
			return "", false, fmt.Errorf("has a BEGIN %s inside another", kind)
		case begins:
			if inside, found = true, true; stub != "" {
				kept = append(kept, strings.TrimSuffix(line, strings.TrimLeftFunc(line, unicode.IsSpace))+stub)
			}
		case ends && !inside:
			return "", false, fmt.Errorf("has an END %s with no BEGIN %[1]s above it", kind)
		case ends:
			inside = false
		case !inside && resembles(line, kind):
			return "", false, fmt.Errorf("has the line %q; write BEGIN %s and END %[2]s just so, or students will see what lies between", strings.TrimSpace(line), kind)
		case !inside:
			kept = append(kept, line)
		}
	}
	if inside {
		return "", false, fmt.Errorf("has a BEGIN %s with no END %[1]s below it", kind)
	}
	return strings.Join(kept, "\n"), found, nil
}

// resembles reports whether a line is a region's first but for case, spacing or a plural.
func resembles(line, kind string) bool {
	letters := func(text string) string {
		words := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) })
		return strings.TrimSuffix(strings.Join(words, ""), "S")
	}
	isLabel := strings.HasSuffix(strings.TrimSpace(line), ":") && len(strings.Fields(line)) == 1
	return !isLabel && letters(line) == letters("BEGIN"+kind)
}
