package linkage

import (
	"fmt"
	"slices"

	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// Blame makes the error that stopped a run name the finding that led to it, if one did.
func Blame(fault *diagnostic.Diagnostic, findings diagnostic.List) {
	for _, d := range slices.Backward(findings) {
		if fault != nil && d.Fatal {
			fault.Advice = fmt.Sprintf("The cause is the %s warning at %s: fix that first.", d.Name, d.Place)
			return
		}
	}
}

// recentSteps is how far before the end of a run a bad value is followed.
const recentSteps = 20_000

// ledToStop reports whether the use of a bad value in r is why the run failed:
// the failing access took its address from it, or the endless loop keeps using it.
func (v *review) ledToStop(use event, r machine.Reg) (led bool) {
	stop, end := v.run.Last(), v.run.Frontier()
	switch {
	case stop.Over() || stop.Reason == machine.Breakpoint:
		return false
	case use.at == end:
		return true
	case stop.Access != nil && end-use.at < recentSteps:
		tainted := machine.SetOf(r)
		for s := range v.steps(use.at, end) {
			if s.Reads&tainted != 0 {
				tainted |= s.Writes
			} else {
				tainted &^= s.Writes
			}
		}
		return tainted.Has(stop.Access.Base)
	case stop.Reason == machine.Faulted && stop.Fault.Name != diagnostic.StackOverflow:
		return false
	}
	for s := range v.steps(max(end-recentSteps, use.at+1), end) {
		if s.PC == use.pc {
			return true
		}
	}
	return false
}
