package marking

import (
	"encoding/json"
	"strings"

	"asmbook/kernel/view"
)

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

// Gradescope returns the feedback as Gradescope's results.json. A test with hidden
// checks stays hidden until the marks are published, so that students cannot probe it.
func (f Feedback) Gradescope() ([]byte, error) {
	results := gradescopeResults{Score: json.Number(formatPoints(f.Total))}
	general := append([]string{"Marked " + f.Name}, f.Notes...)
	for _, o := range f.Outcomes {
		if o.Test != nil {
			results.Tests = append(results.Tests, gradescopeTestOf(o))
		} else if o.Failed {
			general = append(general, view.Text(o.Blocks))
		}
	}
	results.Output = strings.Join(general, "\n")
	data, err := json.MarshalIndent(results, "", "  ")
	return append(data, '\n'), err
}

func gradescopeTestOf(o Outcome) gradescopeTest {
	entry := gradescopeTest{Name: o.ID, Score: o.Earned(), MaxScore: o.Test.Points, Status: "passed", Output: view.Text(o.Blocks), Visibility: "visible"}
	if o.Failed {
		entry.Status = "failed"
	}
	if o.Test.Hidden {
		entry.Visibility = "after_published"
	}
	return entry
}
