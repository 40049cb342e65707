package assembler

import (
	"slices"
	"strconv"
	"strings"

	"asmbook/machine/diagnostic"
)

// labelling is the parser's state for labels and the comments around them.
type labelling struct {
	numbers        map[string]int // how many times each numeric label has been defined
	awaited        []awaitedNumber
	dots           int
	offsetTable    []*symbol // the labels that position-independent code wants slots for
	nextIsFunction bool

	comments       []string // the header of the next label
	commentsBroken bool     // a statement follows them
	commented      *Label   // the label that takes comments below it
}

type awaitedNumber struct {
	label, number string
	place         diagnostic.Place
}

type declaration uint8

const (
	function declaration = 1 << iota
	global
	external
	weak
)

// Made-up names start as GNU's local labels do, and hold a "$" so that they
// meet no name of a compiler's or a student's.
const (
	numberPrefix = ".L$"
	dotPrefix    = ".L$here"
	slotPrefix   = ".L$slot."
	entryLabel   = ".L$entry"
	macroInfix   = "$m"
)

// label defines a label that the source names.
func (p *parser) label(t Token) {
	name, place := t.Text, p.placeOf(t)
	switch {
	case p.section.omitted:
		return
	case t.Kind == NumberToken && isDigits(name):
		p.numbers[name]++
		name = numberedName(name, p.numbers[name])
	case t.Kind != NameToken:
		p.report(diagnostic.Errorf(diagnostic.BadSyntax, "%s cannot be a label", t.described()).At(place).
			Advisef("Start the name with a letter or _."))
		return
	}
	if first, ok := p.firstDefinition(name); ok {
		p.report(duplicate(name, place, first))
		return
	}
	label := p.addLabel(name, place)
	if !label.Internal {
		label.Header, label.Function = trimBlanks(p.comments), p.nextIsFunction
		p.comments, p.commented, p.nextIsFunction = nil, label, false
	}
}

// LabelSubject makes the statement's subject, if it has one, a label after all.
func (s *Statement) LabelSubject() {
	if s.Subject.Kind == NameToken {
		s.p.label(s.Subject)
	}
}

func (p *parser) firstDefinition(name string) (diagnostic.Place, bool) {
	if old := p.symbols.label(name); old != nil {
		return p.unit.Items[old.Item].Place, true
	}
	first := p.firsts[name]
	return first.place, first.is(constantBinding)
}

func (p *parser) addLabel(name string, place diagnostic.Place) *Label {
	s := p.symbols.mention(name)
	p.add(LabelItem, place).Label = &s.Label
	s.Item, s.Internal, s.position = int32(len(p.unit.Items)-1), isInternal(name), p.section.position
	return &s.Label
}

// isInternal recognises made-up names, and compilers' .L5, .LC0 and $L5. A
// student's ".Lwhile" is a name like any other.
func isInternal(name string) bool {
	if strings.HasPrefix(name, ".L") || strings.HasPrefix(name, "$L") {
		stem := strings.TrimRight(name[2:], digits)
		if strings.HasPrefix(name, numberPrefix) || len(stem) < len(name[2:]) && (stem == strings.ToUpper(stem) || stem == "text" || stem == "etext") {
			return true
		}
	}
	return strings.HasSuffix(strings.TrimRight(name, digits), macroInfix)
}

func numberedName(number string, occurrence int) string {
	return numberPrefix + number + "." + strconv.Itoa(occurrence)
}

// numbered returns the nearest numeric label in one direction.
func (s *Statement) numbered(t Token, number string, forward bool) Expr {
	p := s.p
	occurrence := p.numbers[number]
	if forward {
		occurrence++
		p.awaited = append(p.awaited, awaitedNumber{numberedName(number, occurrence), number, s.PlaceOf(t)})
	} else if occurrence == 0 {
		s.Fail(missingNumber(number, "above", s.PlaceOf(t)))
	}
	return s.refer(t, Named(numberedName(number, occurrence)))
}

func missingNumber(number, where string, place diagnostic.Place) *diagnostic.Diagnostic {
	return diagnostic.Errorf(diagnostic.UndefinedLabel, "there is no label %s: %s this line", number, where).At(place).
		Advisef("%[1]sb means the nearest %[1]s: above, and %[1]sf the nearest below. Hexadecimal needs 0x in front.", number)
}

func (p *parser) reportUnmetNumbers() {
	var last diagnostic.Place
	for _, a := range p.awaited {
		if !p.symbols.isLabel(a.label) && a.place != last {
			p.report(missingNumber(a.number, "below", a.place))
			last = a.place
		}
	}
}

// dot returns the address of the next item, by giving it a label.
func (p *parser) dot() Expr {
	p.dots++
	return Named(p.addLabel(dotName(p.dots), p.wholeLine()).Name)
}

func dotName(number int) string { return dotPrefix + strconv.Itoa(number) }

