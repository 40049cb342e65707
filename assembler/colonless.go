package assembler

import (
	"cmp"
	"slices"
	"strings"

	"asmbook/machine/diagnostic"
)

// Keil's labels have no colon: they are whatever starts in the first column.
// Slides and web pages lose indentation, so this file tells labels from
// mnemonics by what follows them and by how the rest of the source uses them.
// Columns only break ties.

// A survey holds what a whole source shows of its habits. It is made only when
// some line is in doubt.
type survey struct {
	mentioned map[string]bool // names used as operands, as written
	folded    map[string]bool // the same, in lower case
	margin    int             // the leftmost column that a statement starts in
	indent    int             // the leftmost that an instruction does; 0 if none does
	colons    bool            // some label has a colon
	keil      bool            // some line can only be Keil's
	lastLine  int             // the index of the last line with a statement
}

func (p *parser) surveyed() *survey {
	if p.survey != nil {
		return p.survey
	}
	p.survey = &survey{mentioned: map[string]bool{}, folded: map[string]bool{}}
	l := newLexer(p.language, false)
	for index, line := range lines(p.source.Text, p.language.Syntax) {
		if l.scan(line[:min(len(line), MaxLineBytes)], 0); len(l.tokens) > 0 {
			p.survey.lastLine = index
			p.surveyHead(l.tokens)
			p.surveyOperands(l.tokens)
		}
	}
	return p.survey
}

func (p *parser) surveyHead(tokens []Token) {
	v, first, second := p.survey, tokens[0], at(tokens, 1)
	v.margin = min(cmp.Or(v.margin, first.Column), first.Column)
	switch w := p.word(first); {
	case second.Is(':'):
		v.colons = true
	case w.dotted || len(tokens) == 1 && (!w.mnemonic || first.Column == 1):
	case w.directive != nil, !w.mnemonic && len(tokens) > 2 && p.isKeyword(second) && !tokens[2].Is(','):
		v.keil = true
	case w.mnemonic && !p.isKeyword(second):
		v.indent = min(cmp.Or(v.indent, first.Column), first.Column)
	}
}

func (p *parser) surveyOperands(tokens []Token) {
	for i, t := range tokens[1:] {
		before := tokens[i]
		if after := at(tokens, i+2); t.Kind != NameToken || after.Kind == NameToken || after.Is('=') {
			continue
		}
		if before.Kind == MarkToken && !before.Is(':') || p.word(before).branches {
			p.survey.mentioned[t.Text] = true
			p.survey.folded[strings.ToLower(t.Text)] = true
		}
	}
}

func (v *survey) mentions(name string) bool { return v.folded[strings.ToLower(name)] }

// columnar reports whether the source keeps to Keil's rule of columns.
func (v *survey) columnar() bool { return v.indent > v.margin }

// inLabelColumn reports whether the source's columns say that t is a label.
func (v *survey) inLabelColumn(t Token) bool { return t.Column == v.margin && v.columnar() }

// inInstructionColumn reports whether they say that it is not.
func (v *survey) inInstructionColumn(t Token) bool { return t.Column > v.margin && v.columnar() }

// startsWithLabel reports whether a statement's first word is a label that has
// no colon.
func (p *parser) startsWithLabel(tokens []Token) bool {
	first, second := tokens[0], at(tokens, 1)
	switch {
	case first.Kind == NumberToken:
		return isDigits(first.Text) && (p.isKeyword(second) || len(tokens) == 1 && p.keil)
	case first.Kind != NameToken || first.Text[0] == '.':
		return false
	case len(tokens) == 1 && p.isKeyword(first):
		return p.loneKeywordIsLabel(first)
	case len(tokens) == 1:
		return p.loneWordIsLabel(first)
	case !p.isKeyword(second):
		return !p.isKeyword(first) && p.precedesMistypedKeyword(tokens)
	case len(tokens) > 2:
		return p.startsOperands(tokens[2:])
	case p.isKeyword(first):
		w := p.word(first)
		return !w.branches && p.macros(w.lower) == nil || p.surveyed().inLabelColumn(first) && p.standsAlone(second)
	}
	return p.wordBeforeKeywordIsLabel(first, second)
}

