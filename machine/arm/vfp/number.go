package vfp

import "math/bits"

type class uint8

const (
	zero class = iota
	finite
	infinite
	quietNaN
	signallingNaN
)

// A number is an unpacked operand or an unrounded result. A finite one is
// worth significand × 2^exponent, and bit 63 of its significand is set. A
// NaN's significand is its payload, moved up to bit 63.
//
// Where an operation has to drop low bits it sets bit 0 in their place (the
// "sticky bit"), which is all that rounding needs to know of them.
type number struct {
	significand uint64
	exponent    int
	class       class
	negative    bool
}

func (n number) isNaN() bool { return n.class >= quietNaN }

// scaled is the number ±magnitude × 2^exponent.
func scaled(negative bool, magnitude uint64, exponent int) number {
	if magnitude == 0 {
		return number{negative: negative}
	}
	shift := bits.LeadingZeros64(magnitude)
	return number{class: finite, negative: negative, significand: magnitude << shift, exponent: exponent - shift}
}

func sticky(dropped uint64) uint64 { return min(dropped, 1) }

func (s FPSCR) flushes(f Format) bool { return s&FlushToZero != 0 && f != Half }

// allFinite reports whether f gives up infinities and NaNs for more range.
func (s FPSCR) allFinite(f Format) bool { return s&AlternativeHalf != 0 && f == Half }

// unpack is FPUnpack.
func (s *FPSCR) unpack(f Format, a uint64) number {
	width := f.fractionBits()
	negative, field, fraction := a&f.signBit() != 0, int(a>>width)&f.topExponent(), a&(1<<width-1)
	switch {
	case field == 0 && fraction != 0 && s.flushes(f):
		*s |= InputDenormal
		return number{negative: negative}
	case field == 0:
		return scaled(negative, fraction, 1-f.bias()-width)
	case field != f.topExponent() || s.allFinite(f):
		return scaled(negative, fraction|1<<width, field-f.bias()-width)
	case fraction == 0:
		return number{class: infinite, negative: negative}
	case fraction&f.quietBit() == 0:
		return number{class: signallingNaN, negative: negative, significand: fraction << (64 - width)}
	}
	return number{class: quietNaN, negative: negative, significand: fraction << (64 - width)}
}

// pack gives any number its nearest pattern in f.
func (s *FPSCR) pack(f Format, n number) uint64 {
	switch n.class {
	case zero:
		return f.zero(n.negative)
	case finite:
		return s.round(f, n, *s&RoundingMode)
	case infinite:
		return f.infinity(n.negative)
	case signallingNaN:
		*s |= InvalidOperation
	}
	if *s&DefaultNaN != 0 {
		return f.defaultNaN()
	}
	return f.infinity(n.negative) | f.quietBit() | n.significand>>(64-f.fractionBits())
}

// round is FPRound. ARM judges underflow before it rounds.
func (s *FPSCR) round(f Format, n number, mode FPSCR) uint64 {
	width := f.fractionBits()
	field := min(n.exponent+63+f.bias(), f.topExponent()+1)
	tiny := field < 1
	if tiny && s.flushes(f) {
		*s |= Underflow
		return f.zero(n.negative)
	}
	kept, inexact := n.roundOff(63-width+max(1-field, 0), mode)
	// The leading bit of kept, and any carry out of it, adds to the exponent.
	magnitude := uint64(max(field-1, 0))<<width + kept
	switch {
	case s.allFinite(f) && magnitude >= f.signBit():
		*s |= InvalidOperation
		return f.zero(n.negative) | (f.signBit() - 1)
	case !s.allFinite(f) && magnitude >= f.infinity(false):
		return s.overflow(f, n.negative, mode)
	case inexact && tiny:
		*s |= Underflow | Inexact
	case inexact:
		*s |= Inexact
	}
	return f.zero(n.negative) | magnitude
}

// roundOff drops the low bits of the significand, and rounds.
func (n number) roundOff(drop int, mode FPSCR) (kept uint64, inexact bool) {
	const half = 1 << 63
	kept, rest := n.significand>>drop, sticky(n.significand)
	if drop <= 64 {
		rest = n.significand << (64 - drop)
	}
	nearerAbove := rest > half || rest == half && kept&1 == 1
	if mode == ToNearest && nearerAbove || rest != 0 && awayFromZero(mode, n.negative) {
		kept++
	}
	return kept, rest != 0
}

func awayFromZero(mode FPSCR, negative bool) bool {
	return mode == TowardPlusInfinity && !negative || mode == TowardMinusInfinity && negative
}

func (s *FPSCR) overflow(f Format, negative bool, mode FPSCR) uint64 {
	*s |= Overflow | Inexact
	if mode == ToNearest || awayFromZero(mode, negative) {
		return f.infinity(negative)
	}
	return f.infinity(negative) - 1
}

// invalid is the result of an operation such as 0/0.
func (s *FPSCR) invalid() number {
	*s |= InvalidOperation
	return number{class: quietNaN}
}

// firstNaN is FPProcessNaNs: the first signalling NaN, or else the first quiet one.
func firstNaN(operands ...number) (nan number, found bool) {
	for _, n := range operands {
		if n.isNaN() && n.class > nan.class {
			nan = n
		}
	}
	return nan, nan.isNaN()
}
