package linkage

import (
	"slices"

	"asmbook/machine"
)

// Correct code handles bits that nothing has set when it copies a structure
// with its padding, or fills in a word one field at a time.

// fieldSteps is how many instructions may lie between the load of a word of bit fields and its store.
const fieldSteps = 32

// compiled reports whether the code at pc may be a compiler's: it is declared a function, and has no contract.
func (v *review) compiled(pc uint32) bool {
	s, _ := v.program.SubroutineAt(pc)
	return s.Declared && !s.Header.HasArguments && !s.Header.HasResults
}

// passesOn reports whether a load of unset memory only serves to copy it, or to change some of its bits.
func (v *review) passesOn(load *machine.Suspicion, use event) bool {
	if !use.happened {
		return v.compiled(load.PC)
	}
	step := v.stepAt(use.at)
	if step == nil {
		return false
	}
	if a, stored := transferOf(step, load.Regs.First(), true); stored && a.Base != a.Reg {
		return v.compiled(load.PC)
	}
	return v.masks(use.pc) && (v.compiled(load.PC) || v.storesBack(load))
}

func (v *review) storesBack(load *machine.Suspicion) bool {
	for s := range v.steps(load.At, load.At+fieldSteps) {
		if slices.ContainsFunc(s.Accesses, func(a machine.Access) bool { return a.Store && a.Address == load.Address }) {
			return true
		}
	}
	return false
}

// packsFields reports whether the instruction at a moment is a compiler's, setting part of a register.
func (v *review) packsFields(moment int64) bool {
	step := v.stepAt(moment)
	return step != nil && v.compiled(step.PC) && step.Reads&step.Writes != 0 && v.masks(step.PC)
}

// masks reports whether the instruction at pc sets or clears some of a register's bits.
func (v *review) masks(pc uint32) bool {
	return slices.ContainsFunc(v.decode(pc).Ops, func(op machine.Op) bool {
		return op.Code == machine.And || op.Code == machine.AndNot || op.Code == machine.Or
	})
}
