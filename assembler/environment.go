package assembler

import (
	"maps"
	"slices"
	"strings"
)

// A binding is what a name means, apart from being a label: a constant, a
// register alias or a piece of text.
type binding struct {
	kind     bindingKind
	value    Expr
	register Register
	text     []Token
	foreseen bool // the value came from constants that are defined further down
}

// bindingKind is a set, since GNU as lets one name be a constant and an alias.
type bindingKind uint8

const (
	unbound         bindingKind = 0
	constantBinding bindingKind = 1 << iota
	aliasBinding
	textBinding
)

func (b binding) is(kind bindingKind) bool { return b.kind&kind != 0 }

// over returns b with whichever of a constant and an alias only old has.
func (b binding) over(old binding) binding {
	if old.is(constantBinding) && b.kind == aliasBinding {
		old.kind, old.register = old.kind|b.kind, b.register
		return old
	}
	if old.is(aliasBinding) && b.kind == constantBinding {
		b.kind, b.register = b.kind|old.kind, old.register
	}
	return b
}

// Definitions holds the constants, macros and register aliases of one unit.
type Definitions struct {
	bindings map[string]binding
	macros   map[string][]*macro // by lower-case name; MARS lets several share one
	labels   []string            // they hide older constants of the same names
}

func newDefinitions() *Definitions {
	return &Definitions{bindings: map[string]binding{}, macros: map[string][]*macro{}}
}

// Names lists the constants, macros and aliases, sorted.
func (d *Definitions) Names() []string {
	var e Environment
	e.Adopt(d)
	return e.Names()
}

// Settle replaces each constant that depends on labels by the number that value
// gives for it, if it gives one. Later cells cannot see a unit's internal
// labels, so a constant that still depends on one is not adopted.
func (d *Definitions) Settle(value func(Expr) (int64, bool)) {
	for name, b := range d.bindings {
		if b.value.formula == nil {
			continue
		}
		if n, ok := value(b.value); ok {
			d.bindings[name] = binding{kind: constantBinding, value: Number(n)}
		}
	}
}

func (b binding) outlivesUnit() bool {
	outlives := b.kind != unbound
	b.value.labels(func(label string) { outlives = outlives && !isInternal(label) })
	return outlives
}

// An Environment holds what carries over between cells. The zero value is empty.
type Environment struct {
	bindings, macros, labels map[string]*Definitions // the newest owner of each name
	spellings                spellings               // of the bindings
	texts                    bool                    // some binding has been a text
}

// Adopt adds a unit's definitions, which replace older ones of the same names.
func (e *Environment) Adopt(d *Definitions) {
	if e.bindings == nil {
		e.bindings, e.macros, e.labels = map[string]*Definitions{}, map[string]*Definitions{}, map[string]*Definitions{}
		e.spellings = spellings{}
	}
	for _, name := range d.labels {
		e.labels[name] = d
		if old := e.bindings[name]; old != nil && !old.bindings[name].is(aliasBinding) {
			e.unbind(name)
		}
	}
	for name, b := range d.bindings {
		e.unbind(name)
		if b.outlivesUnit() {
			e.bindings[name] = d
			e.spellings.add(name)
			e.texts = e.texts || b.is(textBinding)
		}
	}
	for name := range d.macros {
		e.macros[name] = d
	}
}

func (e *Environment) unbind(name string) {
	delete(e.bindings, name)
	e.spellings.remove(name)
}

// Withdraw removes those of a unit's definitions that nothing has replaced.
func (e *Environment) Withdraw(d *Definitions) {
	for name := range d.bindings {
		if e.bindings[name] == d {
			e.unbind(name)
		}
	}
	for name := range d.macros {
		if e.macros[name] == d {
			delete(e.macros, name)
		}
	}
	for _, name := range d.labels {
		if e.labels[name] == d {
			delete(e.labels, name)
		}
	}
}

// Known returns those of a unit's definitions whose names e defines in the same way:
// as a macro, as a label, or otherwise.
func (e *Environment) Known(d *Definitions) *Definitions {
	known := &Definitions{bindings: maps.Clone(d.bindings), macros: maps.Clone(d.macros)}
	maps.DeleteFunc(known.bindings, func(name string, _ binding) bool { return inherited{e, nil}.spelt(name).kind == unbound })
	maps.DeleteFunc(known.macros, func(name string, _ []*macro) bool { return e.macros[name] == nil })
	known.labels = slices.DeleteFunc(slices.Clone(d.labels), func(name string) bool { return e.labels[name] == nil })
	return known
}

// Clone returns an independent copy.
func (e *Environment) Clone() *Environment {
	return &Environment{maps.Clone(e.bindings), maps.Clone(e.macros), maps.Clone(e.labels), maps.Clone(e.spellings), e.texts}
}

// Constant returns the value of a constant that depends on no label.
func (e *Environment) Constant(name string) (int64, bool) {
	b := inherited{e, nil}.spelt(name)
	return b.value.number, b.is(constantBinding) && b.value.formula == nil
}

// Alias returns the register that a name is an alias of.
func (e *Environment) Alias(name string) (Register, bool) {
	b := inherited{e, nil}.spelt(name)
	return b.register, b.is(aliasBinding)
}

// Names lists the constants, macros and aliases, sorted.
func (e *Environment) Names() []string {
	names := slices.Collect(maps.Keys(e.bindings))
	for lower, d := range e.macros {
		if overloads := d.macros[lower]; len(overloads) > 0 {
			names = append(names, overloads[0].name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// inherited is an environment as one parse sees it.
type inherited struct {
	environment *Environment
	withdrawn   []*Definitions
}

func (in inherited) stands(owner *Definitions) bool {
	return owner != nil && !slices.Contains(in.withdrawn, owner)
}

func (in inherited) binding(name string) binding {
	if owner := in.environment.bindings[name]; in.stands(owner) {
		return owner.bindings[name]
	}
	return binding{}
}

// spelt finds a binding by its name, or else by the one name that differs only in case.
func (in inherited) spelt(name string) binding {
	if b := in.binding(name); b.kind != unbound || in.isLabel(name) {
		return b
	}
	return in.binding(in.environment.spellings.only(name))
}

func (in inherited) isLabel(name string) bool { return in.stands(in.environment.labels[name]) }

func (in inherited) macros(lower string) []*macro {
	if owner := in.environment.macros[lower]; in.stands(owner) {
		return owner.macros[lower]
	}
	return nil
}

// spellings lists names by their lower-case form. Its slices are never changed
// in place, so a shallow copy is independent.
type spellings map[string][]string

// maxSpellings keeps add quick. Two are already too many to choose between.
const maxSpellings = 8

func (s spellings) add(name string) {
	lower := strings.ToLower(name)
	if known := s[lower]; len(known) < maxSpellings && !slices.Contains(known, name) {
		s[lower] = append(slices.Clip(known), name)
	}
}

func (s spellings) remove(name string) {
	lower := strings.ToLower(name)
	if rest := slices.DeleteFunc(slices.Clone(s[lower]), func(other string) bool { return other == name }); len(rest) > 0 {
		s[lower] = rest
	} else {
		delete(s, lower)
	}
}

// only returns the one name that matches when case is ignored, or "".
func (s spellings) only(name string) string {
	if len(s) == 0 {
		return ""
	}
	if known := s[strings.ToLower(name)]; len(known) == 1 {
		return known[0]
	}
	return ""
}
