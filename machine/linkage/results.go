package linkage

import (
	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// resultUnset reports declared results that a subroutine never touched.
func (v *review) resultUnset(s *machine.Suspicion) {
	frame := &s.Frame
	sub, _ := v.program.SubroutineAt(frame.Entry)
	for r := range s.Regs.All() {
		// With no heading to say otherwise, a register that the caller has just set is an argument.
		if !sub.Header.HasArguments && v.takes(frame, r) && v.wasPassed(frame, r) {
			continue
		}
		if !v.isNew(cause{diagnostic.ResultNotSet, frame.Entry, r}) {
			continue
		}
		v.isNew(cause{diagnostic.UnsetRegister, 0, r})
		name := v.isa.Name(r)
		use, _ := v.nextUse(r, s.At+1)
		f := v.report(diagnostic.ResultNotSet, s.PC, "%s returned without setting its result %s", v.name(frame), name)
		f.Notef(wholeLine(sub.Place), "its header promises a result in %s", name)
		f.tellAt(s.PC, "this returned with nothing written to it").hurt(use, r, "the caller then used it")
		f.Advisef("Put the result in %s on every path to a return.", name)
	}
}

func (v *review) wasPassed(f *machine.Frame, r machine.Reg) bool {
	if f.Site == v.m.Map.End {
		v.moveTo(0)
		return v.m.IsSet(r) && f.Regs[r] != 0
	}
	return v.callersWrite(f, r).happened
}

// resultRestored looks at a declared result that was reloaded with its value on entry.
func (v *review) resultRestored(s *machine.Suspicion) {
	r, frame := s.Regs.First(), &s.Frame
	c := cause{diagnostic.ResultOverwritten, frame.Entry, r}
	if v.causes[c] {
		return
	}
	l := &v.follow(frame, s.At+1).regs[r]
	// An argument that was only borrowed, as strcpy borrows its destination, is rightly restored.
	borrowed := l.servedSince && v.takes(frame, r)
	if !l.computed.happened || l.lastWrite != l.restore || l.computedAs == frame.Regs[r] || borrowed {
		return
	}
	v.isNew(c)
	v.isNew(cause{diagnostic.UnsetRegister, 0, r})
	name := v.isa.Name(r)
	v.report(c.name, l.restore.pc, "%s restored %s over its own result", v.name(frame), name).
		tell(l.save, "this saved %s", name).tell(l.computed, "this computed the result, %s", number(l.computedAs)).
		tell(l.restore, "this put back %s", number(frame.Regs[r])).
		Advisef("Do not save and restore a register that carries a result: leave %s out of both.", name)
}
