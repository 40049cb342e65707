package workspace

import (
	"path"
	"slices"

	"asmbook/assembler"
	"asmbook/assembler/link"
	"asmbook/kernel/target"
	"asmbook/kernel/view"
	"asmbook/machine/diagnostic"
)

// A part is what one source of a cell defined: the cell's own code, or a file that it loaded.
type part struct {
	id          string
	definitions *assembler.Definitions
}

// partID names a file that the cell loads, or with "" its own code. It is
// empty if the request does not name its cell.
func (e *execution) partID(file string) string {
	if e.request.CellID == "" || file == "" {
		return e.request.CellID
	}
	return e.request.CellID + "\x00" + file
}

// ownParts lists the parts that the cell now has.
func (e *execution) ownParts() []string {
	var ids []string
	if e.cell.hasCode {
		ids = append(ids, e.partID(""))
	}
	for _, c := range e.cell.commands() {
		if c.timing == loads {
			ids = append(ids, e.partID(c.argument))
		}
	}
	return ids
}

// withdraw queues the removal of a cell's parts, except those that are kept.
func (s *session) withdraw(cellID string, kept []string) {
	s.parts[cellID] = slices.DeleteFunc(s.parts[cellID], func(p part) bool {
		if !slices.Contains(kept, p.id) {
			s.withdrawing = append(s.withdrawing, p)
		}
		return !slices.Contains(kept, p.id)
	})
	if len(s.parts[cellID]) == 0 {
		delete(s.parts, cellID)
	}
}

// retire carries out the withdrawals of a cell with no code. A change to the
// program ends the last run, so they wait while that run is being studied.
func (e *execution) retire() error {
	e.withdraw(e.request.CellID, e.ownParts())
	studying := slices.ContainsFunc(e.cell.before, func(c invocation) bool { return c.timing == usesRun })
	if e.last == nil || e.last.over && !studying {
		return e.finishWithdrawals()
	}
	return nil
}

func (e *execution) finishWithdrawals() error {
	if len(e.withdrawing) == 0 {
		return nil
	}
	change, problems := e.program.Link(link.Cell{Deleted: idsOf(e.withdrawing)})
	if e.report(problems...) {
		return errReported
	}
	err := e.apply(change, e.withdrawing)
	if err == nil {
		e.show(summaryOf(change))
	}
	return err
}

func idsOf(parts []part) (ids []string) {
	for _, p := range parts {
		ids = append(ids, p.id)
	}
	return ids
}

// An assembly is a source that is linked, and not yet part of the program.
type assembly struct {
	*link.Change
	unit     *assembler.Unit
	replaces []part
}

// assemble parses and links a source, and changes nothing.
func (e *execution) assemble(source assembler.Source, id string) (assembly, diagnostic.List) {
	a, own := assembly{replaces: slices.Clone(e.withdrawing)}, e.ownParts()
	for _, p := range e.parts[e.request.CellID] {
		if p.id == id || !slices.Contains(own, p.id) {
			a.replaces = append(a.replaces, p)
		}
	}
	options := assembler.Options{Environment: e.inherited(), Files: e.includable(), Directory: path.Dir(source.File), Partial: true, Stop: e.ctx.Done()}
	for _, p := range a.replaces {
		options.Withdrawn = append(options.Withdrawn, p.definitions)
	}
	var problems, more diagnostic.List
	if a.unit, problems = assembler.Parse(e.target.Language(), source, options); a.unit == nil {
		return a, problems
	}
	a.Change, more = e.program.Link(link.Cell{
		Unit: a.unit, ID: id, Deleted: slices.DeleteFunc(idsOf(a.replaces), func(other string) bool { return other == id }),
		Define: e.define, Run: e.runAsWritten, Alias: e.aliases(a.unit), Protected: e.protects, Shared: e.shares, Stop: e.ctx.Done(),
	})
	if problems.FirstError() != nil {
		return a, withUndefined(problems, more, mayAwait(a.unit))
	}
	if e.define && !slices.ContainsFunc(a.unit.Items, func(item assembler.Item) bool { return item.Kind == assembler.LabelItem }) {
		more = append(more, badCommand("%%%%define needs a label to name the subroutine").Advisef("Put one before the first instruction."))
	}
	return a, append(problems, more...)
}

