package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"asmbook/assembler/link"
	"asmbook/kernel/view"
	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// lastRun returns the run that the stepping commands move through.
func (s *session) lastRun() (*run, error) {
	if s.last == nil {
		return nil, badCommand("there is no run to go through").
			Advisef("Run some code or a %%call first. A cell that defines or sets something ends the run before it.")
	}
	return s.last, nil
}

// distance reads the argument of %step or %back.
func (s *session) distance(argument string) (int64, error) {
	if _, err := s.lastRun(); err != nil || argument == "" {
		return 1, err
	}
	return parseCount(argument)
}

func (e *execution) step(argument string) error {
	n, err := e.distance(argument)
	if err != nil || e.atEnd() {
		return err
	}
	before, until := e.machine.Snapshot(), e.last.Count()+n
	stop := e.advance(min(until, e.allowance()))
	arrived := stop.Reason == machine.Limit && e.last.Count() == until
	if arrived || stop.Over() {
		e.show(e.inspector().Position(""))
	}
	e.showResult(stop)
	e.show(e.inspector().Since(before))
	if arrived {
		e.reportNew(e.review())
		return nil
	}
	return e.conclude(stop)
}

func (e *execution) back(argument string) error {
	n, err := e.distance(argument)
	if err != nil {
		return err
	}
	before := e.machine.Snapshot()
	e.last.MoveTo(e.last.Count() - n)
	e.show(e.inspector().Position(""))
	e.show(e.inspector().Since(before))
	return nil
}

func (e *execution) resume(string) error {
	r, err := e.lastRun()
	if err != nil || e.atEnd() {
		return err
	}
	before, from := e.machine.Snapshot(), r.Count()
	stop := e.carryOn(Continue, e.allowance())
	e.show(e.summarize(view.Summary{}, stop, r.Count()-from))
	e.showResult(stop)
	e.show(e.inspector().Since(before))
	return e.conclude(stop)
}

// atEnd reports whether the last run has nowhere to go forwards, and if so says that.
func (e *execution) atEnd() bool {
	end := e.last.over && e.last.Count() == e.last.Frontier()
	if end {
		e.show(view.Notice("The run is already at its end. `%back` goes back through it."))
	}
	return end
}

// advance goes on with the last run until a moment, or until something stops it.
func (e *execution) advance(until int64) machine.Stop {
	e.arm()
	return e.last.Continue(e.ctx, until)
}

// arm gives the last run this request's console, and the breakpoints as they now stand.
func (e *execution) arm() {
	e.last.SetConsole(e.terminal)
	addresses := e.debugging.addresses(e.session)
	for _, b := range e.breakpoints {
		addresses = append(addresses, b.addresses(e.session)...)
	}
	e.machine.SetBreakpoints(addresses)
}

// A breakpoint is kept as it was asked for, so that one on a label follows redefinitions.
type breakpoint struct {
	line  diagnostic.Place // if it is known
	where string           // otherwise, an operand
}

func (b breakpoint) String() string {
	if b.line.Known() {
		return b.line.String()
	}
	return b.where
}

func (b breakpoint) addresses(s *session) []uint32 {
	if b.line.Known() {
		return s.addressesFrom(b.line)
	}
	if address, err := s.value(b.where); err == nil {
		return []uint32{address}
	}
	return nil
}

// maxBreakpointSlide is how many lines of labels and comments a breakpoint moves down to find an instruction.
const maxBreakpointSlide = 50

func (s *session) addressesFrom(line diagnostic.Place) []uint32 {
	for range maxBreakpointSlide {
		if addresses := s.program.Addresses(line); len(addresses) > 0 {
			return addresses
		}
		line.Line++
	}
	return nil
}

var linePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(?:cell\s*)?(\d{1,9})\s*[,: ]\s*)?(?:line\s*)?(\d{1,7})$`)
})

func (e *execution) addBreakpoint(argument string) error {
	_, isLabel := e.symbol(argument)
	switch {
	case argument == "":
	case !isLabel && slices.Contains([]string{"off", "clear", "none"}, strings.ToLower(argument)):
		if removed := len(e.breakpoints); removed > 0 {
			e.breakpoints = nil
			e.show(view.Notice("Removed " + view.Count(removed, "breakpoint") + "."))
			return nil
		}
	default:
		b, err := e.parseBreakpoint(argument)
		if err != nil {
			return err
		}
		if !slices.Contains(e.breakpoints, b) {
			e.breakpoints = append(e.breakpoints, b)
		}
	}
	e.show(e.breakpointList())
	return nil
}

func (s *session) parseBreakpoint(text string) (breakpoint, error) {
	match := linePattern().FindStringSubmatch(text)
	if match == nil {
		return breakpoint{where: text}, s.checkBreakable(text)
	}
	b := breakpoint{line: s.latest}
	if cell, err := strconv.Atoi(match[1]); err == nil {
		b.line = diagnostic.Place{Cell: cell}
	}
	b.line.Line, _ = strconv.Atoi(match[2]) // the pattern holds only digits
	if len(b.addresses(s)) == 0 {
		return b, badCommand("the program has no instruction at %s", b).Advisef("Give a line of code that is still in use, or a label.")
	}
	return b, nil
}

func (s *session) checkBreakable(where string) error {
	if symbol, ok := s.program.Lookup(where); ok && symbol.Kind != link.DataSymbol {
		return nil
	}
	address, err := s.value(where)
	if err != nil {
		return err
	}
	if _, isData := s.program.DataAt(address); isData || !s.program.PlaceAt(address).Known() {
		return badCommand("there is no instruction at %s", where).Advisef("%%list shows the addresses of instructions.")
	}
	return nil
}

func (s *session) breakpointList() view.Block {
	if len(s.breakpoints) == 0 {
		return view.Notice("There are no breakpoints.")
	}
	line := view.Say(view.Plain, "Runs stop at ")
	for i, b := range s.breakpoints {
		if i > 0 {
			line = line.Add(view.Plain, "; ")
		}
		line = line.Add(view.Code, fmt.Sprint(b))
	}
	return view.Note(line.Add(view.Plain, ". ").Add(view.Code, "%break off").Add(view.Plain, " removes all breakpoints."))
}
