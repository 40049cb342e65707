package flow

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"asmbook/assembler"
	"asmbook/machine"
	"asmbook/machine/linkage"
)

// A Register is what a word of a header may stand for.
type Register struct {
	Slot machine.Reg
	// Doubtful marks a word that may well be a variable's name or plain
	// English: an alias, "ip" or "s1". It counts only where a register is due.
	Doubtful bool
}

// Registers looks a word up.
type Registers func(word string) (Register, bool)

type heading uint8

const (
	noHeading heading = iota
	argumentsHeading
	resultsHeading
	destroysHeading
	stackHeading
)

func headingOf(word string) heading {
	switch strings.TrimSuffix(strings.ToLower(word), "s") {
	case "parameter", "param", "argument", "arg", "input":
		return argumentsHeading
	case "return", "result", "output":
		return resultsHeading
	case "destroy", "destroyed", "clobber", "clobbered":
		return destroysHeading
	case "stack":
		return stackHeading
	}
	return noHeading
}

// isFiller reports whether a word may follow a heading without making it prose,
// as in "Return value:" and "Input registers".
func isFiller(word string) bool {
	switch strings.TrimSuffix(strings.ToLower(word), "s") {
	case "value", "val", "register", "reg", "used", "list":
		return true
	}
	return headingOf(word) != noHeading && headingOf(word) != stackHeading
}

// ReadHeader returns what a header comment declares.
func ReadHeader(lines []string, registers Registers) linkage.Header {
	if !slices.ContainsFunc(lines, mayHoldHeading) {
		return linkage.Header{}
	}
	r := headerReader{registers: registers}
	for _, line := range lines {
		if strings.HasSuffix(strings.TrimSpace(line), ";") && !strings.ContainsAny(line, ":$") && r.under == noHeading {
			continue // pseudo-code, such as "return result;"
		}
		r.readLine(split(line))
	}
	r.settleResults()
	return r.Header
}

// HeaderOf returns a label's header comment: the one above it, unless the one
// below it declares something too, or alone.
func HeaderOf(label *assembler.Label, registers Registers) []string {
	switch {
	case len(label.Header) == 0:
		return label.Below
	case !declares(ReadHeader(label.Below, registers)):
		return label.Header
	case !declares(ReadHeader(label.Header, registers)):
		return label.Below
	}
	return slices.Concat(label.Header, label.Below)
}

func declares(h linkage.Header) bool {
	return h.HasArguments || h.HasResults || h.MayReturn|h.Destroys != 0 || h.Pops+h.Pushes > 0 || h.StackVaries
}

func listsValues(label *assembler.Label, registers Registers) bool {
	h := ReadHeader(HeaderOf(label, registers), registers)
	return h.HasArguments || h.HasResults
}

func mayHoldHeading(line string) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if headingOf(word) != noHeading {
			return true
		}
	}
	return false
}

var plainer = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("(s)", "s", "(S)", "S", "–", "-", "—", "-") })

// split returns a line's words and marks, without the box or bullet around them.
func split(line string) []string {
	if strings.ContainsAny(line, "(–—") {
		line = plainer().Replace(line)
	}
	line = strings.TrimLeftFunc(line, func(r rune) bool { return !isWordRune(r) && r != '[' })
	line = strings.TrimRightFunc(line, func(r rune) bool { return !isWordRune(r) && r != ':' })
	tokens := make([]string, 0, len(line)/3)
	for line != "" {
		rest := afterToken(line)
		tokens = append(tokens, line[:len(line)-len(rest)])
		line = strings.TrimLeft(rest, " \t\n\f\r")
	}
	return tokens
}

// afterToken passes a word, with any "$" before it, or a run of dots, or one mark.
func afterToken(line string) string {
	word := strings.TrimPrefix(line, "$")
	if rest := strings.TrimLeftFunc(word, func(r rune) bool { return unicode.IsLetter(r) || r >= '0' && r <= '9' || r == '_' }); len(rest) < len(word) {
		return rest
	}
	if line[0] == '.' {
		return strings.TrimLeft(line, ".")
	}
	_, size := utf8.DecodeRuneInString(line)
	return line[size:]
}

