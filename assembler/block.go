package assembler

import (
	"asmbook/machine/diagnostic"
)

// blocks is the parser's state for conditionals, macros and repeats.
type blocks struct {
	conditions []condition
	recording  *recording
	expansions int  // macros used so far
	expanding  int  // macros being expanded now
	including  int  // files being included now
	exiting    bool // the rest of the innermost macro is not to be read
}

type condition struct {
	opened   opening
	active   bool // its lines are being read
	taken    bool // no later branch may be
	finished bool // its last branch has begun
}

// An opening is the directive that began a block.
type opening struct {
	word  string
	place diagnostic.Place
}

// A recording collects the statements of a macro or a repeat.
type recording struct {
	opened opening
	opens  Nesting
	depth  int
	body   []recorded
	done   func(body []recorded)
	// first, if set, reads the first statement in place of recording it.
	first func(*Statement)
}

// recorded is one statement of a block: line.Text[start:end].
type recorded struct {
	line       diagnostic.Place
	start, end int
}

func (r recorded) text() string { return r.line.Text[r.start:r.end] }

func (s *Statement) opening() opening { return opening{s.head.Text, s.Place()} }

// keyword finds a statement's directive without obeying its labels.
func (p *parser) keyword(tokens []Token) (index int, nesting Nesting) {
	for at(tokens, index+1).Is(':') {
		index += 2
	}
	w := p.word(at(tokens, index))
	if w.directive == nil && !w.mnemonic && p.language.Syntax.Keil {
		index++
		w = p.word(at(tokens, index))
	}
	// Keil code may have a label called "else" or "endif".
	if w.directive == nil || !w.dotted && p.startsWithLabel(tokens[index:]) {
		return 0, 0
	}
	return index, w.directive.Nesting
}

func (p *parser) skipping() bool {
	return len(p.conditions) > 0 && !p.conditions[len(p.conditions)-1].active
}

// skip passes over a statement of a branch that is not taken.
func (p *parser) skip(tokens []Token) {
	switch index, nesting := p.keyword(tokens); nesting {
	case OpensCondition:
		p.pushCondition(condition{opened: opening{tokens[index].Text, p.placeOf(tokens[index])}, taken: true})
	case ContinuesCondition, ClosesCondition:
		p.dispatch(p.replaceTexts(tokens[index:]))
	}
}

func (p *parser) pushCondition(c condition) {
	if len(p.conditions) == MaxNesting {
		p.exceed("Check that each one is closed.", "conditionals nest more than %d deep", MaxNesting)
	}
	p.conditions = append(p.conditions, c)
}

// If opens a conditional, whose first branch is read if holds.
func (s *Statement) If(holds bool) {
	s.p.pushCondition(condition{opened: s.opening(), active: holds && !s.Failed(), taken: holds || s.Failed()})
}

// ElseIf starts a branch that is read if no earlier one was and its operand is not zero.
func (s *Statement) ElseIf() {
	c := s.innermostCondition(true)
	if c.active = !c.taken && s.Constant() != 0; c.taken {
		s.Skip()
	}
	c.taken = c.taken || c.active
}

// Else starts the last branch of a conditional.
func (s *Statement) Else() {
	c := s.innermostCondition(true)
	c.active, c.taken, c.finished = !c.taken, true, true
}

// EndIf closes a conditional.
func (s *Statement) EndIf() {
	if s.innermostCondition(false); !s.Failed() {
		s.p.conditions = s.p.conditions[:len(s.p.conditions)-1]
	}
}

func (s *Statement) innermostCondition(branching bool) *condition {
	conditions := s.p.conditions
	if len(conditions) == 0 {
		s.Unopened()
		return &condition{}
	}
	c := &conditions[len(conditions)-1]
	if branching && c.finished {
		s.failAs(diagnostic.BadSyntax, "this conditional has had its last branch").At(s.Place()).
			Notef(c.opened.place, "it starts here").Advisef("Remove this %s, or close the conditional before it.", s.head.Text)
	}
	return c
}

// Unopened fails a directive that belongs to a block when there is none.
func (s *Statement) Unopened() {
	s.failAs(diagnostic.BadSyntax, "%s has no block to belong to", s.head.Text).At(s.Place()).
		Advisef("Remove it, or add the line that opens its block.")
}

// recordBlock collects the statements up to the directive that closes this one.
func (s *Statement) recordBlock(opens Nesting, done func(body []recorded)) *recording {
	s.p.recording = &recording{opened: s.opening(), opens: opens, done: done}
	if s.Failed() {
		s.p.recording.done = func([]recorded) {}
	}
	return s.p.recording
}

func (p *parser) record(tokens []Token) {
	r := p.recording
	if first := r.first; first != nil {
		r.first = nil
		p.run(tokens[0], tokens, first)
		return
	}
	index, nesting := p.keyword(tokens)
	switch closes := r.opens + 1; {
	case nesting == r.opens:
		r.depth++
	case nesting == closes && r.depth > 0:
		r.depth--
	case nesting == closes:
		r.add(p.line, tokens[:index])
		p.recording = nil
		r.done(r.body)
		return
	}
	r.add(p.line, tokens)
}

func (r *recording) add(line diagnostic.Place, tokens []Token) {
	if len(tokens) > 0 {
		r.body = append(r.body, recorded{line, tokens[0].Column - 1, tokens[len(tokens)-1].end()})
	}
}

// replay reads a block's statements, each as edit changes it; nil changes nothing.
func (p *parser) replay(body []recorded, edit func(string) string) {
	for _, r := range body {
		p.line = r.line
		p.line.Text = r.line.Text[:r.end]
		if edit != nil {
			indent := min(r.start, 1)
			p.line.Text, r.start = " "[:indent]+edit(r.text()), indent
		}
		if !p.expand(len(p.line.Text) - r.start) {
			return
		}
		if p.readLine(r.start); p.stopped() {
			return
		}
	}
}

// repeat records a block, and reads it for as long as next allows. Next
// returns how to edit each statement in that round.
func (s *Statement) repeat(next func(round int) (edit func(string) string, more bool)) {
	p := s.p
	s.recordBlock(OpensRepeat, func(body []recorded) {
		p.then = func() {
			for round := 0; len(body) > 0 && !p.stopped(); round++ {
				edit, more := next(round)
				if !more {
					return
				}
				p.replay(body, edit)
			}
		}
	})
}

// While records a block, and reads it for as long as this statement's operand
// is not zero.
func (s *Statement) While() {
	p, head, line := s.p, s.head, s.p.line
	test := append([]Token(nil), s.tokens...)
	s.Constant()
	s.repeat(func(int) (edit func(string) string, more bool) {
		p.line = line
		p.run(head, test, func(s *Statement) { more = s.Constant() != 0 })
		return nil, more && p.expand(len(line.Text))
	})
}

func (p *parser) reportOpenBlocks() {
	var open []opening
	for _, c := range p.conditions {
		open = append(open, c.opened)
	}
	if p.recording != nil {
		open = append(open, p.recording.opened)
	}
	for _, o := range open {
		p.report(diagnostic.Errorf(diagnostic.BadSyntax, "this %s is never closed", o.word).At(o.place).
			Advisef("End the block with %s.", p.language.closer(o.word)))
	}
}
