package assembler

import (
	"slices"
	"strconv"
	"strings"

	"asmbook/machine/diagnostic"
)

// A macro is a named block of statements, whose text is edited at each use.
type macro struct {
	name       string
	style      macroStyle
	parameters []parameter
	label      string          // Keil: the parameter that takes the label before a use
	locals     map[string]bool // MARS: the labels that each use gets its own of
	body       []recorded
}

type parameter struct {
	name     string // as the body spells it: \n, $n or %n
	fallback string
	required bool
	rest     bool // it takes all the remaining arguments
}

type macroStyle uint8

const (
	gnuMacro macroStyle = iota
	keilMacro
	marsMacro
)

func (p *parser) macros(lower string) []*macro {
	if len(p.unit.Definitions.macros) > 0 {
		if overloads, ok := p.unit.Definitions.macros[lower]; ok {
			return overloads
		}
	}
	if len(p.inherited.environment.macros) == 0 {
		return nil
	}
	return p.inherited.macros(lower)
}

// chooseMacro returns the macro that a statement uses, if any. MARS tells
// macros of one name apart, and from an instruction, by their number of arguments.
func (p *parser) chooseMacro(w *word, operands []Token) *macro {
	overloads := p.macros(w.lower)
	if overloads == nil {
		return nil
	}
	if overloads[0].style != marsMacro {
		return overloads[0]
	}
	count := len(overloads[0].arguments(operands))
	if i := slices.IndexFunc(overloads, func(m *macro) bool { return len(m.parameters) == count }); i >= 0 {
		return overloads[i]
	}
	if w.mnemonic {
		return nil
	}
	return overloads[0]
}

func (p *parser) defineMacro(m *macro, body []recorded) {
	if m.name == "" {
		return
	}
	if len(m.parameters) > MaxParameters {
		p.exceed("Pass it fewer.", "the macro %s has more than %d parameters", m.name, MaxParameters)
	}
	m.body = body
	if p.language.Syntax.DollarNames {
		p.chooseMIPSStyle(m)
	}
	lower := strings.ToLower(m.name)
	others := slices.DeleteFunc(slices.Clone(p.macros(lower)), func(old *macro) bool {
		return m.style != marsMacro || old.style != marsMacro || len(old.parameters) == len(m.parameters)
	})
	p.unit.Definitions.macros[lower] = append([]*macro{m}, others[:min(len(others), MaxNesting)]...)
}

// chooseMIPSStyle takes a macro for MARS's unless it has GNU's parameters, and
// finds the labels that it defines.
func (p *parser) chooseMIPSStyle(m *macro) {
	if len(m.parameters) > 0 && m.parameters[0].name[0] == '\\' ||
		slices.ContainsFunc(m.body, func(r recorded) bool { return strings.Contains(r.text(), `\@`) }) {
		return
	}
	m.style, m.locals = marsMacro, map[string]bool{}
	l := newLexer(p.language, false)
	for _, r := range m.body {
		l.scan(r.text(), 0)
		for i := 0; at(l.tokens, i+1).Is(':') && l.tokens[i].Kind == NameToken; i += 2 {
			m.locals[l.tokens[i].Text] = true
		}
	}
}

// gnuOrMARSMacro reads ".macro name a, b=1" or ".macro name(%a, %b)".
func gnuOrMARSMacro(s *Statement) {
	m := &macro{name: s.Name().Text}
	for !s.Done() {
		if !s.Accept(',') && !s.Accept('(') && !s.Accept(')') && !s.Accept(':') {
			m.parameters = append(m.parameters, s.parameter())
		}
	}
	s.recordBlock(OpensMacro, func(body []recorded) { s.p.defineMacro(m, body) })
}