func isWordRune(r rune) bool { return r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isWord(token string) bool { return strings.ContainsFunc(token, isWordRune) }

type headerReader struct {
	linkage.Header
	registers Registers
	under     heading
	named     []result
	filled    bool // something stands under the heading
	paused    bool // and a blank line came after it
}

// A result is a register named under a results heading.
type result struct {
	slot  machine.Reg
	first bool // on its line
}

func (r *headerReader) register(tokens []string, i int) (Register, bool) {
	if i < 0 || i >= len(tokens) || r.registers == nil || !isWord(tokens[i]) {
		return Register{}, false
	}
	return r.registers(tokens[i])
}

// readLine reads one line, on which several headings may stand.
func (r *headerReader) readLine(tokens []string) {
	tokens = r.takeHeading(tokens)
	from := 0
	for i := 1; i+1 < len(tokens); i++ {
		if kind := headingOf(tokens[i]); kind != noHeading && tokens[i+1] == ":" && !r.namesValue(tokens, i) {
			r.readUnder(tokens[from:i])
			r.enter(kind)
			from = i + 2
		}
	}
	r.readUnder(tokens[from:])
}

// namesValue reports whether a word such as "input" is the name of what a
// register holds, as in "R0: input: the text".
func (r *headerReader) namesValue(tokens []string, i int) bool {
	_, afterRegister := r.register(tokens, i-2)
	return afterRegister && (tokens[i-1] == ":" || tokens[i-1] == "-" || tokens[i-1] == "=")
}

// takeHeading returns what follows the heading, if any, that a line starts with.
func (r *headerReader) takeHeading(tokens []string) []string {
	if len(tokens) == 0 {
		r.paused = r.filled
		return nil
	}
	if _, resumes := r.register(tokens, 0); r.paused && !resumes {
		r.under = noHeading // a new paragraph
	}
	r.paused = false
	kind, rest := leadingHeading(tokens)
	switch {
	case kind == noHeading:
		if r.isOtherHeading(tokens) {
			r.under = noHeading
		}
		return tokens
	case len(rest) > 0 && rest[0] == ":":
		rest = rest[1:]
	case !r.headsWithoutColon(kind, rest):
		r.readProse(kind, rest)
		return nil
	}
	r.enter(kind)
	return rest
}

func leadingHeading(tokens []string) (kind heading, rest []string) {
	if len(tokens) > 1 && isFiller(tokens[0]) && headingOf(tokens[0]) == noHeading && headingOf(tokens[1]) == destroysHeading {
		tokens = tokens[1:] // "Registers destroyed"
	}
	kind, rest = headingOf(tokens[0]), tokens[1:]
	for len(rest) > 0 && isFiller(rest[0]) {
		rest = rest[1:]
	}
	return kind, rest
}

// isOtherHeading reports whether a line starts with a title, such as
// "Comments:" or "Registers used:", that names no register.
func (r *headerReader) isOtherHeading(tokens []string) bool {
	const longest = 4 // words
	for i, token := range tokens[:min(len(tokens), longest+1)] {
		if register, ok := r.register(tokens, i); ok && (i == 0 || !register.Doubtful) {
			break
		}
		if token == ":" {
			return i > 0 && unicode.IsLetter(rune(tokens[0][0]))
		}
	}
	return isBareTitle(tokens)
}

// isBareTitle recognises the titles that courses write with no colon. The
// registers under them are not the previous heading's.
func isBareTitle(tokens []string) bool {
	switch strings.TrimSuffix(strings.ToLower(tokens[0]), "s") {
	case "use", "modifie", "change", "preserve", "save", "local", "note", "assume", "temporarie":
		return true
	case "register", "variable":
		return len(tokens) < 3
	}
	return false
}

// headsWithoutColon tells "Returns R0" from "Returns to the caller" and
// "Output R0 to the screen".
func (r *headerReader) headsWithoutColon(kind heading, rest []string) bool {
	for len(rest) > 0 && (!isWord(rest[0]) || strings.EqualFold(rest[0], "in") || strings.EqualFold(rest[0], "is") || strings.EqualFold(rest[0], "are")) {
		rest = rest[1:]
	}
	switch {
	case len(rest) == 0, kind == destroysHeading:
		return true
	case kind == stackHeading:
		return stackVerb(rest[0]) != ""
	case saysNone(rest):
		return true
	}
	register, ok := r.register(rest, 0)
	if !ok || len(rest) == 1 {
		return ok
	}
	return (!register.Doubtful || !isWord(rest[1])) && !slices.Contains([]string{"to", "on", "as", "from"}, strings.ToLower(rest[1]))
}

func saysNone(tokens []string) bool {
	return len(tokens) == 1 && slices.Contains([]string{"none", "nothing", "void"}, strings.ToLower(tokens[0]))
}

// readProse notes what a sentence such as "Returns the sum in R2" allows,
// without holding the subroutine to it.
func (r *headerReader) readProse(kind heading, rest []string) {
	if r.under == kind {
		r.readUnder(rest)
		return
	}
	r.under = noHeading
	for i := 1; i < len(rest) && kind == resultsHeading; i++ {
		if register, ok := r.register(rest, i); ok && strings.EqualFold(rest[i-1], "in") && !register.Doubtful {
			r.MayReturn |= machine.SetOf(register.Slot)
		}
	}
}

func (r *headerReader) enter(kind heading) {
	r.under, r.filled = kind, false
	r.HasArguments = r.HasArguments || kind == argumentsHeading
	r.HasResults = r.HasResults || kind == resultsHeading
}

func (r *headerReader) readUnder(tokens []string) {
	r.filled = r.filled || len(tokens) > 0
	r.ReturnsNothing = r.ReturnsNothing || r.under == resultsHeading && saysNone(tokens)
	switch r.under {
	case noHeading:
	case stackHeading:
		r.readStack(tokens)
	default:
		for n, slot := range r.registersIn(tokens) {
			r.add(slot, n == 0 && !r.describesSomething(tokens))
		}
	}
}

func (r *headerReader) add(slot machine.Reg, first bool) {
	switch r.under {
	case argumentsHeading:
		if !slices.Contains(r.Arguments, slot) {
			r.Arguments = append(r.Arguments, slot)
		}
	case resultsHeading:
		r.named = append(r.named, result{slot, first})
	case destroysHeading:
		r.Destroys |= machine.SetOf(slot)
	}
}

func stackVerb(word string) string {
	switch word = strings.ToLower(word); word {
	case "pop", "pops":
		return "pops"
	case "push", "pushes":
		return "pushes"
	case "varies":
		return word
	}
	return ""
}

func (r *headerReader) readStack(tokens []string) {
	for i, token := range tokens {
		count := uint64(0)
		if i+1 < len(tokens) {
			count, _ = strconv.ParseUint(tokens[i+1], 10, 16) // any other word counts nothing
		}
		switch stackVerb(token) {
		case "pops":
			r.Pops = int(count)
		case "pushes":
			r.Pushes = int(count)
		case "varies":
			r.StackVaries = true
		}
	}
}

// settleResults waits for the whole header, since results may be listed before arguments.
func (r *headerReader) settleResults() {
	for _, named := range r.named {
		switch {
		case slices.Contains(r.Results, named.slot):
		case named.first || !slices.Contains(r.Arguments, named.slot):
			r.Results = append(r.Results, named.slot)
		default:
			r.MayReturn |= machine.SetOf(named.slot)
		}
	}
	r.MayReturn &^= machine.SetOf(r.Results...)
}
