package marking

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"asmbook/kernel/view"
)

// formatPoints hides the error in sums such as 0.1 + 0.2.
func formatPoints(points float64) string {
	return strconv.FormatFloat(math.Round(points*1e6)/1e6, 'f', -1, 64)
}

// sheet returns the headings, then a row for each mark.
func (m *Marker) sheet(marks []Mark) [][]string {
	headings := []string{"submission"}
	for _, test := range m.Tests {
		headings = append(headings, test.ID)
	}
	rows := [][]string{append(headings, "total")}
	for _, mark := range marks {
		row := []string{mark.Name}
		for _, points := range mark.Points {
			row = append(row, formatPoints(points))
		}
		rows = append(rows, append(row, formatPoints(mark.Total())))
	}
	return rows
}

// CSV returns the marks for a spreadsheet.
func (m *Marker) CSV(marks []Mark) ([]byte, error) {
	rows := m.sheet(marks)
	for _, row := range rows {
		for i, field := range row {
			row[i] = asText(field)
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}

// asText puts an apostrophe before whatever a spreadsheet would take for a formula.
func asText(field string) string {
	if strings.IndexAny(field, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(field), "=+-@＝＋－＠") == 0 {
		return "'" + field
	}
	return field
}

// Summary returns the marks, with the reasons for them, as a table for a terminal.
func (m *Marker) Summary(marks []Mark) string {
	rows := m.sheet(marks)
	table := view.Table{Limit: len(marks)}
	for i, heading := range append(rows[0], "notes") {
		table.Columns = append(table.Columns, view.Column{Name: heading, Right: i > 0 && i < len(rows[0])})
	}
	sum, full := 0.0, 0
	for i, mark := range marks {
		var cells []view.Line
		for _, field := range append(rows[i+1], strings.Join(mark.Notes, "; ")) {
			cells = append(cells, view.Say(view.Plain, field))
		}
		table.Rows = append(table.Rows, view.Cells(cells...))
		if sum += mark.Total(); mark.Total() == m.Maximum() {
			full++
		}
	}
	return fmt.Sprintf("%s\nMarked %s out of %s: the mean is %.1f, and %d earned full marks.",
		view.Text(table), view.Count(len(marks), "submission"), formatPoints(m.Maximum()), sum/float64(len(marks)), full)
}

// gradescopeResults is the results.json of Gradescope's autograder specification.
type gradescopeResults struct {
	Score  json.Number      `json:"score"`
	Output string           `json:"output"`
	Tests  []gradescopeTest `json:"tests"`
}

type gradescopeTest struct {
	Name       string  `json:"name"`
	Score      float64 `json:"score"`
	MaxScore   float64 `json:"max_score"`
	Status     string  `json:"status"`
	Output     string  `json:"output"`
	Visibility string  `json:"visibility"`
}

// Gradescope returns one mark as Gradescope's results.json. A test with hidden
// checks stays hidden until the marks are published, since its failures would give them away.
func (m *Marker) Gradescope(mark Mark) ([]byte, error) {
	results := gradescopeResults{Score: json.Number(formatPoints(mark.Total()))}
	for i, test := range m.Tests {
		entry := gradescopeTest{Name: test.ID, Score: mark.Points[i], MaxScore: test.Points, Status: "failed", Visibility: "visible"}
		if test.Hidden {
			entry.Visibility = "after_published"
		}
		results.Tests = append(results.Tests, entry)
	}
	general, next := mark.publicNotes(m), 0
	for _, outcome := range mark.Outcomes {
		switch {
		case outcome.Test != nil:
			if results.Tests[next].Output = view.Text(outcome.blocks()); len(outcome.Errors) == 0 {
				results.Tests[next].Status = "passed"
			}
			next++
		case outcome.ID != "" && len(outcome.Errors) > 0:
			general = append(general, view.Text(view.Diagnostics(outcome.Errors)))
		}
	}
	results.Output = strings.Join(general, "\n")
	data, err := json.MarshalIndent(results, "", "  ")
	return append(data, '\n'), err
}

// publicNotes leaves out the notes on tests with hidden checks.
func (mark Mark) publicNotes(m *Marker) (notes []string) {
	hidden := map[string]bool{}
	for _, test := range m.Tests {
		hidden[test.ID] = test.Hidden
	}
	for _, note := range mark.Notes {
		if id, _, _ := strings.Cut(note, ": "); !hidden[id] {
			notes = append(notes, note)
		}
	}
	return notes
}
