package marking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"asmbook/assembler/link"
	"asmbook/kernel/ipynb"
	"asmbook/kernel/view"
	"asmbook/kernel/workspace"
	"asmbook/machine/linkage"
)

// Options adjusts marking.
type Options struct {
	Folder string // where the teacher's own cells find their files
	Seed   uint64 // of random_words
}

// A Marker marks submissions of one homework. It is safe for concurrent use.
type Marker struct {
	Tests   []Test
	machine string
	options Options
	steps   []step
	terms   workspace.Terms
}

// A Test is a cell that earns all its points or none.
type Test struct {
	ID     string
	Points float64
	Hidden bool // some of it is not in the students' copy
}

// A step is one code cell, with what the teacher's own run taught about it.
type step struct {
	part
	limit int64 // on the runs of a teacher's cell, which may call an endless answer
}

// NewMarker checks a teacher's notebook, and that its own solution earns full marks.
func NewMarker(ctx context.Context, notebook *ipynb.Notebook, options Options) (*Marker, error) {
	parts, err := partsOf(notebook)
	if err != nil {
		return nil, err
	}
	t, err := targetOf(notebook)
	if err != nil {
		return nil, err
	}
	m := &Marker{machine: t.Name, options: options}
	for _, p := range parts {
		if p.isTest() {
			m.Tests = append(m.Tests, Test{p.id, p.points, p.guarded})
		}
		if p.isTest() || p.isAnswer() || p.Type == ipynb.Code && strings.TrimSpace(p.Source) != "" && !p.Tagged("skip-execution") {
			m.steps = append(m.steps, step{part: p})
		}
	}
	if len(m.Tests) == 0 {
		return nil, errors.New(`the notebook has no test; a test is a code cell with "grade": true and points in its nbgrader metadata`)
	}
	return m, m.rehearse(ctx, workIn(notebook))
}

// rehearse marks the teacher's own solution, and learns from it the terms for
// answers and how long each cell takes.
func (m *Marker) rehearse(ctx context.Context, solution work) error {
	named, solved := m.namesOutsideSolutions(), map[string]bool{}
	terms := workspace.Terms{Reserved: map[string]bool{}, Contracts: map[string]linkage.Header{}}
	mark, err := m.play(ctx, solution, func(s *step, w *workspace.Workspace, count int, result workspace.Result) {
		s.limit = workspace.AnswerLimit + 10*instructionsOf(result)
		for _, symbol := range w.SymbolsOf(count) {
			solved[symbol.Name] = solved[symbol.Name] || s.isAnswer()
			terms.Reserved[symbol.Name] = !solved[symbol.Name]
			if s.isAnswer() && symbol.Kind == link.SubroutineSymbol && named[symbol.Name] {
				terms.Contracts[symbol.Name] = symbol.Contract
			}
		}
	})
	m.terms = terms
	return cmp.Or(err, mark.shortfall())
}

