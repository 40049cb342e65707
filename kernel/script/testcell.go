package script

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"asmbook/machine/diagnostic"
)

// A Test is the script of a %%test cell.
type Test struct {
	Source string
	Cell   int       // its execution count
	Seed   uint64    // of random_words
	Output io.Writer // of print
	// Patience is how many instructions its stopped calls may take in all. After
	// that it gives up, since more of them would only be slow to fail.
	Patience int64
}

// A Report is how a test went.
type Report struct {
	Passed, Failed int
	Failures       []Failure       // the first MaxFailures
	Problems       diagnostic.List // of the failed calls, one for each cause
	Repeat         string          // the %call of the first failure, unless it is too long to be of use
	GaveUp         bool
	Error          *diagnostic.Diagnostic // what stopped the script itself
}

// A Failure is a check that did not hold, or a call that broke a rule.
type Failure struct {
	Line      int
	Call      string // the latest, with its arguments
	Subject   string // what was checked, as the script wrote it, unless that is just the call
	Got, Want string // empty if the values were not the trouble
	Remarks   []string
}

// Limits of a report.
const (
	MaxFailures = 200
	maxProblems = 6
	maxRepeat   = 4000 // bytes
)

// Run runs the test against a machine.
func (t Test) Run(ctx context.Context, m Machine) Report {
	s := newSession(ctx, m, t.Seed, t.Output)
	s.ledger = &ledger{lines: strings.Split(t.Source, "\n"), patience: t.Patience}
	err := s.execute(t.Source)
	s.ledger.settle()
	if s.ledger.GaveUp = errors.Is(err, errGaveUp); err != nil && !s.ledger.GaveUp {
		s.ledger.Error = t.explain(ctx, err, s.ledger.lines)
	}
	return s.ledger.Report
}

func (s *session) execute(source string) error {
	if len(source) > MaxSourceBytes {
		return ErrTooLarge
	}
	file, err := dialect().Parse("", source, 0)
	if err != nil {
		return err
	}
	s.ledger.findSubjects(file)
	meter(file)
	names := s.globals()
	program, err := starlark.FileProgram(file, names.Has)
	if err != nil {
		return err
	}
	return s.guard(func() error {
		_, err := program.Init(s.thread, names)
		return err
	})
}

// explain turns a script's own error into one that points at its line.
func (t Test) explain(ctx context.Context, err error, lines []string) *diagnostic.Diagnostic {
	at, cause := locate(err)
	place := diagnostic.Place{Cell: t.Cell}
	if line := min(int(at.Line), len(lines)); line > 0 {
		place.Line, place.Text = line, lines[line-1]
	}
	refusal, _ := errors.AsType[*diagnostic.Diagnostic](err)
	switch {
	case ctx.Err() != nil:
		return diagnostic.Errorf(diagnostic.Interrupted, "the test was interrupted").At(place)
	case errors.Is(err, errTooLong):
		return diagnostic.Errorf(diagnostic.TestFailed, "%v, which is its limit", errTooLong).At(place).
			Advisef("Look for a loop that never ends, or make fewer checks in one cell.")
	case errors.Is(err, ErrTooLarge), refusal != nil && refusal.Name == diagnostic.TooLarge:
		return diagnostic.Errorf(diagnostic.TooLarge, "%v", cause).At(place)
	}
	return diagnostic.Errorf(diagnostic.TestFailed, "the test stopped: %s", clip(cause.Error(), 500)).At(place).Advisef("%s", pythonAdvice(place.Text))
}

// pythonAdvice helps with a line that would be right in Python.
func pythonAdvice(line string) string {
	switch line = strings.TrimSpace(line); {
	case strings.HasPrefix(line, "assert"):
		return "Tests have no `assert`. Write `expect(got, want)`, which shows both values when they differ."
	case strings.HasPrefix(line, "import "), strings.HasPrefix(line, "from "):
		return "Tests are written in Starlark, which has no `import`. `random_words(n)` gives random numbers."
	case strings.Contains(line, "**"):
		return "Starlark has no `**`. Use a shift, or a loop."
	}
	return ""
}

// A ledger counts checks as a script makes them.
//
// A call that breaks a rule fails the check that follows it, so that one mistake
// is one failure. If another call or the script's end comes first, it is a failure by itself.
type ledger struct {
	Report
	lines    []string
	subjects map[int]string // by line
	patience int64
	latest   *run
	pending  int // the line of the latest call, if it broke a rule and is not yet counted
}

var errGaveUp = errors.New("the test gave up")

type check struct {
	got, want starlark.Value
	about     string
	holds     bool
}

func (l *ledger) noteCall(made *run, line int) error {
	l.settle()
	if l.patience < 0 {
		return errGaveUp
	}
	if l.latest = made; len(made.Problems) > 0 {
		l.pending = line
	}
	if made.Problems.FirstError() != nil {
		l.patience -= made.Instructions
	}
	return nil
}

func (l *ledger) settle() {
	if l.pending != 0 {
		l.fail(l.pending, check{holds: true})
	}
}

func (l *ledger) noteCheck(c check, line func() int) {
	if c.holds && l.pending == 0 {
		l.Passed++
		return
	}
	l.fail(line(), c)
}

func (l *ledger) fail(line int, c check) {
	l.pending = 0
	if l.Failed++; l.Failed > MaxFailures {
		return
	}
	failure, stopped := Failure{Line: line}, false
	if made := l.latest; made != nil {
		failure.Call, stopped = clip(made.written(), 120), made.Problems.FirstError() != nil
		failure.Remarks = l.addProblems(made.Problems)
		if command := made.command(); l.Repeat == "" && len(command) <= maxRepeat {
			l.Repeat = command
		}
	}
	if !c.holds && !stopped {
		failure.Subject, failure.Got, failure.Want = l.subjects[line], show(c.got), show(c.want)
		failure.Remarks = append([]string{clip(c.about, 200), difference(c.got, c.want)}, failure.Remarks...)
	}
	failure.Remarks = slices.DeleteFunc(failure.Remarks, func(remark string) bool { return remark == "" })
	l.Failures = append(l.Failures, failure)
}

// addProblems keeps those with a new cause, and returns the names of all.
func (l *ledger) addProblems(problems diagnostic.List) (names []string) {
	for _, p := range problems {
		known := slices.ContainsFunc(l.Problems, func(q *diagnostic.Diagnostic) bool { return q.Name == p.Name && q.Place.SameLine(p.Place) })
		if !known && (len(l.Problems) < maxProblems || !l.Problems.Has(p.Name)) {
			l.Problems = append(l.Problems, p)
		}
		if !slices.Contains(names, string(p.Name)) {
			names = append(names, string(p.Name))
		}
	}
	return names
}

// findSubjects notes what each expect checks, as in "buffer.value".
func (l *ledger) findSubjects(file *syntax.File) {
	l.subjects = map[int]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && isName(call.Fn, "expect") && len(call.Args) > 0 {
			l.subjects[int(call.Lparen.Line)] = subject(call.Args[0])
		}
		return true
	})
}

func isName(e syntax.Expr, name string) bool {
	id, ok := e.(*syntax.Ident)
	return ok && id.Name == name
}

// subject names an expression that is a name, a member, or a reading of memory.
func subject(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Ident:
		return e.Name
	case *syntax.DotExpr:
		return strings.TrimPrefix(subject(e.X)+"."+e.Name.Name, ".")
	case *syntax.CallExpr:
		if isName(e.Fn, "read_array") || isName(e.Fn, "read_string") {
			return subject(e.Fn) + "(…)"
		}
	}
	return ""
}
