// Package ipynb reads, runs and writes notebook files, with no Jupyter
// installed. It keeps whatever it does not understand, and writes the bytes that
// nbformat would.
package ipynb

import (
	"slices"
	"strings"
)

// An Object is a JSON object. Its numbers are json.Number, so that they are
// written as they were read.
type Object = map[string]any

// A Notebook is a file in version 4 of Jupyter's format.
type Notebook struct {
	Cells    []*Cell
	Metadata Object
	other    Object
}

// The types of cell that are run or rendered.
const (
	Code     = "code"
	Markdown = "markdown"
)

// A Cell is prose or code.
type Cell struct {
	Type     string
	ID       string // empty before version 4.5
	Source   string
	Metadata Object
	Count    int // 0 if it has not run
	Outputs  []Output
	fresh    bool // the outputs were made here, not read from a file
	other    Object
}

// An Output is as the format has it, except that text is not split into lines.
type Output Object

// Lookup follows keys through nested objects. It returns the zero value if one
// is missing, or the value is not a T.
func Lookup[T any](object Object, keys ...string) T {
	var value any = object
	for _, key := range keys {
		inner, _ := value.(Object)
		value = inner[key]
	}
	found, _ := value.(T)
	return found
}

// Tagged reports whether the cell has this tag.
func (c *Cell) Tagged(tag string) bool {
	return slices.Contains(Lookup[[]any](c.Metadata, "tags"), any(tag))
}

// Clear removes the traces of a run.
func (c *Cell) Clear() {
	c.Count, c.Outputs = 0, nil
	delete(c.Metadata, "execution") // the times of that run
}

// Type is stream, display_data, execute_result or error.
func (o Output) Type() string { return Lookup[string](o, "output_type") }

// Data returns one form of a display, such as text/html.
func (o Output) Data(mediaType string) string { return Lookup[string](o, "data", mediaType) }

// Text returns the output as plain text, without terminal colours.
func (o Output) Text() string {
	switch o.Type() {
	case "stream":
		return Lookup[string](o, "text")
	case "error":
		traceback, _ := joinLines(o["traceback"], "\n")
		return colours().ReplaceAllString(traceback, "") + "\n"
	}
	return strings.TrimSuffix(o.Data("text/plain"), "\n") + "\n"
}
