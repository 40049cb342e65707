// Package arm is the ARMv7 instruction sets: A32, Thumb-2 and scalar VFP.
//
// One table row describes each form of an instruction. Encoding, decoding,
// listing, bit-field diagrams and help all read that row, and a decoded
// instruction has named operands, so that each behaviour is lowered to
// micro-operations once. The package knows neither source text, which package
// assembler/arm reads, nor what a system call does.
//
// Section numbers are those of the ARMv7-A Architecture Reference Manual.
package arm

import "strconv"

// A Register is the number of a core register.
type Register uint8

// The registers that have a role.
const (
	SP Register = 13
	LR Register = 14
	PC Register = 15
)

func (r Register) String() string {
	if r >= SP {
		return [...]string{"sp", "lr", "pc"}[r-SP]
	}
	return "r" + strconv.Itoa(int(r))
}

// A Cond is a condition on the flags, numbered as it is encoded (A8.3).
type Cond uint8

// The conditions.
const (
	EQ Cond = iota
	NE
	CS
	CC
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	AL
)

var condNames = [...]string{"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"}

func (c Cond) String() string { return condNames[c] }

// Suffix returns what the condition adds to a mnemonic.
func (c Cond) Suffix() string {
	if c == AL {
		return ""
	}
	return c.String()
}

// Inverse returns the condition that holds when c does not. AL has none.
func (c Cond) Inverse() Cond { return c ^ 1 }

// CondNamed looks up a lower-case condition.
func CondNamed(name string) (Cond, bool) {
	switch name {
	case "hs":
		return CS, true
	case "lo":
		return CC, true
	}
	for c, known := range condNames {
		if name == known {
			return Cond(c), true
		}
	}
	return AL, false
}

// A ShiftType is a way to shift an operand. The first four are numbered as
// they are encoded.
type ShiftType uint8

// The shifts.
const (
	LSL ShiftType = iota
	LSR
	ASR
	ROR
	RRX
)

func (t ShiftType) String() string { return [...]string{"lsl", "lsr", "asr", "ror", "rrx"}[t] }

// ShiftNamed looks up a lower-case shift.
func ShiftNamed(name string) (ShiftType, bool) {
	for t := LSL; t <= RRX; t++ {
		if name == t.String() {
			return t, true
		}
	}
	return LSL, name == "asl"
}

// ITState is what remains of an IT block, as the processor holds it (A2.5.2):
// the next condition in the high four bits, and the rest of the mask below.
// It is zero outside a block.
type ITState uint8

// NewIT returns the state of a block of one instruction.
func NewIT(first Cond) ITState { return ITState(first<<4 | 8) }

// Active reports whether the next instruction is inside a block.
func (it ITState) Active() bool { return it&15 != 0 }

// Cond returns the condition of the next instruction.
func (it ITState) Cond() Cond {
	if !it.Active() {
		return AL
	}
	return min(Cond(it>>4), AL)
}

// Next returns the state after one more instruction.
func (it ITState) Next() ITState {
	if it&7 == 0 {
		return 0
	}
	return it&0xe0 | it<<1&0x1f
}

// Extended returns the state of a block that is longer by one instruction, if
// there is room and the condition is the block's own or its inverse.
func (it ITState) Extended(c Cond) (ITState, bool) {
	end := it & -it & 15
	if end <= 1 || c|1 != it.Cond()|1 {
		return it, false
	}
	return it&^end | end*ITState(c&1) | end>>1, true
}

// Letters returns what follows "it" in the block's mnemonic, such as "te".
func (it ITState) Letters() string {
	letters := ""
	for rest := it.Next(); rest.Active(); rest = rest.Next() {
		letters += [...]string{"t", "e"}[(rest^it)>>4&1]
	}
	return letters
}
