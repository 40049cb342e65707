package linkage

import (
	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// Review returns the findings of a run so far, one for each cause, and leaves
// the machine at the moment where it stood.
func Review(run *machine.Run, program Program, convention *Convention) diagnostic.List {
	return nil
}

// Blame makes the error that stopped a run name the finding that led to it, if one did.
func Blame(fault *diagnostic.Diagnostic, findings diagnostic.List) {
}
