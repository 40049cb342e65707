package assembler

import (
	"slices"
	"strconv"
	"strings"
)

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
