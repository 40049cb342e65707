package marking

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"path"
	"strings"
	"sync"
	"unicode"

	"asmbook/kernel/view"
)

//go:embed feedback.html
var feedbackSource string

var feedbackPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("feedback").Funcs(template.FuncMap{
		"points":   formatPoints,
		"earned":   Outcome.earned,
		"numbered": numbered,
		"shown":    func(o Outcome) template.HTML { return template.HTML(view.HTML(o.blocks())) }, // view escapes users' text
	}).Parse(feedbackSource))
})

// Feedback returns a page for the student: their answers, and what each test
// showed. It holds none of the solution, and not the tests' source.
func (m *Marker) Feedback(mark Mark) ([]byte, error) {
	var page bytes.Buffer
	err := feedbackPage().Execute(&page, struct {
		Mark
		Maximum float64
	}{mark, m.Maximum()})
	return page.Bytes(), err
}

func numbered(source string) string {
	const most = 2000
	var text strings.Builder
	for i, line := range strings.SplitN(source, "\n", most+1) {
		if i == most {
			return text.String() + "     ⋮\n"
		}
		fmt.Fprintf(&text, "%4d  %.500s\n", i+1, strings.TrimSuffix(line, "\r"))
	}
	return text.String()
}

// FeedbackNames returns a file name for each submission's page. No two are alike, even if case is ignored.
func FeedbackNames(submissions []Submission) []string {
	names, taken := make([]string, len(submissions)), map[string]bool{}
	for i, s := range submissions {
		stem := fmt.Sprintf("%.55s", strings.Map(func(r rune) rune {
			if unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
				return '-'
			}
			return r
		}, strings.TrimSuffix(s.Name, path.Ext(s.Name))))
		names[i] = stem + ".html"
		for n := 2; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s-%d.html", stem, n)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
