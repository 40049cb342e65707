package vfp

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"asmbook/internal/testtool"
)

var cases = flag.Int("cases", 8000, "how many operands to compare with Unicorn for each instruction")

// state is D0, D1, D2 and the FPSCR.
type state [4]uint64

// An operation is an A32 instruction, and what it should leave in D0.
type operation struct {
	name   string
	word   uint32
	from   Format // of the operands; zero for integers
	result uint64 // the bits of D0 that it writes
	fixed  FPSCR  // modes to leave at zero
	apply  func(s *FPSCR, d0, d1, d2 uint64) uint64
}

const word = 1<<32 - 1

func operations(f Format) []operation {
	whole := uint64(1)<<f - 1
	binary := func(name string, encoding uint32, do func(*FPSCR, Format, uint64, uint64) uint64) operation {
		return operation{name, encoding, f, whole, 0, func(s *FPSCR, _, a, b uint64) uint64 { return do(s, f, a, b) }}
	}
	compare := func(name string, encoding uint32, anyNaN bool) operation {
		return operation{name, encoding, f, 0, 0, func(s *FPSCR, _, a, b uint64) uint64 { s.Compare(f, a, b, anyNaN); return 0 }}
	}
	signed, unsigned := Fixed{Size: 32}, Fixed{Size: 32, Unsigned: true}
	other := Single + Double - f
	all := []operation{
		binary("vadd", 0xee310a02, (*FPSCR).Add),
		binary("vsub", 0xee310a42, (*FPSCR).Sub),
		binary("vmul", 0xee210a02, (*FPSCR).Mul),
		binary("vdiv", 0xee810a02, (*FPSCR).Div),
		compare("vcmp", 0xeeb41a42, false),
		compare("vcmpe", 0xeeb41ac2, true),
		{"vfma", 0xeea10a02, f, whole, 0, func(s *FPSCR, c, a, b uint64) uint64 { return s.MulAdd(f, c, a, b) }},
		{"vsqrt", 0xeeb10ac1, f, whole, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.Sqrt(f, a) }},
		{"vcvt.other", 0xeeb70ac1, f, 1<<other - 1, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.Convert(other, f, a) }},
		{"vcvt.s32", 0xeebd0ac1, f, word, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.ToFixed(signed, f, a, TowardZero) }},
		{"vcvt.u32", 0xeebc0ac1, f, word, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.ToFixed(unsigned, f, a, TowardZero) }},
		{"vcvtr.s32", 0xeebd0a41, f, word, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.ToFixed(signed, f, a, s.Rounding()) }},
		{"vcvtr.u32", 0xeebc0a41, f, word, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.ToFixed(unsigned, f, a, s.Rounding()) }},
		{"vcvt.s16 #5", 0xeebe0a65, f, whole, 0, func(s *FPSCR, a, _, _ uint64) uint64 { return s.ToFixed(Fixed{16, 5, false}, f, a, TowardZero) }},
		{"vcvt.u32 #32", 0xeebf0ac0, f, whole, 0, func(s *FPSCR, a, _, _ uint64) uint64 { return s.ToFixed(Fixed{32, 32, true}, f, a, TowardZero) }},
		{"vcvt from s32", 0xeeb80ac1, 0, whole, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.FromFixed(f, signed, a, s.Rounding()) }},
		{"vcvt from u32", 0xeeb80a41, 0, whole, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.FromFixed(f, unsigned, a, s.Rounding()) }},
		// Unicorn lets the FPSCR round these two, where the manual says to nearest.
		{"vcvt from s16 #5", 0xeeba0a65, 0, whole, RoundingMode, func(s *FPSCR, a, _, _ uint64) uint64 { return s.FromFixed(f, Fixed{16, 5, false}, a, ToNearest) }},
		{"vcvt from u32 #9", 0xeebb0aeb, 0, whole, RoundingMode, func(s *FPSCR, a, _, _ uint64) uint64 { return s.FromFixed(f, Fixed{32, 9, true}, a, ToNearest) }},
	}
	for i := range all {
		all[i].name += fmt.Sprintf(" (f%d)", f)
		all[i].word |= uint32(f/Double) << 8
	}
	return all
}

var halfOperations = []operation{
	{"vcvtb.f16.f32", 0xeeb30a41, Single, 0xffff, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.Convert(Half, Single, a) }},
	{"vcvtb.f32.f16", 0xeeb20a41, Half, word, 0, func(s *FPSCR, _, a, _ uint64) uint64 { return s.Convert(Single, Half, a) }},
}

// operand favours the edges: extreme exponents, and fractions that are runs of bits.
func operand(random *rand.Rand, f Format) uint64 {
	run := ^uint64(0) >> random.IntN(65) << random.IntN(64)
	pattern := []uint64{0, run, ^run, random.Uint64(), random.Uint64() << random.IntN(64)}[random.IntN(5)]
	if f == 0 {
		return pattern
	}
	top, near := f.topExponent(), random.IntN(3)
	field := []int{0, near, top, top - near, f.bias() + near, f.bias() + random.IntN(70) - 30, f.bias()/2 + near, random.IntN(top)}[random.IntN(8)]
	return f.zero(random.IntN(2) == 0) | uint64(field&top)<<f.fractionBits() | pattern&(1<<f.fractionBits()-1)
}

func (op operation) randomStates(random *rand.Rand) []state {
	states := make([]state, *cases)
	for i := range states {
		s := state{operand(random, op.from), operand(random, op.from), operand(random, op.from)}
		if op.from >= Single && i%4 == 0 { // so that a fused multiply-add cancels
			s[0] = op.from.Neg(new(FPSCR).Mul(op.from, s[1], s[2])) ^ random.Uint64N(2)
		}
		if i%3 != 0 {
			s[3] = uint64(FPSCR(random.Uint32()) & (RoundingMode | FlushToZero | DefaultNaN | AlternativeHalf) &^ op.fixed)
		}
		states[i] = s
	}
	return states
}

type job struct {
	Word   uint32
	States []byte
}

func TestResultsAndFlagsMatchUnicorn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := append(append(operations(Single), operations(Double)...), halfOperations...)
	before, jobs := make([][]state, len(all)), make([]job, len(all))
	for i, op := range all {
		before[i] = op.randomStates(random)
		encoded, _ := binary.Append(nil, binary.LittleEndian, before[i])
		jobs[i] = job{op.word, encoded}
	}
	for i, encoded := range testtool.Unicorn[[][]byte](t, "testdata/oracle.py", jobs) {
		after := make([]state, *cases)
		if _, err := binary.Decode(encoded, binary.LittleEndian, after); err != nil {
			t.Fatal(err)
		}
		all[i].check(t, before[i], after)
	}
}

func (op operation) check(t *testing.T, before, after []state) {
	for i, in := range before {
		status := FPSCR(in[3])
		got, want := op.apply(&status, in[0], in[1], in[2])&op.result, after[i][0]&op.result
		if got != want || status != FPSCR(after[i][3]) {
			t.Errorf("%s on %#x gave %#x with FPSCR %#x, want %#x with %#x", op.name, in, got, status, want, after[i][3])
			return
		}
	}
}

func BenchmarkDefaultMode(b *testing.B) {
	var s FPSCR
	x, rate := math.Float64bits(1), math.Float64bits(0.999)
	for b.Loop() {
		x = s.Add(Double, s.Mul(Double, x, rate), rate)
	}
}
