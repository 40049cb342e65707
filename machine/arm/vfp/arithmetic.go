package vfp

import "math"

// Add returns a + b.
func (s *FPSCR) Add(f Format, a, b uint64) uint64 {
	x, y := f.widen(a), f.widen(b)
	if pattern, r, ok := s.native(f, x+y); ok {
		// One of the two differences is exact, whichever operand is larger.
		return s.finish(pattern, r-x == y && r-y == x)
	}
	return s.pack(f, s.sum(s.unpack(f, a), s.unpack(f, b)))
}

// Sub returns a - b.
func (s *FPSCR) Sub(f Format, a, b uint64) uint64 {
	if f.Abs(b) <= f.infinity(false) { // a NaN keeps its sign
		b = f.Neg(b)
	}
	return s.Add(f, a, b)
}

// Mul returns a × b.
func (s *FPSCR) Mul(f Format, a, b uint64) uint64 {
	x, y := f.widen(a), f.widen(b)
	if pattern, r, ok := s.native(f, x*y); ok {
		return s.finish(pattern, math.FMA(x, y, -r) == 0)
	}
	return s.pack(f, s.product(s.unpack(f, a), s.unpack(f, b)))
}

// Div returns a / b.
func (s *FPSCR) Div(f Format, a, b uint64) uint64 {
	x, y := f.widen(a), f.widen(b)
	if pattern, r, ok := s.native(f, x/y); ok && math.Abs(x) > smallestChecked {
		return s.finish(pattern, math.FMA(r, y, -x) == 0)
	}
	return s.pack(f, s.quotient(s.unpack(f, a), s.unpack(f, b)))
}

// Sqrt returns the square root of a.
func (s *FPSCR) Sqrt(f Format, a uint64) uint64 {
	x := f.widen(a)
	if pattern, r, ok := s.native(f, math.Sqrt(x)); ok && x > smallestChecked {
		return s.finish(pattern, math.FMA(r, r, -x) == 0)
	}
	return s.pack(f, s.root(s.unpack(f, a)))
}

// MulAdd returns addend + a × b, rounded once. It is VFMA; VFMS, VFNMA and
// VFNMS first apply Neg to a, to the addend or to both. VMLA and its kin round
// twice, so they are Mul and then Add.
func (s *FPSCR) MulAdd(f Format, addend, a, b uint64) uint64 {
	return s.pack(f, s.fused(s.unpack(f, addend), s.unpack(f, a), s.unpack(f, b)))
}

// Compare sets the condition flags to the order of a and b. A signalling NaN
// is an invalid operation; with anyNaNInvalid (VCMPE) so is a quiet one.
func (s *FPSCR) Compare(f Format, a, b uint64, anyNaNInvalid bool) {
	const less, equal, greater, unordered = 0b1000, 0b0110, 0b0010, 0b0011
	x, y := f.widen(a), f.widen(b)
	if *s&FlushToZero != 0 || math.IsNaN(x) || math.IsNaN(y) {
		m, n := s.unpack(f, a), s.unpack(f, b)
		if nan, found := firstNaN(m, n); found && (anyNaNInvalid || nan.class == signallingNaN) {
			*s |= InvalidOperation
		}
		x, y = m.flushed(x), n.flushed(y)
	}
	order := FPSCR(unordered)
	switch {
	case x < y:
		order = less
	case x == y:
		order = equal
	case x > y:
		order = greater
	}
	*s = *s&^Conditions | order<<28
}

// flushed returns x, the value that n was unpacked from, unless that made it zero.
func (n number) flushed(x float64) float64 {
	if n.class == zero {
		return 0
	}
	return x
}

// smallestChecked is large enough that a rounding error beside it cannot underflow.
const smallestChecked = 0x1p-900

// widen returns the value of a single or a double.
func (f Format) widen(a uint64) float64 {
	if f == Single {
		return float64(math.Float32frombits(uint32(a)))
	}
	return math.Float64frombits(a)
}

// native rounds the host's result x to f, and reports whether ARM's is sure to
// be the same, with no exception but Inexact. A double has over twice the digits
// of a single, so that rounding twice does no harm.
func (s FPSCR) native(f Format, x float64) (pattern uint64, rounded float64, ok bool) {
	size := math.Abs(x)
	ok = s&(RoundingMode|FlushToZero) == 0
	if f == Single {
		r := float32(x)
		return uint64(math.Float32bits(r)), float64(r), ok && size > 0x1p-125 && size < 0x1p127
	}
	return math.Float64bits(x), x, ok && size > smallestChecked && size < 0x1p1023
}

func (s *FPSCR) finish(pattern uint64, exact bool) uint64 {
	if !exact {
		*s |= Inexact
	}
	return pattern
}
