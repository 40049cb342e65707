package link

import (
	"cmp"
	"slices"
	"strings"

	"asmbook/assembler"
	"asmbook/assembler/flow"
	"asmbook/machine/diagnostic"
)

// A family is the names that differ only in case, since any of them may stand
// for another.
type family struct {
	labels []*label // the newest definition of each spelling
	users  map[*piece]struct{}
}

func familyOf(name string) string { return strings.ToLower(name) }

func spelt(labels []*label, name string) int {
	return slices.IndexFunc(labels, func(l *label) bool { return l.name() == name })
}

// A linking is the work on one change. It sees the program as it will be once
// the change is applied, and alters nothing in it.
type linking struct {
	*Program
	labels    map[string][]*label // the families that change, as they will be
	changed   []string            // the same families, in the order that they changed
	newStubs  map[string]int
	nextStub  int
	constants map[string]int64 // awaited names that the change defines as numbers
	replaced  map[*piece]bool  // blocks of data whose place is being taken
	exact     bool             // labels have the values that GNU as gives them
	settling  encoding         // kept for its buffer
	stop      <-chan struct{}
	problems  diagnostic.List
	protected func(name string) bool // as in Cell
}

func (l *linking) protects(name string) bool { return l.protected != nil && l.protected(name) }

func (l *linking) protectsData(p *piece) bool { return slices.ContainsFunc(p.dataNames(), l.protects) }

func (p *Program) newLinking() *linking {
	return &linking{
		Program: p, labels: map[string][]*label{}, newStubs: map[string]int{},
		constants: map[string]int64{}, replaced: map[*piece]bool{},
	}
}

func (l *linking) fail(d *diagnostic.Diagnostic) {
	if len(l.problems) < MaxErrors {
		l.problems = append(l.problems, d)
	}
}

func (l *linking) failed() bool { return l.interrupted() || l.problems.FirstError() != nil }

// interrupted reports whether the user has given up, which is then the only problem.
func (l *linking) interrupted() bool {
	d := assembler.Interruption(l.stop)
	if d != nil {
		l.problems = diagnostic.List{d}
	}
	return d != nil
}

// report returns the problems in the order of their lines.
func (l *linking) report() diagnostic.List {
	slices.SortStableFunc(l.problems, func(a, b *diagnostic.Diagnostic) int {
		if !a.Place.SameUnit(b.Place) {
			return 0
		}
		return a.Place.Line - b.Place.Line
	})
	return l.problems
}

func (p *Program) relatives(key string) []*label {
	if f := p.families[key]; f != nil {
		return f.labels
	}
	return nil
}

func (l *linking) relatives(key string) []*label {
	if labels, changes := l.labels[key]; changes {
		return labels
	}
	return l.Program.relatives(key)
}

func newest(relatives []*label, name string) *label {
	if i := spelt(relatives, name); i >= 0 {
		return relatives[i]
	}
	return nil
}

// newest returns the definition of just this spelling, or nil.
func (p *Program) newest(name string) *label { return newest(p.relatives(familyOf(name)), name) }
func (l *linking) newest(name string) *label { return newest(l.relatives(familyOf(name)), name) }

// define makes a label the newest of its name. With a nil label, it withdraws the name.
func (l *linking) define(name string, definition *label) {
	key := l.touch(name)
	labels := slices.DeleteFunc(l.labels[key], func(old *label) bool { return old.name() == name })
	if definition != nil {
		definition.exported = true
		labels = append(labels, definition)
	}
	l.labels[key] = labels
}

// touch notes that a name's users must be re-pointed, and returns its family.
func (l *linking) touch(name string) (key string) {
	key = familyOf(name)
	if _, changes := l.labels[key]; !changes {
		l.labels[key], l.changed = slices.Clone(l.Program.relatives(key)), append(l.changed, key)
	}
	return key
}

// meetWaits finds the awaited names that a cell defines as constants.
func (l *linking) meetWaits(m *module) {
	for _, wait := range l.stubs.waits {
		if wait.Name == "" || l.protects(wait.Name) {
			continue
		}
		if value, ok := m.definitions().Constant(wait.Name); ok {
			l.constants[wait.Name] = value
			l.touch(wait.Name)
		}
	}
}

// constant returns the number that a module's name has turned out to be.
func (l *linking) constant(m *module, name string) (int64, bool) {
	if value, ok := m.constants[name]; ok {
		return value, true
	}
	value, ok := l.constants[name]
	return value, ok
}

func (l *linking) isDefined(name string) bool {
	_, inLibrary := l.library[name]
	return inLibrary || l.newest(name) != nil
}