// listLabels ends the last pass. It removes the internal labels that nothing
// refers to: those that only served to work out a length, or that a compiler
// left for debuggers.
func (p *parser) listLabels() {
	u := p.unit
	for _, b := range u.Definitions.bindings {
		b.value.labels(func(name string) { p.symbols.mention(name).used = true })
	}
	var unused []int32
	for _, s := range p.symbols.all {
		switch {
		case !s.defined():
		case s.Internal && !s.used && s.declared == 0 && s.Name != u.Entry:
			unused, s.Item = append(unused, s.Item), NoItem
		default:
			u.Labels = append(u.Labels, s.Item)
		}
	}
	slices.Sort(u.Labels)
	slices.Sort(unused)
	u.remove(unused)
	u.symbols = p.symbols.byName
	for _, i := range u.Labels {
		if label := u.Items[i].Label; !label.Internal {
			u.Definitions.labels = append(u.Definitions.labels, label.Name)
		}
	}
}

// remove takes out the items at some indices, which are in order.
func (u *Unit) remove(indices []int32) {
	passed := 0
	for n, i := range u.Labels {
		for passed < len(indices) && indices[passed] < i {
			passed++
		}
		u.Labels[n] -= int32(passed)
		u.Items[i].Label.Item = u.Labels[n]
	}
	bounds := append(indices, int32(len(u.Items)))
	for n, i := range indices {
		copy(u.Items[int(i)-n:], u.Items[i+1:bounds[n+1]])
	}
	u.Items = u.Items[:len(u.Items)-len(indices)]
}

// globalOffsetTable is taken to be at address 0, so that the offset of a slot
// in it is simply the slot's address.
const globalOffsetTable = "_GLOBAL_OFFSET_TABLE_"

// relocated reads the suffix of position-independent code's f(PLT) or x(GOT).
func (s *Statement) relocated(e Expr) Expr {
	if !s.Peek().Is('(') || !s.PeekAt(2).Is(')') || e.Label() == "" {
		return e
	}
	switch kind := s.Lower(s.PeekAt(1)); kind {
	case "plt", "target1":
		s.next += 3
	case "got", "got_prel":
		s.next += 3
		s.p.offsetTable = append(s.p.offsetTable, s.p.symbols.mention(e.Label()))
		if e = Named(slotPrefix + e.Label()); kind == "got_prel" {
			e = combine(subtract, e, s.p.dot())
		}
	}
	return e
}

func (p *parser) placeOffsetTable() {
	for _, s := range p.offsetTable {
		if s.used = true; !p.symbols.isLabel(slotPrefix + s.Name) {
			p.enter(".data", DataSection)
			p.align(4, p.wholeLine())
			p.addLabel(slotPrefix+s.Name, p.wholeLine())
			p.addDeferred(Word, s.address(), []Reference{{Label: &s.Label}}, p.wholeLine())
		}
	}
}

// DeclareFunction marks a label as the start of a subroutine.
func (s *Statement) DeclareFunction(name string) { s.p.symbols.mention(name).declared |= function }

// DeclareGlobal marks a label as one that other files may use.
func (s *Statement) DeclareGlobal(name string) { s.p.symbols.mention(name).declared |= global }

// DeclareWeak marks a label as global, and as giving way to another file's of the same name.
func (s *Statement) DeclareWeak(name string) { s.p.symbols.mention(name).declared |= global | weak }

// DeclareExternal marks a name as one that another file defines.
func (s *Statement) DeclareExternal(name string) { s.p.symbols.mention(name).declared |= external }

// NextIsFunction marks the next label as the start of a subroutine.
func (s *Statement) NextIsFunction() { s.p.nextIsFunction = true }

// LastIsFunction marks the label just before as the start of a subroutine.
func (s *Statement) LastIsFunction() {
	if waiting := s.p.waitingLabels(); len(waiting) > 0 {
		waiting[len(waiting)-1].Label.Function = true
	}
}

// Entry marks the next item as where the program starts.
func (s *Statement) Entry() {
	if p := s.p; p.unit.Entry == "" {
		p.unit.Entry = p.addLabel(entryLabel, s.Place()).Name
	}
}

func (p *parser) applyDeclarations() {
	for _, s := range p.symbols.all {
		if s.defined() {
			s.Function, s.Global = s.Function || s.declared&function != 0, s.declared&global != 0
			s.Weak = s.declared&weak != 0
		} else if s.declared&(global|external) != 0 && p.firsts[s.Name].kind == unbound {
			p.unit.Imports = append(p.unit.Imports, s.Name)
		}
	}
	slices.Sort(p.unit.Imports)
}

// noteComment takes in a line that has no statement.
func (p *parser) noteComment() {
	if p.recording != nil || p.skipping() || !p.lexer.commented && (len(p.comments) == 0 || p.commentsBroken) {
		return
	}
	if p.commentsBroken {
		p.comments, p.commentsBroken = p.comments[:0], false
	}
	p.comments = append(p.comments, p.lexer.commentText())
	p.noteCommentBeside()
}

// noteCommentBeside gives a comment to the label that no item follows yet.
func (p *parser) noteCommentBeside() {
	if p.commented != nil && p.lexer.commented {
		p.commented.Below = append(p.commented.Below, p.lexer.commentText())
	}
}

// closeHeader ends the claim of labels on comments, when an item comes between.
func (p *parser) closeHeader() { p.comments, p.commented = p.comments[:0], nil }

func trimBlanks(comments []string) []string {
	for len(comments) > 0 && comments[len(comments)-1] == "" {
		comments = comments[:len(comments)-1]
	}
	if len(comments) == 0 {
		return nil
	}
	return comments
}