// aliases looks register aliases up as they will be once a unit is adopted.
func (e *execution) aliases(unit *assembler.Unit) func(string) (assembler.Register, bool) {
	own := &assembler.Environment{}
	own.Adopt(unit.Definitions)
	return func(name string) (assembler.Register, bool) {
		if register, ok := own.Alias(name); ok {
			return register, true
		}
		return e.inherited().Alias(name)
	}
}

// runSource does to a source what the cell rules say: it assembles it, links it
// into the notebook, and runs its top-level code after the preparations.
func (e *execution) runSource(source assembler.Source, id string, preparations []invocation) error {
	a, problems := e.assemble(source, id)
	if problems.FirstError() != nil {
		return e.reject(source, problems)
	}
	e.report(problems...)
	if err := e.apply(a.Change, a.replaces); err != nil {
		return err
	}
	e.adopt(source, id, a)
	summary := summaryOf(a.Change)
	if !a.Runs {
		e.show(summary)
		return e.invoke(preparations)
	}
	e.preparing = true
	err := e.invoke(preparations)
	if e.preparing = false; err != nil {
		e.show(summary)
		return err
	}
	e.unexportable = e.edited
	e.begin(e.machine.Snapshot(), func() *run { return &run{Run: e.machine.Start(a.Start, e.terminal), topLevel: true} })
	return e.play(summary)
}

// reject reports a source's errors, and says so if it is sound code for another kind of machine.
func (e *execution) reject(source assembler.Source, problems diagnostic.List) error {
	if e.report(problems...); problems.Has(diagnostic.Interrupted) || problems.Has(diagnostic.TooLarge) {
		return errReported
	}
	guesses := target.Guess(source.Text)
	other := guesses[0]
	if other.Family == e.target.Family || len(guesses) == len(target.Names()) { // the source gives no clue
		return errReported
	}
	if _, more := assembler.Parse(other.Language(), source, assembler.Options{}); more.FirstError() == nil {
		e.show(view.Notice("This looks like " + other.Title + " code, and the machine is `" + e.target.Name + "`. `%machine " + other.Name + "` starts afresh on that one."))
	}
	return errReported
}

// apply changes the program and the machine's memory.
func (e *execution) apply(change *link.Change, replaced []part) error {
	e.endRun()
	if err := e.program.Apply(change, e.machine); err != nil {
		return err
	}
	for _, p := range replaced {
		e.environment.Withdraw(p.definitions)
	}
	if len(replaced) > len(e.withdrawing) {
		e.parts[e.request.CellID] = slices.DeleteFunc(e.parts[e.request.CellID], func(p part) bool { return slices.Contains(replaced, p) })
	}
	e.withdrawing = nil
	return nil
}

// adopt remembers what a source has defined, for later cells and for its withdrawal.
func (e *execution) adopt(source assembler.Source, id string, a assembly) {
	if e.proctor != nil {
		e.environment.Adopt(e.proctor.receive(a, e.request.Answer))
	} else {
		e.environment.Adopt(a.unit.Definitions)
	}
	if id != "" {
		e.parts[e.request.CellID] = append(e.parts[e.request.CellID], part{id, a.unit.Definitions})
	}
	e.latest = diagnostic.Place{File: source.File, Cell: source.Cell}
	if source.File == "" {
		e.texts.add(source.Cell, e.request.Code, e.program)
	}
}

func summaryOf(change *link.Change) view.Summary {
	summary := view.Summary{Removed: change.Removed}
	for _, symbol := range change.Defined {
		summary.Defined = append(summary.Defined, symbol.Name)
	}
	for _, symbol := range change.Replaced {
		summary.Replaced = append(summary.Replaced, symbol.Name)
	}
	for _, wait := range change.Awaited {
		if !slices.Contains(summary.Awaited, wait.Name) {
			summary.Awaited = append(summary.Awaited, wait.Name)
		}
	}
	return summary
}

// cellTexts holds cells' texts by execution count, which is how a debugger names them.
type cellTexts struct {
	byCount map[int]string
	pruneAt int
}

// add records a text. Whenever their number has doubled, it drops the texts of
// cells that nothing in the program comes from any more.
func (t *cellTexts) add(count int, text string, program *link.Program) {
	if len(t.byCount) >= t.pruneAt {
		live, symbols := map[int]string{}, program.Symbols()
		for _, symbol := range symbols {
			live[symbol.Place.Cell] = t.byCount[symbol.Place.Cell]
		}
		t.byCount, t.pruneAt = live, 2*len(live)+64
	}
	t.byCount[count] = text
}
