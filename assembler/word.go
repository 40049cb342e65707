package assembler

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A word is what the language makes of one spelling of a name.
type word struct {
	lower     string
	directive *Directive
	register  Register
	mnemonic  bool
	dotted    bool
	bare      bool // it needs no operand
	branches  bool // a label alone may be its operand
}

// A dictionary remembers words. Nearly all that a source repeats are short, and
// a small table of them is several times quicker than the map.
type dictionary struct {
	language *Language
	all      map[string]*word
	recent   [256]struct {
		key  uint64
		word *word
	}
}

// longestRegister is the length of "$zero".
const longestRegister = 5

// word looks a token up. Some marks are directives; a number or a string is the
// empty word.
func (d *dictionary) word(t Token) *word {
	if t.Kind != NameToken && t.Kind != MarkToken {
		return d.lookUp("")
	}
	return d.lookUp(t.Text)
}

// lower leaves alone a name that is lower case already, since most labels are
// and need no entry.
func (d *dictionary) lower(name string) string {
	for i := range len(name) {
		if c := name[i]; c >= 'A' && c <= 'Z' || c >= utf8.RuneSelf {
			return d.lookUp(name).lower
		}
	}
	return name
}

func (d *dictionary) register(name string) Register {
	if len(name) > longestRegister {
		return NoRegister
	}
	return d.lookUp(name).register
}

func (d *dictionary) lookUp(text string) *word {
	if len(text) >= 8 {
		return d.search(text)
	}
	key := uint64(1)
	for i := range len(text) {
		key = key<<8 | uint64(text[i])
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	slot := &d.recent[key*goldenRatio>>56]
	if slot.key != key {
		slot.key, slot.word = key, d.search(text)
	}
	return slot.word
}

func (d *dictionary) search(text string) *word {
	w := d.all[text]
	if w == nil {
		w = d.language.word(text)
		d.all[text] = w
	}
	return w
}

func (l *Language) word(text string) *word {
	w := &word{lower: strings.ToLower(text), register: NoRegister, dotted: strings.HasPrefix(text, ".")}
	if text == "" {
		return w
	}
	if register, ok := l.Register(w.lower); ok {
		w.register = register
	}
	if directive, ok := l.Directives[w.lower]; ok {
		w.directive, w.bare, w.branches = &directive, directive.Bare, !directive.Bare
	} else if w.mnemonic = l.IsMnemonic(w.lower); w.mnemonic {
		w.bare, w.branches = slices.Contains(l.Bare, w.lower), l.Branches != nil && l.Branches(w.lower)
	}
	return w
}
