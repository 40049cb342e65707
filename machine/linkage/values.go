package linkage

import (
	"slices"

	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// maxAlike bounds the findings about values of one name, since one habit can cause many.
const maxAlike = 3

// eventAt names the instruction that a suspicion is about.
func (v *review) eventAt(s *machine.Suspicion) event {
	v.moveTo(s.At)
	e := event{happened: true, at: s.At, pc: s.PC, depth: v.m.Depth()}
	if sub, ok := v.program.SubroutineAt(s.PC); ok && sub.Library {
		e.pc = v.m.Frames()[len(v.m.Frames())-1].Site
	}
	return e
}

// onlySaves reports whether the instruction that a suspicion is about reads r just to keep it safe.
func (v *review) onlySaves(s *machine.Suspicion, r machine.Reg) bool {
	frames := v.framesAt(s.At)
	frame, step := &frames[len(frames)-1], v.stepAt(s.At)
	if step == nil {
		return false
	}
	if v.pushes(step, r) {
		return true
	}
	a, stored := transferOf(step, r, true)
	copied := step.Reads == machine.SetOf(r) && step.Writes.Len() == 1 && !step.Writes.Has(r) &&
		len(step.Accesses) == 0 && v.m.R[step.Writes.First()] == step.Before[r]
	if len(frames) == 1 || !copied && (!stored || a.Base == r) {
		return false
	}
	// A copy is a save if the subroutine goes on to change the register, and to put it back.
	return v.follow(frame, v.run.Frontier()).regs[r].firstWrite.happened && v.m.R[r] == frame.Regs[r]
}

func (v *review) unsetUse(s *machine.Suspicion, r machine.Reg) {
	c, name := cause{diagnostic.UnsetRegister, 0, r}, v.isa.Name(r)
	if v.causes[c] || v.count(c.name) == maxAlike || v.onlySaves(s, r) {
		return
	}
	v.isNew(c)
	use, frames := v.eventAt(s), v.framesAt(s.At)
	frame := &frames[len(frames)-1]
	f := v.report(c.name, use.pc, "%s was used before anything had set it", name)
	if len(frames) > 1 && frame.Site != use.pc {
		f.tellAt(frame.Site, "this called %s with nothing in %s", v.name(frame), name)
	}
	f.hurt(use, r, "this used it")
	f.Advisef("Give %s a value first. On a real machine it holds whatever was there before.", name)
}

func (v *review) unsetLoad(s *machine.Suspicion) {
	r, c := s.Regs.First(), cause{diagnostic.UnsetMemory, s.PC, 0}
	if v.causes[c] || v.count(c.name) == maxAlike || !v.isa.Tracked.Has(r) || r == v.isa.Link {
		return
	}
	load, step := v.eventAt(s), v.stepAt(s.At)
	if step == nil || step.Returned && v.convention.Preserved.Has(r) || step.IsReturn && !step.Returned {
		return
	}
	single, stack := len(step.Accesses) == 1, v.inStack(s.Address)
	if v.explained(s.At, step.Reads) {
		return
	}
	use, survives := v.nextUse(r, s.At+1)
	// A restore of what was never saved is for the findings about preserved registers.
	restores := stack && load.depth > 0 && v.convention.Preserved.Has(r) && (!use.happened || use.depth < load.depth)
	if restores || !use.happened && (!survives || !single) {
		return
	}
	v.isNew(c)
	f := v.report(c.name, s.PC, "%s was loaded from 0x%08X, where nothing had been stored", v.isa.Name(r), s.Address).
		tell(load, "this loaded it").hurt(use, r, "this used it")
	if stack {
		f.Advisef("Store to a stack slot before loading from it, and check the offset: each push moves %s.", v.isa.Name(v.isa.SP))
	} else {
		f.Advisef("Check the address: it may be past the end of an array, or a value that was taken for a pointer.")
	}
}

// staleUse looks at the use of a register that a callee had overwritten.
func (v *review) staleUse(s *machine.Suspicion, r machine.Reg) {
	if v.count(diagnostic.StaleRegister) == maxAlike || v.causes[cause{diagnostic.StaleRegister, s.PC, r}] || v.onlySaves(s, r) {
		return
	}
	use, lost := v.eventAt(s), v.lastWrite(r, s.At)
	if !lost.happened {
		return
	}
	// The caller is the innermost frame that was open at both moments.
	now, then, shared := v.framesAt(s.At), v.framesAt(lost.at), 1
	for shared < min(len(now), len(then)) && now[shared].At == then[shared].At {
		shared++
	}
	if shared == len(then) {
		return
	}
	caller, callee := &then[shared-1], &then[shared]
	set := v.callersWrite(callee, r)
	// The caller passes the value on if the reader takes it as an argument, and was given it if it does.
	if len(now) > shared && !v.takes(&now[shared], r) {
		return
	}
	given := shared > 1 && v.takes(caller, r)
	if !given && (!set.happened || set.at < caller.At) || !v.isNew(cause{diagnostic.StaleRegister, callee.Site, r}) {
		return
	}
	v.isNew(cause{diagnostic.StaleRegister, s.PC, r})
	name := v.isa.Name(r)
	f := v.report(diagnostic.StaleRegister, use.pc, "%s overwrote %s, which its caller still needed", v.name(callee), name).
		tell(set, "this set %s", name).tell(lost, "this overwrote it, as any callee may").hurt(use, r, "this used it after the call")
	idiom, regs := v.convention.Idiom, machine.SetOf(r)
	f.Advisef("Keep the value in a preserved register, or save it: %s before the call, and %s after.", f.quoted(idiom.Save(regs)), f.quoted(idiom.Restore(regs)))
	if sub, ok := v.program.SubroutineAt(callee.Entry); ok && !sub.Library {
		f.Advice += " If it is a result, say so in the header: " + v.header(callee.Entry, "Return: "+name)
	}
}

// takes reports whether a register is one of a frame's arguments.
func (v *review) takes(f *machine.Frame, r machine.Reg) bool {
	return slices.Contains(v.convention.ContractAt(v.program, f.Entry).Arguments, r)
}

func (v *review) dangerousUse(s *machine.Suspicion) {
	for r := range s.Regs.All() {
		if name := v.isa.Name(r); v.isNew(cause{diagnostic.DangerousRegister, 0, r}) {
			v.report(diagnostic.DangerousRegister, s.PC, "%s is not for programs to use, under the %s convention", name, v.convention.Name).
				tellAt(s.PC, "this uses it, and the assembler or the system may change it at any moment").Advisef("Use another register.")
		}
	}
}
