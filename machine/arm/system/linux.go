package system

import (
	"asmbook/machine"
	"asmbook/machine/diagnostic"
	"asmbook/machine/libc"
)

// A failed Linux call returns its errno, negated.
const (
	noSuchFile = -2 & 0xFFFF_FFFF
	badFile    = -9 & 0xFFFF_FFFF
)

func linuxCall(number uint32) (name string, do handler) {
	switch number {
	case 1, 248:
		return "exit", func(g *libc.Guest) { g.Fail(libc.Exit(g.Machine.R[r0])) } // many programs leave R0 unset
	case 3:
		return "read", transfer((*libc.Guest).ReadFile)
	case 4:
		return "write", transfer((*libc.Guest).WriteFile)
	case 5, 8, 322:
		return "open", returns(noSuchFile)
	case 6:
		return "close", returns(0)
	case 45:
		return "brk", brk
	case 162:
		return "nanosleep", returns(0)
	}
	return "", nil
}

func linux(m *machine.Machine, number uint32) error {
	name, do := linuxCall(number)
	if do == nil {
		return diagnostic.Errorf(diagnostic.BadSystemCall, "Linux system call %d is not emulated", int32(number)).
			Advisef("Put the call's number in R7: 1 is exit, 3 is read, 4 is write and 45 is brk.")
	}
	return do.serve(m, name)
}

func returns(value uint32) handler {
	return func(g *libc.Guest) { g.Machine.Set(r0, value) }
}

func transfer(move func(g *libc.Guest, descriptor, buffer, size uint32) (uint32, bool)) handler {
	return func(g *libc.Guest) {
		m := g.Machine
		count, ok := move(g, m.Use(r0), m.Use(r1), m.Use(r2))
		if !ok {
			count = badFile
		}
		m.Set(r0, count)
	}
}

// programBreak is how many bytes brk has handed out.
type programBreak struct{ size uint32 }

func (b *programBreak) Clone() *programBreak { return new(*b) }

// brk moves the break if it can, and returns where it then is.
func brk(g *libc.Guest) {
	m := g.Machine
	state := machine.StateOf[programBreak](m)
	if size := m.Use(r0) - breakStart; size <= breakEnd-breakStart {
		if size > state.size {
			g.Fail(m.Reserve(breakStart+state.size, size-state.size))
		}
		state.size = size
	}
	m.Set(r0, breakStart+state.size)
}
