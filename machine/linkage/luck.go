package linkage

import "asmbook/machine"

// Luck shows only in a replay, which is slow, so it is looked for in a run's first luckSpan instructions.
const luckSpan = 20_000

// soon is how far after a return the use of a register that luck kept intact is looked for.
const soon = 200

// unchanged looks for mistakes that did no harm only because two values happened to be equal.
func (v *review) unchanged(s *machine.Suspicion) {
	f := s.Frame
	for r := range (s.Regs & f.Declared).All() {
		v.resultAsOnEntry(s, r)
	}
	if regs := s.Regs & f.Preserved; regs != 0 {
		v.preservedByLuck(s, regs)
	}
	for _, use := range v.usesSoonAfter(s.At+1, s.Regs&^f.Preserved&^f.Results) {
		if r := use.Regs.First(); !v.carries(r, f.At, s.At+1) {
			v.staleUse(&use, r)
		}
	}
}

// preservedByLuck looks for registers that were restored from the slot of an
// equal one, or were never saved and happened to be given their own value.
func (v *review) preservedByLuck(s *machine.Suspicion, regs machine.RegSet) {
	a, broken := v.follow(s.Frame, s.At+1), *s
	broken.Regs = 0
	for r := range regs.All() {
		l := &a.regs[r]
		unsaved := l.firstWrite.happened && !l.save.happened && !l.copied
		// A change that a second instruction undoes, as an addition does a subtraction, is no luck.
		if l.misfilled(r) || unsaved && (l.firstWrite.pc == l.lastWrite.pc || !v.carries(r, s.Frame.At, s.At+1)) {
			broken.Regs |= machine.SetOf(r)
		}
	}
	if broken.Regs != 0 && !a.upset {
		v.notPreserved(&broken)
	}
}

// usesSoonAfter returns the first use of each register's value, as the executor reports that of a stale one.
func (v *review) usesSoonAfter(moment int64, regs machine.RegSet) (uses []machine.Suspicion) {
	if regs == 0 {
		return nil
	}
	for s := range v.steps(moment, moment+soon) {
		for r := range (s.Reads & regs).All() {
			uses = append(uses, machine.Suspicion{Kind: machine.StaleUse, At: s.At, PC: s.PC, Regs: machine.SetOf(r)})
		}
		if regs &^= s.Reads | s.Writes; regs == 0 {
			break
		}
	}
	return uses
}

// carries reports whether the value in r at one moment comes, through registers or memory, from its value at an earlier one.
func (p *replayer) carries(r machine.Reg, from, to int64) bool {
	regs, words := machine.SetOf(r), map[uint32]bool{}
	for s := range p.steps(from, to) {
		before := regs
		if regs &^= s.Writes; s.Reads&before != 0 {
			regs |= s.Writes
		}
		for _, a := range s.Accesses {
			if a.Store {
				words[a.Address] = before.Has(a.Reg)
			} else if words[a.Address] {
				regs |= machine.SetOf(a.Reg)
			}
		}
	}
	return regs.Has(r)
}
