package vfp

// Convert changes a from one format to another (VCVT, VCVTB and VCVTT).
func (s *FPSCR) Convert(to, from Format, a uint64) uint64 {
	n := s.unpack(from, a)
	if n.class < infinite || !s.allFinite(to) {
		return s.pack(to, n)
	}
	*s |= InvalidOperation
	if n.isNaN() {
		return to.zero(n.negative)
	}
	return to.zero(n.negative) | (to.signBit() - 1)
}

// Fixed is a fixed-point format. A plain integer has Size 32 and no Fraction.
type Fixed struct {
	Size     int // 16, 32 or 64 bits
	Fraction int // how many of those lie after the binary point
	Unsigned bool
}

// Rounding returns the current rounding mode.
func (s FPSCR) Rounding() FPSCR { return s & RoundingMode }

// ToFixed converts a to an integer or fixed-point number, which saturates and
// is extended to 64 bits. The mode is TowardZero for VCVT and s.Rounding() for
// VCVTR.
func (s *FPSCR) ToFixed(to Fixed, from Format, a uint64, mode FPSCR) uint64 {
	n := s.unpack(from, a)
	if n.class == zero {
		return 0
	}
	if n.isNaN() {
		*s |= InvalidOperation
		return 0
	}
	drop := -n.exponent - to.Fraction
	magnitude, inexact := n.roundOff(max(drop, 0), mode)
	if limit := to.limit(n.negative); magnitude > limit || drop < 0 || n.class == infinite {
		magnitude, inexact = limit, false
		*s |= InvalidOperation
	}
	if n.negative {
		magnitude = -magnitude
	}
	return s.finish(magnitude, !inexact)
}

// limit is the largest magnitude that x holds with the given sign.
func (x Fixed) limit(negative bool) uint64 {
	switch {
	case x.Unsigned && negative:
		return 0
	case x.Unsigned:
		return 1<<x.Size - 1
	case negative:
		return 1 << (x.Size - 1)
	}
	return 1<<(x.Size-1) - 1
}

// FromFixed converts the low bits of a, an integer or fixed-point number. The
// mode is s.Rounding() for the integer forms of VCVT and ToNearest for the
// fixed-point ones.
func (s *FPSCR) FromFixed(to Format, from Fixed, a uint64, mode FPSCR) uint64 {
	magnitude := a & (1<<from.Size - 1)
	negative := magnitude > from.limit(false)
	if negative {
		magnitude = 1<<from.Size - magnitude
	}
	if magnitude == 0 {
		return 0
	}
	return s.round(to, scaled(negative, magnitude, -from.Fraction), mode)
}
