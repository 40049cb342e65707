package assembler

import (
	"math/bits"
	"strings"
)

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

// An infix is a binary operator, with its rank in GNU and in Keil source. A
// higher rank binds tighter.
type infix struct {
	op        operator
	gnu, keil int
}

func infixOf(text string) (infix, bool) {
	switch text {
	case "*":
		return infix{multiply, 6, 7}, true
	case "/":
		return infix{divide, 6, 7}, true
	case "%", ":mod:":
		return infix{remainder, 6, 7}, true
	case "<<", ":shl:":
		return infix{shiftLeft, 6, 6}, true
	case ">>", ":shr:":
		return infix{shiftRight, 6, 6}, true
	case ":rol:":
		return infix{rotateLeft, 6, 6}, true
	case ":ror:":
		return infix{rotateRight, 6, 6}, true
	case "&", ":and:":
		return infix{and, 5, 4}, true
	case "|", ":or:":
		return infix{or, 5, 4}, true
	case "^", ":eor:":
		return infix{xor, 5, 4}, true
	case "!":
		return infix{orNot, 5, 4}, true
	case "+":
		return infix{add, 4, 4}, true
	case "-":
		return infix{subtract, 4, 4}, true
	case "==", "=":
		return infix{equal, 3, 3}, true
	case "!=", "<>", "/=", ":leor:":
		return infix{unequal, 3, 3}, true
	case "<":
		return infix{less, 3, 3}, true
	case "<=":
		return infix{lessOrEqual, 3, 3}, true
	case ">":
		return infix{greater, 3, 3}, true
	case ">=":
		return infix{greaterOrEqual, 3, 3}, true
	case "&&", ":land:":
		return infix{both, 2, 2}, true
	case "||", ":lor:":
		return infix{either, 1, 2}, true
	}
	return infix{}, false
}

func prefixOf(text string) operator {
	switch text {
	case "-":
		return negate
	case "~", ":not:":
		return complement
	case "!", ":lnot:":
		return not
	case ":lower16:":
		return lower16
	case ":upper16:":
		return upper16
	}
	return none
}

const definedOperator = ":def:"

func isNamedOperator(lower string) bool {
	_, ok := infixOf(lower)
	return ok || prefixOf(lower) != none || lower == definedOperator
}

func isUnaryOnly(t Token) bool {
	text := operatorText(t)
	_, ok := infixOf(text)
	return !ok && prefixOf(text) != none || text == definedOperator
}

func operatorText(t Token) string {
	switch {
	case t.Kind != MarkToken:
		return ""
	case t.Text[0] == ':':
		return strings.ToLower(t.Text)
	}
	return t.Text
}