// shortfall explains why a solution does not earn full marks, if it does not.
func (mark Mark) shortfall() error {
	var failed []string
	var reasons view.Blocks
	for _, outcome := range mark.Outcomes {
		if len(outcome.Errors) > 0 {
			reasons = append(reasons, outcome.blocks())
		}
		if len(outcome.Errors) > 0 && outcome.Test != nil {
			failed = append(failed, outcome.ID)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("the notebook's own solution does not earn full marks: it fails %s\n%s", strings.Join(failed, ", "), view.Text(reasons))
	}
	return nil
}

// namesOutsideSolutions returns the words of the code that is not a solution. A
// subroutine that is not among them is the solution's own affair, and binds no student.
func (m *Marker) namesOutsideSolutions() map[string]bool {
	named := map[string]bool{}
	for _, s := range m.steps {
		text := s.Source
		if s.isAnswer() {
			text = s.public
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			named[word] = true
		}
	}
	return named
}

func instructionsOf(result workspace.Result) (total int64) {
	for _, block := range result.Blocks {
		if summary, ok := block.(view.Summary); ok {
			total += int64(summary.Instructions)
		}
	}
	return total
}

// Maximum is the total of a submission that passes every test.
func (m *Marker) Maximum() (total float64) {
	for _, test := range m.Tests {
		total += test.Points
	}
	return total
}

// MarkAll marks submissions on every processor, and hands each mark to done,
// from any goroutine. The marks that it returns have no Outcomes, which a whole
// class's would be too large to keep.
func (m *Marker) MarkAll(ctx context.Context, submissions []Submission, done func(index int, mark Mark) error) ([]Mark, error) {
	marks := make([]Mark, len(submissions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, submission := range submissions {
		group.Go(func() error {
			mark, err := m.Mark(ctx, submission)
			if err != nil {
				return err
			}
			marks[i] = Mark{Submission: submission, Points: mark.Points, Notes: mark.Notes}
			return done(i, mark)
		})
	}
	return marks, group.Wait()
}

// Mark marks one submission on a fresh machine. Whatever is wrong with the
// submission is among the mark's notes: the only error is ctx's.
func (m *Marker) Mark(ctx context.Context, submission Submission) (Mark, error) {
	if ctx.Err() != nil {
		return Mark{}, ctx.Err()
	}
	answers, err := submission.read()
	if err != nil {
		return Mark{Submission: submission, Points: make([]float64, len(m.Tests)), Notes: []string{err.Error()}}, nil
	}
	mark, err := m.play(ctx, answers, func(*step, *workspace.Workspace, int, workspace.Result) {})
	mark.Submission = submission
	for _, outcome := range mark.Outcomes {
		outcome.withholdSource()
	}
	return mark, err
}

// play runs the teacher's notebook with a student's answers.
func (m *Marker) play(ctx context.Context, answers work, after func(*step, *workspace.Workspace, int, workspace.Result)) (mark Mark, err error) {
	w, err := workspace.New(workspace.Options{Machine: m.machine, Folder: m.options.Folder, Marking: true, Seed: m.options.Seed})
	for i := 0; i < len(m.steps) && err == nil; i++ {
		s := &m.steps[i]
		request := workspace.Request{Code: s.Source, Count: i + 1, Limit: s.limit}
		if s.isAnswer() {
			var found bool
			if request.Code, found = m.answerAt(i, answers, &mark); !found {
				continue
			}
			request.Answer = &m.terms
		}
		result := w.Execute(ctx, request)
		after(s, w, request.Count, result)
		m.record(&mark, s, request, result)
		err = ctx.Err()
	}
	return mark, err
}

// answerAt returns the code for an answer cell. A source file stands for each
// stretch of them, since it may need what the teacher defines in between.
func (m *Marker) answerAt(index int, answers work, mark *Mark) (code string, found bool) {
	s := m.steps[index]
	if answers.cells == nil {
		return answers.file, index == 0 || !m.steps[index-1].isAnswer()
	}
	switch code, found = answers.cells[s.id]; {
	case !found:
		mark.Notes = append(mark.Notes, s.id+": the cell is missing")
	case strings.TrimSpace(code) == "" || strings.TrimSpace(code) == strings.TrimSpace(s.public):
		mark.Notes = append(mark.Notes, s.id+": not answered")
	}
	return code, found
}

func (m *Marker) record(mark *Mark, s *step, request workspace.Request, result workspace.Result) {
	outcome := Outcome{Result: result, ID: s.id, Count: request.Count}
	switch {
	case s.isAnswer():
		outcome.Source = request.Code
	case s.isTest():
		outcome.Test = &m.Tests[len(mark.Points)]
		mark.Points = append(mark.Points, outcome.earned())
	case len(result.Errors) == 0:
		return
	default:
		// Students do not need it, but it is what a teacher wants to see when the solution fails.
		mark.Outcomes = append(mark.Outcomes, Outcome{Result: result, Count: request.Count})
		return
	}
	if mark.Outcomes = append(mark.Outcomes, outcome); len(result.Errors) > 0 {
		mark.Notes = append(mark.Notes, s.id+": "+string(outcome.cause()))
	}
}
