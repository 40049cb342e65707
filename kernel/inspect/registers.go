package inspect

import (
	"math"
	"slices"
	"sync"
	"unicode"

	"asmbook/kernel/view"
	"asmbook/machine"
	"asmbook/machine/libc"
)

// Registers returns every register, but of the floating-point ones only those in use.
func (in Inspector) Registers() view.Registers {
	now := in.Machine.Registers()
	shown := in.reading(&machine.Registers{}, func(r machine.Register) bool {
		return r.Kind == machine.Integer || r.Kind == machine.ProgramCounter || BitsOf(now, r) != 0
	})
	return view.Registers{All: true, Rows: in.withCharacters(in.rows(shown, now)), Flags: in.flags(now)}
}

// Register returns one register's value.
func (in Inspector) Register(r machine.Register) view.Registers {
	now := in.Machine.Registers()
	if IsFlag(r) {
		return view.Registers{All: true, Rows: []view.Register{{Name: r.Name, After: view.Value{Bits: BitsOf(now, r), Type: view.Byte}}}}
	}
	return view.Registers{All: true, Rows: in.withCharacters(in.rows([]machine.Register{r}, now))}
}

func (in Inspector) changedRegisters(before *machine.Snapshot) view.Block {
	old, now := &before.Registers, in.Machine.Registers()
	changed := in.reading(old, func(r machine.Register) bool {
		return r.Kind != machine.ProgramCounter && BitsOf(old, r) != BitsOf(now, r)
	})
	table := view.Registers{Flags: in.flags(old)}
	for i, row := range in.withCharacters(in.rows(changed, old)) {
		if slot := changed[i].Slot; slot == in.isa().SP {
			row.Remark = movement(int32(now[slot] - old[slot]))
		} else if changed[i].Kind == machine.Integer && !row.After.Pointer {
			row.After = in.asUsed(slot, row.After)
		}
		if in.holdsJunk(changed[i]) {
			table.Junk = append(table.Junk, row)
		} else {
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

// asUsed labels a number that is too small to be taken for an address, if the
// run has just jumped to it or reached its data through that register.
func (in Inspector) asUsed(reg machine.Reg, v view.Value) view.Value {
	word := uint32(v.Bits)
	data, isData := in.dataNear(word)
	label := in.Program.LabelAt(word)
	if word == 0 || word >= smallestPointer || !isData && label == "" {
		return v
	}
	reaches := func(a machine.Access) bool { return a.Base == reg && a.Address-data.Address < data.Size }
	in.recently(func(step *machine.Step) {
		if isData && slices.ContainsFunc(step.Accesses, reaches) {
			v = view.Value{Bits: v.Bits, Pointer: true, Label: offsetFrom(data, word)}
		} else if step.Branched && step.Next == word && step.Reads == machine.SetOf(reg) && !step.Conditional {
			v = view.Value{Bits: v.Bits, Pointer: true, Label: label}
		}
	})
	return v
}

// holdsJunk reports whether a library routine has overwritten a register. It
// does several at once, which tells its junk from a program's own constant.
func (in Inspector) holdsJunk(r machine.Register) bool {
	if r.Kind != machine.Integer || in.Machine.R[r.Slot] != libc.Junk || !in.Convention.Scratch().Has(r.Slot) {
		return false
	}
	return slices.ContainsFunc(slices.Collect(in.Convention.Scratch().All()), func(other machine.Reg) bool {
		return other != r.Slot && in.Machine.R[other] == libc.Junk
	})
}

// movement says how far the stack pointer went, unless it went to another stack.
func movement(distance int32) string {
	switch {
	case distance < -machine.StackSize || distance > machine.StackSize:
		return ""
	case distance < 0:
		return view.Count(uint32(-distance), "byte") + " lower"
	}
	return view.Count(uint32(distance), "byte") + " higher"
}

// IsFlag reports whether a register is a single bit.
func IsFlag(r machine.Register) bool { return r.Kind == machine.Flag || r.Kind == machine.StatusBit }

// BitsOf returns a register's value; of a flag, 0 or 1. The program counter is not among regs.
func BitsOf(regs *machine.Registers, r machine.Register) uint64 {
	switch {
	case r.Slot >= machine.Zero:
		return 0
	case r.Kind == machine.Flag && regs.Flag(r.Slot):
		return 1
	case r.Kind == machine.Flag:
		return 0
	case r.Kind == machine.StatusBit:
		return uint64(regs[r.Slot] >> r.Bit & 1)
	case r.Kind == machine.Double:
		return uint64(regs[r.Slot+1])<<32 | uint64(regs[r.Slot])
	}
	return uint64(regs[r.Slot])
}

func (in Inspector) registerValue(regs *machine.Registers, r machine.Register) view.Value {
	bits := BitsOf(regs, r)
	switch r.Kind {
	case machine.Single:
		return view.Value{Bits: bits, Type: view.Single}
	case machine.Double:
		return view.Value{Bits: bits, Type: view.Double}
	case machine.Integer:
		return in.valueIn(r.Slot, uint32(bits))
	case machine.ProgramCounter:
		v := view.Value{Bits: uint64(in.Machine.PC() &^ 1), Pointer: true}
		if place := in.next(); place.Known() {
			v.Label = place.String()
		}
		return v
	}
	return view.Value{Bits: bits}
}

func (in Inspector) rows(registers []machine.Register, old *machine.Registers) []view.Register {
	rows := make([]view.Register, len(registers))
	for i, r := range registers {
		after := in.registerValue(in.Machine.Registers(), r)
		rows[i] = view.Register{
			Name: r.Name, Alias: r.Number, Before: view.Value{Bits: BitsOf(old, r), Type: after.Type}, After: after,
			Address: r.Kind == machine.ProgramCounter || r.Slot == in.isa().SP || after.Return,
		}
	}
	return rows
}

// withCharacters shows values as characters where that helps: letters always,
// and digits and punctuation if the run has just been handling characters.
func (in Inspector) withCharacters(rows []view.Register) []view.Register {
	handling := sync.OnceValue(func() (found bool) {
		in.recently(func(step *machine.Step) { found = found || in.handlesCharacters(step) })
		return found
	})
	for i, row := range rows {
		if v := withCharacter(row.After); v != row.After && (unicode.IsLetter(rune(v.Bits)) || handling()) {
			rows[i].After = v
		}
	}
	return rows
}

// recently replays the last few steps of the run, if there is one.
func (in Inspector) recently(visit func(*machine.Step)) {
	if in.Run == nil {
		return
	}
	defer in.bookmark()()
	now := in.Run.Count()
	in.Run.MoveTo(now - recentSteps)
	in.replay(now, func(step *machine.Step) bool {
		visit(step)
		return true
	})
}

// flags returns the condition flags, and any other status bit that is or was set.
func (in Inspector) flags(old *machine.Registers) (flags []view.Flag) {
	for _, r := range in.isa().Registers {
		if !IsFlag(r) {
			continue
		}
		flag := view.Flag{Name: r.Name, Before: BitsOf(old, r) != 0, After: BitsOf(in.Machine.Registers(), r) != 0}
		if r.Kind == machine.Flag || flag.Before || flag.After {
			flags = append(flags, flag)
		}
	}
	return flags
}

// reading returns the wanted registers other than flags, with each pair of
// floating-point words read as it was written: as a double or as two singles.
// Where there is no telling, it gives both.
func (in Inspector) reading(old *machine.Registers, wanted func(machine.Register) bool) []machine.Register {
	registers := in.matching(wanted)
	if !slices.ContainsFunc(registers, func(r machine.Register) bool { return r.Kind == machine.Double }) {
		return registers
	}
	written := in.recentWidths()
	return in.atWidths(registers, func(pair machine.Reg) (singles, double bool) {
		if double, known := written[pair]; known {
			return !double, double
		}
		now := in.Machine.Registers()
		double = now[pair+1] != old[pair+1]
		return !double || plausibleSingle(now[pair]), double
	})
}

func (in Inspector) matching(wanted func(machine.Register) bool) (registers []machine.Register) {
	for _, r := range in.isa().Registers {
		if !IsFlag(r) && wanted(r) {
			registers = append(registers, r)
		}
	}
	return registers
}

// atWidths drops the doubles that are singles, and the singles that are halves of doubles.
func (in Inspector) atWidths(registers []machine.Register, widths func(pair machine.Reg) (singles, double bool)) []machine.Register {
	return slices.DeleteFunc(registers, func(r machine.Register) bool {
		switch r.Kind {
		case machine.Single:
			singles, _ := widths(r.Slot &^ 1)
			return !singles
		case machine.Double:
			hasSingles := slices.ContainsFunc(in.isa().Registers, func(s machine.Register) bool { return s.Kind == machine.Single && s.Slot == r.Slot })
			_, double := widths(r.Slot)
			return hasSingles && !double
		}
		return false
	})
}

// plausibleSingle reports whether a word could well be a float, rather than the low half of a double.
func plausibleSingle(word uint32) bool {
	size := math.Abs(float64(math.Float32frombits(word)))
	return size == 0 || size > 1e-9 && size < 1e9
}

// recentWidths says which pairs of floating-point words the run's last
// instructions wrote as doubles, and which as singles.
func (in Inspector) recentWidths() map[machine.Reg]bool {
	widths := map[machine.Reg]bool{}
	in.recently(func(step *machine.Step) {
		for slot := machine.Float; slot < machine.FlagN; slot++ {
			if step.Before[slot] != in.Machine.R[slot] && step.Routine == nil {
				widths[slot&^1] = in.wroteDouble(step, slot&^1)
			}
		}
	})
	return widths
}

// wroteDouble also knows a service's double, by both its halves changing at once.
func (in Inspector) wroteDouble(step *machine.Step, pair machine.Reg) bool {
	now := in.Machine.Registers()
	both := step.Before[pair] != now[pair] && step.Before[pair+1] != now[pair+1]
	return in.describe(step.PC).Double || both && len(step.Accesses) == 0
}

func (in Inspector) describe(pc uint32) machine.Description {
	const longest = 4
	description, _ := in.isa().Describe(in.Machine.Memory().Read(pc&^1, longest), pc)
	return description
}
