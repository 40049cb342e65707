package assembler

import (
	"path"
	"slices"
	"strings"

	"asmbook/machine/diagnostic"
)

// A .S file goes through the C preprocessor first, and its lines get pasted
// into cells. But "#" also starts comments, so a line is the preprocessor's
// only if it has the very shape of a directive, and not that of a sentence.

// preprocessing says how the source being read treats lines that start with "#".
type preprocessing struct {
	enabled bool // it is a cell, or a file that its toolchain would preprocess
	certain bool // the latter, so names in lower case are no sign of prose
	closes  bool // it has an #endif
}

func (outer preprocessing) of(source Source, included bool) preprocessing {
	inner := outer
	if !included {
		inner.certain = slices.Contains([]string{".S", ".sx", ".h"}, path.Ext(source.File))
		inner.enabled = inner.certain || source.File == ""
	}
	inner.closes = inner.enabled && strings.Contains(source.Text, "#endif")
	return inner
}

// preprocess obeys a comment line that is a directive, and reports whether it was one.
func (p *parser) preprocess() bool {
	comment := p.lexer.comment
	if !p.preprocessing.enabled || !strings.HasPrefix(comment, "#") || len(comment) != len(strings.TrimLeft(p.line.Text, " \t")) {
		return false
	}
	l := p.lexer
	l.tokens = nil
	l.scan(p.line.Text, len(p.line.Text)-len(comment)+1)
	// Only nested directives are written as "#  define".
	if len(l.tokens) == 0 || l.classAt(len(p.line.Text)-len(comment)+1) == spaceClass && !p.inPreprocessorBlock() {
		return false
	}
	head, operands := l.tokens[0], l.tokens[1:]
	act := p.preprocessorDirective(head.Text, operands)
	if act == nil {
		return false
	}
	head.Text, p.lexer.inComment = "#"+head.Text, l.inComment
	p.run(head, operands, act)
	return true
}

func (p *parser) inPreprocessorBlock() bool {
	return len(p.conditions) > 0 && p.conditions[len(p.conditions)-1].opened.word[0] == '#'
}

// preprocessorDirective returns what a line does, or nil if it is a comment.
func (p *parser) preprocessorDirective(word string, operands []Token) func(*Statement) {
	bare, named := len(operands) == 0, len(operands) == 1 && operands[0].Kind == NameToken
	switch inside := p.inPreprocessorBlock(); {
	case word == "ifdef" && named, word == "ifndef" && named:
		return unlessSkipping(func(s *Statement) { s.If(s.hasMeaning(s.Name().Text) == (word == "ifdef")) })
	case word == "if" && p.preprocessing.closes && p.isCondition(operands):
		return unlessSkipping(func(s *Statement) { s.settleCondition(); s.If(s.Constant() != 0) })
	case word == "elif" && inside && p.isCondition(operands):
		return func(s *Statement) { s.settleCondition(); s.ElseIf() }
	case word == "else" && inside && bare:
		return (*Statement).Else
	case word == "endif" && inside && bare:
		return (*Statement).EndIf
	case p.skipping():
	case word == "define" && p.isDefinition(operands):
		return (*Statement).defineForPreprocessor
	case word == "undef" && named:
		return func(s *Statement) { s.bind(s.Name(), binding{}) }
	case word == "include" && (at(operands, 0).Is('<') || len(operands) == 1 && operands[0].Kind == StringToken):
		return (*Statement).includeForPreprocessor
	case word == "error" && inside && (bare || operands[0].Kind == StringToken || p.preprocessing.certain):
		return func(s *Statement) { s.Fail(s.Complaint()) }
	}
	return nil
}

// unlessSkipping opens a conditional without testing it, inside a branch that is not taken.
func unlessSkipping(open func(*Statement)) func(*Statement) {
	return func(s *Statement) {
		if !s.p.skipping() {
			open(s)
			return
		}
		s.Skip()
		s.p.pushCondition(condition{opened: s.opening(), taken: true})
	}
}

// assemblerMacro is how a header that C shares tells which language is reading it.
const assemblerMacro = "__ASSEMBLER__"

func (s *Statement) hasMeaning(name string) bool { return name == assemblerMacro || s.Defined(name) }

func isCapitals(name string) bool { return name == strings.ToUpper(name) }

