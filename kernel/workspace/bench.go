package workspace

import (
	"context"
	"io"
	"strings"

	"asmbook/assembler/flow"
	"asmbook/kernel/script"
	"asmbook/kernel/view"
	"asmbook/machine"
	"asmbook/machine/diagnostic"
	"asmbook/machine/linkage"
)

// CallLimit is how many instructions a call from a script may take.
const CallLimit = 10_000_000

// A bench is the machine on loan to a script, which may change it at will.
type bench struct {
	scriptMachine
	found *machine.Snapshot // nil until the script first changes something
}

// onBench runs a script, and leaves the machine as it found it.
func (w *Workspace) onBench(run func(script.Machine)) {
	b := &bench{scriptMachine: scriptMachine{w}}
	defer b.giveBack()
	run(b)
}

func (b *bench) borrow() {
	if b.found == nil {
		b.found = b.machine.Snapshot()
		b.machine.SetBreakpoints(nil)
		b.machine.SetRules(b.convention.TestRules(b.contracted()))
	}
}

func (b *bench) giveBack() {
	if b.found == nil {
		return
	}
	if b.last != nil {
		b.machine.SetRules(b.last.convention.Rules(b.program))
	}
	b.machine.Restore(b.found)
}

func (b *bench) Place(data script.Data) (uint32, error) {
	b.borrow()
	c := caller{session: b.session, guarded: true}
	return c.pass(data)
}

func (b *bench) Call(ctx context.Context, name string, arguments script.Arguments) (*script.Outcome, error) {
	b.borrow()
	m := b.machine
	*m.Registers() = b.found.Registers
	m.Set(m.ISA.SP, m.R[m.ISA.SP]&^7)
	c, err := b.newCall(name, arguments, b.convention, true)
	if err != nil {
		return nil, err
	}
	console := &recording{input: arguments.Input}
	run := b.start(c, console)
	stop, trespass := b.proctor.oversee(c.entry, run, func() machine.Stop { return run.Continue(ctx, CallLimit) })
	defer b.proctor.dismiss()
	if stop.Reason == machine.Interrupted {
		return nil, ctx.Err()
	}
	outcome := b.outcomeOf(c, run)
	outcome.Output, outcome.Problems = console.output.String(), b.judge(c, run, stop)
	if trespass != nil {
		outcome.Problems = append(outcome.Problems, trespass)
	}
	if fault := outcome.Problems.FirstError(); fault != nil {
		m.Restore(run.Before()) // a call that ran wild may have overwritten anything
		// A few instructions can keep the library busy until the limit, or fill memory.
		if outcome.Wasted = outcome.Instructions; stop.Reason == machine.Limit || fault.Name == diagnostic.TooLarge {
			outcome.Wasted = CallLimit
		}
	}
	return outcome, nil
}

// start calls a subroutine, or runs a program from its entry name, which owes its caller nothing.
func (b *bench) start(c *call, console machine.Console) *machine.Run {
	if _, isSubroutine := b.program.SubroutineAt(c.entry); !isSubroutine && flow.EntryRank(c.name) > 0 {
		return b.machine.Start(c.entry, console)
	}
	return b.machine.StartCall(c.entry, console)
}

func (b *bench) outcomeOf(c *call, run *machine.Run) *script.Outcome {
	m := b.machine
	after := *m.Registers()
	outcome := &script.Outcome{Depth: max(run.MaxDepth(), 1), Instructions: run.Count(), Before: run.Before().Memory().Peek}
	outcome.Register = func(name string) (uint32, bool) {
		defer func(now machine.Registers) { *m.Registers() = now }(*m.Registers())
		*m.Registers() = after
		return b.Register(name)
	}
	outcome.Stack = c.leftOnStack(run)
	if subroutine, _ := b.contracted().SubroutineAt(c.entry); subroutine.Header.Pushes > 0 && len(subroutine.Header.Results) == 0 && len(outcome.Stack) > 0 {
		outcome.Result = outcome.Stack[0]
	} else if len(c.contract.Results) > 0 {
		outcome.Result = after[c.contract.Results[0]]
	}
	var used machine.RegSet
	for _, s := range run.Suspicions() {
		if s.Kind == machine.UnsetUse {
			used |= s.Regs &^ c.registers
		}
	}
	for r := range used.All() {
		outcome.Junk = append(outcome.Junk, script.Assignment{Register: scriptName(m.ISA.Name(r)), Value: script.Number(junkFor(r))})
	}
	return outcome
}