// follow returns the label that a name means outside the unit that uses it. The
// label is nil if the name is the library's, or is not found.
func (l *linking) follow(name string) (definition *label, found bool) {
	relatives := l.relatives(familyOf(name))
	if definition = newest(relatives, name); definition != nil {
		return definition, true
	}
	if _, found = l.library[name]; found || len(relatives) != 1 {
		return nil, found
	}
	return relatives[0], true
}

// follows reports whether a slot's use of its own module's label goes to the
// newest definition. A subroutine's branch to its own start stays a loop.
func (l *linking) follows(s *slot, own *label) bool {
	switch {
	case l.whole || !own.exported && !own.yields:
		return false
	case own.kind == SubroutineSymbol:
		return s.owner != own.owner
	}
	return own.yields || own.piece.gone || l.replaced[own.piece]
}

// resolve returns what a name stands for in one of a piece's sites.
func (l *linking) resolve(p *piece, site *site, name string) assembler.Symbol {
	s, own := &p.slots[site.slot], site.first
	if own == nil || name != site.name {
		own = p.module.own(name)
	}
	if own != nil && !l.follows(s, own) {
		symbol := l.valueOf(own)
		// GNU as leaves room for the linker to send these branches elsewhere.
		symbol.External = l.whole && site.jump && (own.piece != p || own.global)
		return symbol
	}
	if own == nil {
		if value, ok := l.constant(p.module, name); ok {
			return assembler.Symbol{Address: uint32(value), External: !l.whole}
		}
	}
	symbol := l.outside(name, own)
	// Top-level code that no name keeps is gone before anything can move.
	passing := own != nil && s.owner == flow.TopLevel && p.module.outline.Entry == flow.None
	symbol.External = !passing && (!l.whole || site.jump)
	return symbol
}

// outside returns the newest meaning of a name, or of the label that it means in its own module.
func (l *linking) outside(name string, own *label) assembler.Symbol {
	if own != nil && own.exported && own.piece.module.serial > l.serial {
		return l.valueOf(own) // nothing is newer than the cell being linked
	}
	if own != nil {
		name = own.name()
	}
	switch definition, found := l.follow(name); {
	case definition != nil:
		return l.valueOf(definition)
	case found:
		return l.library[name]
	}
	return l.target.stub(len(l.target.Routines) + l.stubFor(name))
}

func (l *linking) valueOf(own *label) assembler.Symbol {
	own = cmp.Or(own.common, own)
	return assembler.Symbol{
		Address: own.address, Mode: own.mode, Code: own.kind != DataSymbol,
		Subroutine: own.marked || l.marksUndeclared() && (own.kind == SubroutineSymbol || own.entry),
	}
}

// marksUndeclared reports whether a subroutine's address carries its mode bit
// without a declaration. Where there are two modes to switch between, a file
// adds that bit itself, as its toolchain makes it.
func (l *linking) marksUndeclared() bool {
	return !l.exact && (!l.whole || l.target.Language.Mode != 0)
}

// commitNames makes the change's definitions, and the names that it waits for, the program's.
func (l *linking) commitNames(waits []Wait) {
	for _, key := range l.changed {
		l.family(key).labels = l.labels[key]
		l.prune(key)
	}
	for name, index := range l.stubs.byName {
		_, isNumber := l.constants[name]
		if _, found := l.follow(name); found || isNumber || l.families[familyOf(name)] == nil {
			l.stubs.waits[index] = Wait{}
			delete(l.stubs.byName, name)
		}
	}
	for _, wait := range slices.Backward(waits) {
		index := l.stubFor(wait.Name)
		l.stubs.waits = append(l.stubs.waits, make([]Wait, max(0, index+1-len(l.stubs.waits)))...)
		l.stubs.waits[index], l.stubs.byName[wait.Name] = wait, index
	}
}

func (p *Program) family(key string) *family {
	if p.families[key] == nil {
		p.families[key] = &family{}
	}
	return p.families[key]
}

func (p *Program) prune(key string) {
	if f := p.families[key]; f != nil && len(f.labels) == 0 && len(f.users) == 0 {
		delete(p.families, key)
	}
}

func (p *Program) addUser(user *piece) {
	for _, u := range user.uses {
		f := p.family(familyOf(u.reference.Name))
		if f.users == nil {
			f.users = map[*piece]struct{}{}
		}
		f.users[user] = struct{}{}
	}
}

func (p *Program) removeUser(user *piece) {
	for _, u := range user.uses {
		if key := familyOf(u.reference.Name); p.families[key] != nil {
			delete(p.families[key].users, user)
			p.prune(key)
		}
	}
}
