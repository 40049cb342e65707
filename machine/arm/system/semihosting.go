package system

import (
	"asmbook/machine"
	"asmbook/machine/diagnostic"
	"asmbook/machine/libc"
)

// semihost does the operation in R0, whose parameter is R1 or lies at R1. The
// numbers are those of "Semihosting for AArch32 and AArch64".
func semihost(m *machine.Machine) error {
	operation := m.Use(r0)
	do := semihostingCall(operation)
	if do == nil {
		return diagnostic.Errorf(diagnostic.BadSystemCall, "semihosting operation 0x%X is not emulated", operation).
			Advisef("Put the operation in R0: 3 prints a character, 4 prints a string, 7 reads a character and 0x18 exits.")
	}
	return do.serve(m, "semihosting")
}

func semihostingCall(operation uint32) handler {
	switch operation {
	case 0x01: // SYS_OPEN
		return openTerminal
	case 0x02: // SYS_CLOSE
		return returns(0)
	case 0x03: // SYS_WRITEC
		return func(g *libc.Guest) { g.Print(g.Read(g.Machine.Use(r1), 1)) }
	case 0x04: // SYS_WRITE0
		return func(g *libc.Guest) { g.Print(g.String(g.Machine.Use(r1))) }
	case 0x05: // SYS_WRITE
		return transferBlock((*libc.Guest).WriteFile)
	case 0x06: // SYS_READ
		return transferBlock((*libc.Guest).ReadFile)
	case 0x07: // SYS_READC
		return func(g *libc.Guest) { g.Machine.Set(r0, g.InputCharacter()) }
	case 0x09: // SYS_ISTTY
		return returns(1)
	case 0x0A, 0x0C, 0x0D, 0x0E, 0x0F, 0x12, 0x15: // files, commands and the command line
		return returns(failure)
	case 0x10: // SYS_CLOCK
		return func(g *libc.Guest) { g.Machine.Set(r0, libc.Clock(g.Machine, 100)) }
	case 0x11: // SYS_TIME
		return returns(libc.Now)
	case 0x18: // SYS_EXIT, whose R1 is a reason and not a status
		return func(g *libc.Guest) { g.Fail(machine.ExitStatus(0)) }
	case 0x20: // SYS_EXIT_EXTENDED
		return func(g *libc.Guest) { g.Fail(libc.Exit(parameter(g, 1))) }
	}
	return nil
}

func parameter(g *libc.Guest, index uint32) uint32 { return g.Load(g.Machine.Use(r1) + 4*index) }

// openTerminal opens the one file there is, ":tt". Its mode chooses input, output or errors.
func openTerminal(g *libc.Guest) {
	handle := failure
	if string(g.String(parameter(g, 0))) == ":tt" {
		handle = min(parameter(g, 1)/4, 2)
	}
	g.Machine.Set(r0, handle)
}

// transferBlock returns how many bytes it did not move.
func transferBlock(move func(g *libc.Guest, descriptor, buffer, size uint32) (uint32, bool)) handler {
	return func(g *libc.Guest) {
		size := parameter(g, 2)
		count, _ := move(g, parameter(g, 0), parameter(g, 1), size)
		g.Machine.Set(r0, size-count)
	}
}