func (s *Statement) parameter() parameter {
	if s.Accept('%') {
		return parameter{name: "%" + s.Next().Text, required: true}
	}
	name := s.Name().Text
	if strings.HasPrefix(name, "$") && s.p.language.Syntax.DollarNames {
		return parameter{name: name, required: true}
	}
	result := parameter{name: `\` + name}
	if s.Accept(':') {
		result.required, result.rest = s.AcceptWord("req"), s.AcceptWord("vararg")
	}
	if s.Accept('=') {
		result.fallback = s.fallback(true)
	}
	return result
}

func (s *Statement) fallback(spaceSeparates bool) string {
	rest := s.tokens[s.next:]
	size := argumentSize(rest, spaceSeparates)
	s.next += size
	return argumentText(rest[:size], true)
}

// PrototypedMacro starts a macro in Keil's form, whose next line gives its name
// and parameters: "$label name $a, $b=1".
func (s *Statement) PrototypedMacro() {
	m := &macro{style: keilMacro}
	s.recordBlock(OpensMacro, func(body []recorded) { s.p.defineMacro(m, body) }).first = func(s *Statement) {
		if strings.HasPrefix(s.Peek().Text, "$") {
			m.label = s.Next().Text
		}
		m.name = s.Name().Text
		for more := !s.Done(); more; more = s.Accept(',') {
			next := parameter{name: s.Name().Text}
			if s.Accept('=') {
				next.fallback = s.fallback(false)
			}
			m.parameters = append(m.parameters, next)
		}
	}
}

// ExitMacro leaves the rest of the macro being expanded unread.
func (s *Statement) ExitMacro() {
	if s.p.expanding == 0 {
		s.Unopened()
		return
	}
	s.p.exiting = true
}

// argumentSize returns how many tokens make up the first argument.
func argumentSize(tokens []Token, spaceSeparates bool) int {
	depth := 0
	for i, t := range tokens {
		switch {
		case depth == 0 && t.Is(','):
			return i
		case depth == 0 && i > 0 && spaceSeparates && startsArgument(tokens[i-1], t, at(tokens, i+1)):
			return i
		case t.Is('(') || t.Is('[') || t.Is('{'):
			depth++
		case t.Is(')') || t.Is(']') || t.Is('}'):
			depth = max(depth-1, 0)
		}
	}
	return len(tokens)
}

// startsArgument tells the space in "a b" and "a -1" from that in "a - 1".
func startsArgument(before, t, after Token) bool {
	if !t.Spaced || before.Kind == MarkToken && !strings.Contains(")]}!", before.Text) {
		return false
	}
	return t.Kind != MarkToken || !after.Spaced
}

func splitArguments(tokens []Token, spaceSeparates bool) [][]Token {
	var arguments [][]Token
	for len(tokens) > 0 {
		size := argumentSize(tokens, spaceSeparates)
		arguments = append(arguments, tokens[:size])
		if tokens = tokens[size:]; at(tokens, 0).Is(',') {
			tokens = tokens[1:]
		}
	}
	return arguments
}

func argumentText(tokens []Token, unquote bool) string {
	if unquote && len(tokens) == 1 && tokens[0].Kind == StringToken {
		return tokens[0].unquoted()
	}
	return spelling(tokens)
}

func (m *macro) arguments(operands []Token) [][]Token {
	if m.style != marsMacro {
		return splitArguments(operands, m.style == gnuMacro)
	}
	if last := len(operands) - 1; last > 0 && operands[0].Is('(') && operands[last].Is(')') {
		operands = operands[1:last]
	}
	return slices.DeleteFunc(splitArguments(operands, true), func(argument []Token) bool { return len(argument) == 0 })
}

// bind gives each parameter its text for one use.
func (m *macro) bind(s *Statement) map[string]string {
	values := map[string]string{}
	arguments := m.arguments(s.tokens)
	for i, argument := range arguments {
		switch name := `\` + at(argument, 0).Text; {
		case at(argument, 1).Is('=') && slices.ContainsFunc(m.parameters, func(p parameter) bool { return p.name == name }):
			values[name] = argumentText(argument[2:], true)
		case i >= len(m.parameters):
			m.failCount(s, len(arguments))
		case m.parameters[i].rest:
			start := slices.IndexFunc(s.tokens, func(t Token) bool { return t == at(argument, 0) })
			values[m.parameters[i].name] = spelling(s.tokens[max(start, 0):])
			return m.withFallbacks(s, values, len(arguments))
		case len(argument) > 0 && !argument[0].Is('|'):
			values[m.parameters[i].name] = argumentText(argument, m.style != marsMacro)
		}
	}
	return m.withFallbacks(s, values, len(arguments))
}

func (m *macro) withFallbacks(s *Statement, values map[string]string, given int) map[string]string {
	for _, p := range m.parameters {
		if _, ok := values[p.name]; !ok {
			if values[p.name] = p.fallback; p.required {
				m.failCount(s, given)
			}
		}
	}
	return values
}

func (m *macro) failCount(s *Statement, given int) {
	if s.Failed() {
		return
	}
	var names []string
	for _, p := range m.parameters {
		names = append(names, strings.TrimPrefix(p.name, `\`))
	}
	d := s.Failf("the macro %s takes %s, but this gives it %d", m.name, counted(len(names), "argument"), given).At(s.Place())
	if d.Advisef("Remove them."); len(names) > 0 {
		d.Advisef("Give it: %s.", strings.Join(names, ", "))
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// use expands the macro after the statement that names it.
func (m *macro) use(s *Statement) {
	p, site := s.p, s.Place()
	values := m.bind(s)
	s.Skip()
	serial := strconv.Itoa(p.expansions)
	p.expansions++
	p.expand(len(m.parameters) + len(m.locals))
	switch m.style {
	case gnuMacro:
		values[`\@`] = serial
	case keilMacro:
		values[m.label] = s.Subject.Text
	case marsMacro:
		for name := range m.locals {
			if _, ok := values[name]; !ok {
				values[name] = name + macroInfix + serial
			}
		}
	}
	p.then = func() { p.expandAt(site, m.body, m.style.editor(values)) }
}

func (p *parser) expandAt(site diagnostic.Place, body []recorded, edit func(string) string) {
	outer, conditions := p.site, len(p.conditions)
	p.site = site
	p.expanding++
	p.replay(body, edit)
	p.expanding--
	if p.site = outer; p.exiting {
		p.exiting, p.conditions = false, p.conditions[:min(conditions, len(p.conditions))]
	}
}

// editor returns the function that puts values in for parameters.
func (style macroStyle) editor(values map[string]string) func(string) string {
	find := [...]func(string) (int, int){gnuMacro: gnuParameter, keilMacro: keilParameter, marsMacro: marsParameter}[style]
	return func(text string) string {
		var edited strings.Builder
		for text != "" && edited.Len() <= MaxLineBytes {
			name, size := find(text)
			value, ok := values[text[:name]]
			if !ok && text[:size] != `\()` {
				value = text[:size]
			}
			edited.WriteString(value)
			text = text[size:]
		}
		return edited.String()
	}
}

// Each of these looks at the start of text. It returns the length of what may
// be a parameter's name, and the length of all that the value would replace.

func gnuParameter(text string) (name, size int) {
	switch {
	case text[0] != '\\':
		size = plainUntil(text, `\`)
	case strings.HasPrefix(text, `\()`):
		size = len(`\()`)
	case strings.HasPrefix(text, `\@`), strings.HasPrefix(text, `\\`):
		size = 2
	default:
		size = 1 + wordSize(text[1:], "")
	}
	return size, size
}

func keilParameter(text string) (name, size int) {
	if text[0] != '$' {
		size = plainUntil(text, "$")
		return size, size
	}
	name = 1 + wordSize(text[1:], "")
	if strings.HasPrefix(text[name:], ".") {
		return name, name + 1
	}
	return name, name
}

func marsParameter(text string) (name, size int) {
	switch text[0] {
	case '"':
		size = max(closingQuote(text, 1, `"`), 1)
	case '\'':
		size = min(len("'c'"), len(text))
	case '%':
		size = 1 + wordSize(text[1:], ".$")
	default:
		size = max(wordSize(text, ".$"), 1)
	}
	return size, size
}

func plainUntil(text, mark string) int {
	plain, _, _ := strings.Cut(text, mark)
	return len(plain)
}

// wordSize returns the length of the name that text starts with.
func wordSize(text, alsoAllowed string) int {
	for i, c := range []byte(text) {
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && (c < '0' || c > '9') && c != '_' && strings.IndexByte(alsoAllowed, c) < 0 {
			return i
		}
	}
	return len(text)
}
