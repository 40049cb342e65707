package assembler

import (
	"slices"
	"strings"
)

func (p *parser) word(t Token) *word { return p.words.word(t) }

// isKeyword reports whether a statement can start with t.
func (p *parser) isKeyword(t Token) bool {
	if t.Kind != NameToken {
		return false
	}
	w := p.word(t)
	return w.mnemonic || w.directive != nil || p.macros(w.lower) != nil
}

// obey reads a statement: its labels, then its instruction, directive or macro.
func (p *parser) obey(tokens []Token) {
	for len(tokens) > 1 && tokens[1].is(':') && tokens[0].Kind != MarkToken {
		if p.namesSubject(tokens[0], tokens[2:]) || p.isDirectiveWithColon(tokens[0]) {
			tokens = slices.Delete(tokens, 1, 2)
			break
		}
		p.label(tokens[0])
		tokens = tokens[2:]
	}
	switch {
	case len(tokens) == 0:
		p.noteCommentBeside()
	case p.isPlainInstruction(tokens):
		p.dispatch(tokens)
	case p.namesSubject(tokens[0], tokens[1:]):
		p.statement.Subject = tokens[0]
		p.dispatch(tokens[1:])
	case p.language.Syntax.Keil && p.startsWithLabel(tokens):
		p.keilLabel(tokens[0], tokens[1:])
	default:
		p.dispatch(tokens)
	}
}

// isPlainInstruction quickly recognises most statements, which leave no room
// for doubt: "ADD R0, R1", and an indented "B loop".
func (p *parser) isPlainInstruction(tokens []Token) bool {
	if len(tokens) < 2 || tokens[0].Kind != NameToken {
		return false
	}
	w := p.words.lookUp(tokens[0].Text)
	return w.mnemonic && (len(tokens) == 2 && w.branches && tokens[0].Column > 1 || len(tokens) > 2 && tokens[2].is(','))
}

// isDirectiveWithColon recognises ".data:", which MARS takes for ".data".
func (p *parser) isDirectiveWithColon(t Token) bool {
	if t.Text[0] != '.' || strings.HasPrefix(t.Text, ".L") {
		return false
	}
	directive := p.word(t).directive
	return directive != nil && (directive.Switches || p.language.Syntax.LaxDirectives)
}

// namesSubject recognises "count EQU 4" and "size = 8".
func (p *parser) namesSubject(subject Token, rest []Token) bool {
	if len(rest) < 2 || rest[1].Is(',') || subject.Kind != NameToken {
		return false
	}
	directive := p.word(rest[0]).directive
	if directive == nil || !directive.Names || rest[0].Text[0] == '.' && (at(rest, 2).Is(',') || at(rest, 2).Kind == NumberToken) {
		return false
	}
	w := p.word(subject)
	if rest[0].Kind == MarkToken && !rest[0].Is('=') {
		return !p.isKeyword(subject) && rest[0].Spaced && rest[1].Spaced // "SWI &11" defines nothing
	}
	return !w.dotted || w.directive == nil
}

func (p *parser) keilLabel(label Token, rest []Token) {
	p.keil = p.keil || !p.gnu
	if len(rest) == 0 {
		p.label(label)
		p.noteCommentBeside()
		return
	}
	if m := p.macros(p.word(rest[0]).lower); m != nil && m[0].label != "" {
		p.statement.Subject = label
	} else {
		p.label(label)
	}
	p.dispatch(rest)
}

func (p *parser) dispatch(tokens []Token) {
	head, operands := tokens[0], tokens[1:]
	w := p.word(head)
	if p.section.omitted && (w.directive == nil || !w.directive.Switches && w.directive.Nesting == 0) {
		return
	}
	p.statement.Word = w.lower
	switch m := p.chooseMacro(w, operands); {
	case m != nil:
		p.run(head, operands, m.use)
	case w.directive != nil:
		p.gnu = p.gnu || w.dotted
		p.moreData = nil
		p.run(head, operands, w.directive.Run)
	case w.mnemonic:
		p.moreData = nil
		p.run(head, operands, p.reader.Instruction)
	case p.moreData != nil && p.continuesData(tokens):
		p.run(head, tokens, p.moreData)
	default:
		p.report(p.unknown(head, operands).At(p.placeOf(head)))
		p.fallsThrough = true
	}
	p.statement.Subject = Token{}
}

// continuesData reports whether a line carries on the list of the data
// directive before it, as MARS allows.
func (p *parser) continuesData(tokens []Token) bool {
	if tokens[0].Kind != NameToken {
		return true
	}
	return p.section.Kind != CodeSection && !slices.ContainsFunc(tokens, func(t Token) bool {
		w := p.word(t)
		return w.dotted || w.register != NoRegister || t.Kind == StringToken
	})
}