// leftOnStack returns the words from the stack pointer up to where the caller's own stack begins.
func (c *call) leftOnStack(run *machine.Run) (words []uint32) {
	m := run.Machine()
	top, end := m.R[m.ISA.SP], c.stacked.Start+c.stacked.Size
	if top == run.Before().Registers[m.ISA.SP] {
		top = c.stacked.Start // past any home area
	}
	for ; top < end && end-top <= 4*script.MaxElements; top += 4 {
		words = append(words, m.Memory().Peek(top, 4))
	}
	return words
}

// judge returns a call's findings, and the error that kept it from returning.
func (b *bench) judge(c *call, run *machine.Run, stop machine.Stop) diagnostic.List {
	findings := linkage.Review(run, b.contracted(), b.convention)
	fault := b.explain(run, stop)
	switch program := flow.EntryRank(c.name) > 0; {
	case stop.Reason == machine.Limit:
		fault.Message = c.name + " has not returned after " + view.Count(run.Count(), "instruction")
		fault.Advice = "Check that each loop can end."
	case !program && (stop.Reason == machine.Exited || stop.Reason == machine.Finished && b.machine.Depth() > 0):
		fault = b.endedInstead(c, stop).Advisef("End a subroutine with `%s`.", b.convention.Idiom.Return)
	}
	if fault == nil {
		return findings
	}
	linkage.Blame(fault, findings)
	return append(findings, fault)
}

// endedInstead is the error of a call that came to one of the ends that top-level code may have.
func (b *bench) endedInstead(c *call, stop machine.Stop) *diagnostic.Diagnostic {
	switch here := b.program.PlaceAt(stop.PC); {
	case stop.Reason == machine.Exited:
		return diagnostic.Errorf(diagnostic.MissingReturn, "%s made an exit call, which ends the whole program, instead of returning", c.name).At(b.placeOf(stop.PC))
	case here.Known():
		return diagnostic.Errorf(diagnostic.EndlessLoop, "%s came to a branch to itself, and so never returns", c.name).At(here)
	}
	return diagnostic.Errorf(diagnostic.MissingReturn, "%s ran past its last line without returning", c.name).At(b.program.PlaceAt(c.entry))
}

// A recording is the console of one call.
type recording struct {
	input  string
	output strings.Builder
}

func (r *recording) Write(text []byte) (int, error) {
	if r.output.Len()+len(text) > MaxOutput {
		return 0, diagnostic.Errorf(diagnostic.TooLarge, "a call may print %d MiB, and this one would print more", MaxOutput>>20)
	}
	return r.output.Write(text)
}

func (r *recording) ReadLine(context.Context) (string, error) {
	line, rest, found := strings.Cut(r.input, "\n")
	if r.input = rest; !found {
		return line, io.EOF
	}
	return line + "\n", nil
}

// junkFor is what a register holds when a test has put nothing in it. It is far
// from any data, and a multiple of 4, so that using it fails in a plain way.
func junkFor(r machine.Reg) uint32 { return 0xBAD0_0000 + 0x104*uint32(r) }

// scatterJunk fills the registers that are not arguments. One that was given its
// own junk is junk too, which is how a failed test writes the %call that repeats it.
func (c *caller) scatterJunk() {
	m := c.machine
	for r := range (m.ISA.Tracked &^ machine.SetOf(m.ISA.SP, m.ISA.Link)).All() {
		if _, preset := m.Map.Preset[r]; !preset && (!c.registers.Has(r) || m.R[r] == junkFor(r)) {
			m.Set(r, junkFor(r))
			m.Unset(machine.SetOf(r))
		}
	}
	for _, flag := range machine.Flags() {
		m.Registers().SetFlag(flag, flag == machine.FlagN || flag == machine.FlagC)
	}
}

// Guarded data lies in an area of its own, on every machine, with a guard zone on each side.
const (
	guardedStart = 0x3900_0000
	guardedSize  = 64 << 20
	guardSize    = 128
)

// guardedUse is how much of that area is taken. It is part of the machine, as the guards are.
type guardedUse struct{ size uint32 }

func (u *guardedUse) Clone() *guardedUse { return new(*u) }

func (s *session) allocateGuarded(size uint32) (uint32, error) {
	use := machine.StateOf[guardedUse](s.machine)
	start, needed := guardedStart+use.size, (size+2*guardSize+7)&^7
	if use.size += needed; use.size > guardedSize {
		return 0, diagnostic.Errorf(diagnostic.TooLarge, "the strings and lists that a test passes may take %d MiB in all", guardedSize>>20)
	}
	address := start + guardSize
	if err := s.machine.Guard(start, guardSize); err != nil {
		return 0, err
	}
	return address, s.machine.Guard(address+size, needed-guardSize-size)
}
