package flow

import (
	"slices"
	"strings"
	"unicode"

	"asmbook/machine"
)

// registersIn lists the registers that a line names, with ranges spelt out.
func (r *headerReader) registersIn(tokens []string) (slots []machine.Reg) {
	formula := false // after "=", registers are what a value is made from
	for i := 0; i < len(tokens); i++ {
		switch token := strings.ToLower(tokens[i]); token {
		case "=", "<":
			formula = r.under == resultsHeading && len(slots) > 0
		case ",", ";", "and":
			formula = formula && depth(tokens[:i]) > 0
		}
		register, ok := r.register(tokens, i)
		if !ok || isAddress(tokens, i) || register.Doubtful && !r.isDue(tokens, i) || formula && !isSubject(tokens, i) {
			continue
		}
		if r.under == resultsHeading && isOperand(tokens, i) {
			continue
		}
		last, width := r.rangeEnd(tokens, i, register.Slot)
		for slot := register.Slot; slot <= last; slot++ {
			slots = append(slots, slot)
		}
		i += width
	}
	return slots
}

// depth counts the brackets that are open after the last few tokens.
func depth(tokens []string) (open int) {
	const reach = 16
	for _, token := range tokens[max(0, len(tokens)-reach):] {
		open += strings.Count(token, "(") - strings.Count(token, ")")
	}
	return open
}

func isSubject(tokens []string, i int) bool {
	return i+1 < len(tokens) && (tokens[i+1] == "=" || tokens[i+1] == ":")
}

// isOperand reports whether a register is worked on, as in "R0 mod R1" and "the length of R2".
func isOperand(tokens []string, i int) bool {
	isOperator := func(j int) bool {
		return j >= 0 && j < len(tokens) && slices.Contains([]string{"+", "*", "%", "^", "mod", "plus", "minus"}, strings.ToLower(tokens[j]))
	}
	return !isSubject(tokens, i) && (isOperator(i-1) || isOperator(i+1) || i > 0 && strings.EqualFold(tokens[i-1], "of"))
}

// isAddress reports whether a register only locates a value, as in "[R0]" and "8($fp)".
func isAddress(tokens []string, i int) bool {
	return i > 0 && tokens[i-1] == "[" || i > 1 && tokens[i-1] == "(" && unicode.IsDigit(rune(tokens[i-2][0]))
}

// isDue reports whether a register is to be expected at a token: at the head of
// a line, or next in a list of them.
func (r *headerReader) isDue(tokens []string, i int) bool {
	if r.under == destroysHeading || !slices.ContainsFunc(tokens[:min(i, 3)], isWord) {
		return true
	}
	before := strings.ToLower(tokens[i-1])
	_, listed := r.register(tokens, i-2)
	return before == "in" && i == len(tokens)-1 || (before == "," || before == "and") && (listed || isSubject(tokens, i))
}

// rangeEnd reads "R0-R2", "$t0..$t3" and "R4 to R6". It returns the last
// register, and how many more tokens it took.
func (r *headerReader) rangeEnd(tokens []string, i int, first machine.Reg) (last machine.Reg, width int) {
	if i+2 >= len(tokens) {
		return first, 0
	}
	joint := strings.ToLower(tokens[i+1])
	if joint != "-" && joint != "…" && joint != "through" && !strings.HasPrefix(joint, "..") && (joint != "to" || r.under != destroysHeading) {
		return first, 0
	}
	end, ok := r.register(tokens, i+2)
	if stem := strings.TrimRight(tokens[i], "0123456789"); !ok && r.under == destroysHeading {
		end, ok = r.registers(stem + tokens[i+2]) // "R4-7"
	}
	if !ok || end.Doubtful || end.Slot <= first || end.Slot >= machine.CoreRegisters {
		return first, 0
	}
	return end.Slot, 2
}

// describesSomething reports whether a line's first register is only what the
// line is about, as in "the length of the string in R0".
func (r *headerReader) describesSomething(tokens []string) bool {
	for i, token := range tokens {
		if register, ok := r.register(tokens, i); ok && !register.Doubtful {
			return false
		}
		if strings.EqualFold(token, "of") {
			return true
		}
	}
	return false
}
