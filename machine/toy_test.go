package machine

import (
	"context"
	"encoding/binary"
	"io"
	"strings"
)

// The toy machine's instructions are words that index a table, so tests can
// write micro-operations directly and programs can still overwrite their code.
const (
	toySP, toyLink Reg = 13, 14

	toyCode, toyData, toyStack, toyEnd = 0x1000, 0x10000, 0x4000000, 0xFFFFFFF0
)

type line func(in *Instruction)

func ops(list ...Op) line { return func(in *Instruction) { in.Emit(list...) } }

func when(c Condition, l line) line {
	return func(in *Instruction) { in.When = c; l(in) }
}

func service(do Service) line { return func(in *Instruction) { in.Serve(do) } }

func at(index int) uint32 { return toyCode + 4*uint32(index) }

func set(d Reg, value uint32) line { return ops(Op{Code: Move, D: d, B: Zero, Imm: value}) }

func with(code Code, d, a Reg, imm int32) line {
	return ops(Op{Code: code, D: d, A: a, B: Zero, Imm: uint32(imm)})
}

func jumpLine(index int) line { return ops(Op{Code: Jump, Imm: at(index)}) }
func callLine(index int) line { return ops(Op{Code: Call, D: toyLink, Imm: at(index)}) }

var (
	back     = ops(Op{Code: Return, A: toyLink})
	halt     = ops(Op{Code: Jump, Imm: toyEnd})
	pushLink = ops(Op{Code: StoreMany, A: toySP, C: 256 - 4, Imm: 1 << toyLink}, Op{Code: Subtract, D: toySP, A: toySP, B: Zero, Imm: 4})
	popLink  = ops(Op{Code: LoadMany, A: toySP, Imm: 1 << toyLink}, Op{Code: Add, D: toySP, A: toySP, B: Zero, Imm: 4})
)

func toy(program ...line) *Machine {
	isa := &ISA{Tracked: Span(0, toyLink), SP: toySP, Link: toyLink, Unaligned: true}
	isa.Decode = func(memory *Memory, pc uint32, _ uint8, in *Instruction) {
		in.Size = 4
		if index := memory.Peek(pc, 4) - 1; index < uint32(len(program)) {
			program[index](in)
		} else {
			halt(in)
		}
	}
	m := New(isa, &Map{Code: toyCode, Data: toyData, StackTop: toyStack, End: toyEnd, NullGuard: 0x100})
	var code []byte
	for i := range program {
		code = binary.LittleEndian.AppendUint32(code, uint32(i+1))
	}
	if err := m.Write(toyCode, code); err != nil {
		panic(err)
	}
	preserved := Span(4, 11)
	m.SetRules(Rules{Preserved: preserved, Promise: func(uint32) Promise { return Promise{Preserved: preserved, Results: Span(0, 1)} }})
	return m
}

func runToy(console Console, limit int64, program ...line) (*Run, Stop) {
	r := toy(program...).Start(toyCode, console)
	return r, r.Continue(context.Background(), limit)
}

type script struct {
	strings.Builder
	lines []string
	asked int
}

func (s *script) ReadLine(context.Context) (string, error) {
	if s.asked++; s.asked > len(s.lines) {
		return "", io.EOF
	}
	return s.lines[s.asked-1], nil
}
