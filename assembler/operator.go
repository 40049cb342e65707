package assembler

import "math/bits"

type operator uint8

const (
	none operator = iota
	add
	subtract
	multiply
	divide
	remainder
	shiftLeft
	shiftRight
	rotateLeft
	rotateRight
	and
	or
	xor
	orNot
	equal
	unequal
	less
	lessOrEqual
	greater
	greaterOrEqual
	both
	either
	negate
	complement
	not
	lower16
	upper16
	low
	high
)

// operators gives each operator its meaning, as GNU as has it: 64-bit
// arithmetic, and -1 for a comparison that holds.
var operators = [...]struct {
	format string
	apply  func(a, b int64) int64
	half   bool
}{
	add:            {format: "%s+%s", apply: func(a, b int64) int64 { return a + b }},
	subtract:       {format: "%s-%s", apply: func(a, b int64) int64 { return a - b }},
	multiply:       {format: "%s*%s", apply: func(a, b int64) int64 { return a * b }},
	divide:         {format: "%s/%s", apply: func(a, b int64) int64 { return a / nonzero(b) }},
	remainder:      {format: "%s%%%s", apply: func(a, b int64) int64 { return a % nonzero(b) }},
	shiftLeft:      {format: "%s<<%s", apply: func(a, b int64) int64 { return a << uint64(b) }},
	shiftRight:     {format: "%s>>%s", apply: func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) }},
	rotateLeft:     {format: "((%[1]s<<%[2]s)|(%[1]s>>(32-%[2]s)))&0xffffffff", apply: rotate},
	rotateRight:    {format: "((%[1]s>>%[2]s)|(%[1]s<<(32-%[2]s)))&0xffffffff", apply: func(a, b int64) int64 { return rotate(a, -b) }},
	and:            {format: "%s&%s", apply: func(a, b int64) int64 { return a & b }},
	or:             {format: "%s|%s", apply: func(a, b int64) int64 { return a | b }},
	xor:            {format: "%s^%s", apply: func(a, b int64) int64 { return a ^ b }},
	orNot:          {format: "%s|~%s", apply: func(a, b int64) int64 { return a | ^b }},
	equal:          {format: "%s==%s", apply: func(a, b int64) int64 { return -truth(a == b) }},
	unequal:        {format: "%s!=%s", apply: func(a, b int64) int64 { return -truth(a != b) }},
	less:           {format: "%s<%s", apply: func(a, b int64) int64 { return -truth(a < b) }},
	lessOrEqual:    {format: "%s<=%s", apply: func(a, b int64) int64 { return -truth(a <= b) }},
	greater:        {format: "%s>%s", apply: func(a, b int64) int64 { return -truth(a > b) }},
	greaterOrEqual: {format: "%s>=%s", apply: func(a, b int64) int64 { return -truth(a >= b) }},
	both:           {format: "%s&&%s", apply: func(a, b int64) int64 { return truth(a != 0 && b != 0) }},
	either:         {format: "%s||%s", apply: func(a, b int64) int64 { return truth(a != 0 || b != 0) }},
	negate:         {format: "-%s%.0s", apply: func(a, _ int64) int64 { return -a }},
	complement:     {format: "~%s%.0s", apply: func(a, _ int64) int64 { return ^a }},
	not:            {format: "!%s%.0s", apply: func(a, _ int64) int64 { return truth(a == 0) }},
	lower16:        {format: ":lower16:%s%.0s", half: true, apply: func(a, _ int64) int64 { return a & 0xffff }},
	upper16:        {format: ":upper16:%s%.0s", half: true, apply: func(a, _ int64) int64 { return a >> 16 & 0xffff }},
	// %lo is signed, as the instructions that take it are, so %hi carries.
	low:  {format: "%%lo(%s)%.0s", half: true, apply: func(a, _ int64) int64 { return int64(int16(a)) }},
	high: {format: "%%hi(%s)%.0s", half: true, apply: func(a, _ int64) int64 { return (a + 0x8000) >> 16 & 0xffff }},
}

func rotate(a, by int64) int64 { return int64(bits.RotateLeft32(uint32(a), int(by%32))) }

// nonzero keeps a trial layout, in which two labels may coincide, from dividing
// by zero. A constant divisor of zero is reported when it is read.
func nonzero(divisor int64) int64 {
	if divisor == 0 {
		return 1
	}
	return divisor
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
