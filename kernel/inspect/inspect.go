// Package inspect works out what a cell shows, from a machine, the history of
// its last run and the linked program. It decides what is worth showing and
// what it means; package view decides how it looks.
//
// It knows no instruction set. It replays runs, but always leaves the machine
// where it stood, and bounds its time and its results however long the run.
package inspect

import (
	"sort"

	"asmbook/assembler/link"
	"asmbook/kernel/view"
	"asmbook/machine"
	"asmbook/machine/linkage"
)

// A picture steps one by one through at most the first maxScanned instructions
// of a run, and the last lastWindow.
const maxScanned, lastWindow = 200_000, 10_000

// An Inspector looks at one machine.
type Inspector struct {
	Machine    *machine.Machine
	Program    *link.Program
	Convention *linkage.Convention

	// Run is the machine's last run, or nil if that can no longer be replayed.
	// Methods that show a run need it.
	Run *machine.Run
	// Given names data outside the program, such as the strings that %call passes.
	Given []link.Symbol
	// Claimed is the stack that %call took for the run, and gives back at its end.
	// Stacked is the part of that which holds arguments.
	Claimed, Stacked machine.Range
}

// Changes returns what the run has changed so far: registers, stack and data.
func (in Inspector) Changes() view.Block {
	before := in.Run.Before()
	return view.Blocks{in.changedRegisters(before), in.usedStack(), in.changedData(before)}
}

// ChangesWithoutStack is Changes for a cell that pictures the stack already.
func (in Inspector) ChangesWithoutStack() view.Block {
	before := in.Run.Before()
	return view.Blocks{in.changedRegisters(before), in.changedData(before)}
}

// Since returns what differs from another moment, and the stack if it holds anything.
func (in Inspector) Since(before *machine.Snapshot) view.Block {
	return view.Blocks{in.changedRegisters(before), unlessEmpty(in.Stack()), in.changedData(before)}
}

func (in Inspector) isa() *machine.ISA { return in.Machine.ISA }

func (in Inspector) sp() uint32 { return in.Machine.R[in.isa().SP] }

// bookmark returns a function that puts the machine back where it stands now.
func (in Inspector) bookmark() (restore func()) {
	here := in.Machine.Snapshot()
	return func() { in.Machine.Restore(here) }
}

// replay steps up to a moment, until visit returns false.
func (in Inspector) replay(until int64, visit func(*machine.Step) bool) {
	for in.Run.Count() < until {
		if step := in.Run.Step(); step == nil || !visit(step) {
			return
		}
	}
}

// approach seeks to shortly before a moment at which reached turns true. It is
// false at from, and true at to.
func (in Inspector) approach(from, to, within int64, reached func() bool) {
	stretch := sort.Search(int((to-from)/within), func(i int) bool {
		in.Run.MoveTo(from + int64(i+1)*within)
		return reached()
	})
	in.Run.MoveTo(from + int64(stretch)*within)
}

// ends returns a list's first and last few, if it has more than most.
func ends[T any](list []T, most, few int) (head, tail []T) {
	if len(list) <= most {
		return list, nil
	}
	return list[:few], list[len(list)-few:]
}