func (p *parser) standsAlone(keyword Token) bool {
	w := p.word(keyword)
	return w.bare || w.dotted || p.macros(w.lower) != nil
}

// startsOperands tells "B DCD -1" and "add PUSH {R4}" from "B end+4" and
// "MOV b, R1".
func (p *parser) startsOperands(rest []Token) bool {
	t := rest[0]
	if t.Kind != MarkToken || t.Is('{') || t.Is('#') || isUnaryOnly(t) {
		return true
	}
	return t.Spaced && !at(rest, 1).Spaced && strings.Contains("-+(&%", t.Text)
}

// loneKeywordIsLabel decides a line that holds only "end", "add" or "fill".
func (p *parser) loneKeywordIsLabel(t Token) bool {
	if p.symbols.isLabel(t.Text) || p.macros(p.word(t).lower) != nil {
		return false
	}
	w := p.word(t)
	if w.bare && w.mnemonic && p.gnu && !p.keil && t.Column > 1 {
		return false // a compiler's "nop" is not worth a survey
	}
	v := p.surveyed()
	if v.mentioned[t.Text] {
		return !v.inInstructionColumn(t)
	}
	switch {
	case p.lacksCondition(w.directive):
		return v.inLabelColumn(t)
	case w.bare:
		return false
	case w.mnemonic || v.inLabelColumn(t):
		return v.inLabelColumn(t)
	}
	return w.directive.Nesting != 0 || !p.fallsThrough && !p.atLastStatement()
}

// lacksCondition reports whether a directive is an ELSE or ENDIF with no IF open.
func (p *parser) lacksCondition(d *Directive) bool {
	return d != nil && (d.Nesting == ContinuesCondition || d.Nesting == ClosesCondition) && len(p.conditions) == 0
}

// loneWordIsLabel tells "Raise" from "NPO". A word that nothing refers to must
// be somewhere that a label is of use.
func (p *parser) loneWordIsLabel(t Token) bool {
	v, lower := p.surveyed(), p.word(t).lower
	switch {
	case v.mentions(t.Text) || p.depth > 0 && t.Column == 1 || v.keil && v.inLabelColumn(t):
		return true
	case p.runTogether(lower) > 0 && p.fallsThrough, p.language.Instead[lower] != "" && p.fallsThrough:
		return false
	case (p.fallsThrough || t.Text == strings.ToUpper(t.Text)) && p.resembles(lower, p.language.Bare):
		return false
	case v.keil:
		return !v.inInstructionColumn(t) || !p.fallsThrough
	case v.inLabelColumn(t):
		return !v.colons || !p.fallsThrough
	}
	return !v.colons && !p.fallsThrough && !p.atLastStatement()
}

func (p *parser) atLastStatement() bool {
	return p.depth == 0 && p.line.Line-max(p.source.FirstLine, 1) >= p.surveyed().lastLine
}

func (p *parser) resembles(lower string, words []string) bool {
	_, found := diagnostic.Closest(lower, slices.Values(words))
	return found
}

// wordBeforeKeywordIsLabel tells "stop END" from "BQE end".
func (p *parser) wordBeforeKeywordIsLabel(first, second Token) bool {
	v := p.surveyed()
	switch {
	case v.mentions(first.Text) || v.inLabelColumn(first):
		return true
	case !p.standsAlone(second):
		return false
	}
	lower := p.word(first).lower
	mayBranch := p.language.Instead[lower] != "" || lower[0] == 'b' && len(lower) <= len("bleq")
	return !mayBranch || p.word(second).mnemonic
}

// precedesMistypedKeyword recognises "loop MVO R1, #3", so that the error
// blames the second word.
func (p *parser) precedesMistypedKeyword(tokens []Token) bool {
	second := tokens[1]
	if second.Kind != NameToken || p.word(second).register != NoRegister {
		return false
	}
	if len(tokens) > 2 && !p.startsOperands(tokens[2:]) {
		return false
	}
	v := p.surveyed()
	return v.mentions(tokens[0].Text) || v.inLabelColumn(tokens[0]) && len(tokens) > 2 ||
		p.word(at(tokens, 2)).register != NoRegister
}