// readsAsProse reports whether two words or numbers stand side by side.
func readsAsProse(tokens []Token) bool {
	for i, t := range tokens[1:] {
		if before := tokens[i]; t.Kind != MarkToken && before.Kind != MarkToken && before.Text != "defined" {
			return true
		}
	}
	return false
}

// isCondition tells "#if DEBUG > 1" from "#if x is 0" and "#if $t0 == 0".
func (p *parser) isCondition(tokens []Token) bool {
	if len(tokens) == 0 || readsAsProse(tokens) {
		return false
	}
	for i, t := range tokens {
		tested := t.Text == "defined" || i > 0 && tokens[i-1].Text == "defined" || i > 1 && tokens[i-2].Text == "defined"
		switch t.Kind {
		case NumberToken:
		case NameToken:
			known := tested || p.preprocessing.certain || isCapitals(t.Text) || len(p.textOf(t)) > 0
			if !known || p.word(t).register != NoRegister {
				return false
			}
		default:
			if _, infix := infixOf(t.Text); t.Is('=') || !infix && !t.Is('(') && !t.Is(')') && !t.Is('~') {
				return false
			}
		}
	}
	return true
}

// settleCondition replaces "defined X" by a number, and names by their texts.
// An unknown name is 0, as in C, unless a cell compares it: that may be prose,
// and so is left to fail.
func (s *Statement) settleCondition() {
	var settled []Token
	number := func(t Token, holds bool) {
		t.Kind, t.Value = NumberToken, truth(holds)
		settled = append(settled, t)
	}
	lenient := s.p.preprocessing.certain || len(s.tokens) < 3
	for !s.Done() {
		switch t := s.Next(); {
		case t.Text == "defined":
			bracketed := s.Accept('(')
			if number(t, s.hasMeaning(s.Name().Text)); bracketed {
				s.Expect(')')
			}
		case t.Kind == NameToken && lenient && !s.Defined(t.Text):
			number(t, s.hasMeaning(t.Text))
		default:
			settled = append(settled, t)
		}
	}
	if !s.Failed() {
		s.tokens, s.next = s.p.replaceTexts(settled), 0
	}
}

// isDefinition tells "#define SIZE 4" and "#define total r4" from "#define the array".
func (p *parser) isDefinition(operands []Token) bool {
	if at(operands, 0).Kind != NameToken {
		return false
	}
	name, text := operands[0], operands[1:]
	switch {
	case p.word(name).register != NoRegister && !p.preprocessing.certain:
		return len(text) == 1 && p.word(text[0]).register != NoRegister
	case len(text) == 0:
		return isCapitals(name.Text) || p.preprocessing.certain
	case p.isKeyword(text[0]) && isCapitals(name.Text), text[0].Is('(') && !text[0].Spaced:
		return true
	case readsAsProse(text), text[0].Is('='), text[0].Is(':'), text[0].Is(','):
		return false
	}
	first := text[0]
	return first.Kind != NameToken || isCapitals(name.Text) || p.preprocessing.certain ||
		p.word(first).register != NoRegister || len(p.textOf(first)) > 0
}

func (s *Statement) defineForPreprocessor() {
	p, name := s.p, s.Name()
	switch last := s.tokens[len(s.tokens)-1]; {
	case s.Peek().Is('(') && !s.Peek().Spaced:
		s.failAs(diagnostic.BadSyntax, "a #define with parameters is not supported").At(s.PlaceOf(name)).
			Advisef("Write %s with .macro. If this line is a comment, put a space after the #.", name.Text)
	case last.Is('\\') || p.preprocessing.certain && strings.HasPrefix(strings.TrimSpace(p.line.Text[last.end():]), ";"):
		s.failAs(diagnostic.BadSyntax, "a #define of several lines or statements is not supported").At(s.PlaceOf(name)).
			Advisef("Write %s with .macro.", name.Text)
	case p.isLabel(name.Text, p.last):
		s.Skip() // the line only quotes the C that the label's data stands for
	default:
		p.doubt(name.Text)
		s.DefineText(name)
	}
}

func (s *Statement) includeForPreprocessor() {
	if s.Peek().Kind == StringToken {
		s.Include(s.FileName())
		return
	}
	// A comment that quotes a C program names the standard headers, which define nothing of use here.
	if header := s.Rest(); !strings.HasPrefix(header, "<std") {
		s.Warn(diagnostic.Warningf(diagnostic.BadFile, "the system header %s is not available, so this line is ignored", header).
			At(s.Since(Mark{})).Advisef("Define the names that you need from it with #define."))
	}
}
