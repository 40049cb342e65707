package assembler

import (
	"io/fs"

	"asmbook/machine/diagnostic"
)

// A Source is the text of a cell or a file.
type Source struct {
	Text      string
	File      string // empty for a cell
	Cell      int
	FirstLine int // the number of Text's first line; 0 means 1
}

// Options says what a source may draw on.
type Options struct {
	Environment *Environment   // what earlier cells defined; may be nil
	Withdrawn   []*Definitions // parts of Environment to overlook
	Files       fs.FS          // where includes are found; nil forbids them
	Directory   string         // the source's own folder within Files
}

// Decode turns a file's bytes into text, obeying a byte order mark.
func Decode(data []byte) string { return string(data) }

// Parse reads a source. It changes nothing in options.Environment. The unit is
// nil if any diagnostic is an error.
func Parse(language *Language, source Source, options Options) (*Unit, diagnostic.List) {
	return nil, nil
}

// Definitions holds the constants, macros and register aliases of one unit.
type Definitions struct{}

// Names lists the constants, macros and aliases, sorted.
func (d *Definitions) Names() []string { return nil }

// An Environment holds what carries over between cells. The zero value is empty.
type Environment struct{}

// Adopt adds a unit's definitions, which replace older ones of the same names.
func (e *Environment) Adopt(d *Definitions) {}

// Withdraw removes those of a unit's definitions that nothing has replaced.
func (e *Environment) Withdraw(d *Definitions) {}

// Clone returns an independent copy.
func (e *Environment) Clone() *Environment { return &Environment{} }

// Constant returns the value of a constant that depends on no label.
func (e *Environment) Constant(name string) (int64, bool) { return 0, false }

// Alias returns the register that a name is an alias of.
func (e *Environment) Alias(name string) (Register, bool) { return 0, false }

// Names lists the constants, macros and aliases, sorted.
func (e *Environment) Names() []string { return nil }

// Export returns an item as lines that GNU as (on MIPS, the course's assembler)
// accepts, with each label spelt as rename says. The caller writes the
// preamble, sections and changes of mode.
func (l *Language) Export(item *Item, rename func(string) string) []string { return nil }

// CommonDirectives returns GNU's directives that every architecture has.
func CommonDirectives() map[string]Directive { return map[string]Directive{} }

// MARSDirectives returns CommonDirectives with those of MARS, SPIM and MIPS
// compilers: .eqv, .macro with %arguments, .asciiz, .kdata, .ent, .set noat, and so on.
func MARSDirectives() map[string]Directive { return CommonDirectives() }

// TokenKind sorts tokens.
type TokenKind uint8

// The kinds of token.
const (
	EndToken    TokenKind = iota // past the last operand
	NameToken                    // letters, digits, "_", "." and "$": r4, $t0, lsl, c.lt.s
	NumberToken                  // an integer or a character; see Token.Value
	FloatToken                   // 1.5, 2e3
	StringToken                  // with its quotes
	MarkToken                    // punctuation or an operator; typographic dashes become "-"
)

// A Token is one word, number or mark of a line.
type Token struct {
	Text   string
	Value  int64
	Column int // as in diagnostic.Place
	Width  int
	Kind   TokenKind
	Spaced bool // space comes before it
}

// Is reports whether t is the given one-character mark.
func (t Token) Is(mark byte) bool {
	return t.Kind == MarkToken && len(t.Text) == 1 && t.Text[0] == mark
}

// A Statement is an instruction or directive being read: a cursor over its
// operands, and the way to emit its items. It is valid only during the call
// that receives it.
//
// Errors stick: after the first Fail the cursor is at the end, reads return
// zero values, and Emit and Defer do nothing, so a reader need not check each step.
type Statement struct {
	Word    string // the mnemonic or directive, in lower case
	Subject Token  // see Directive.Names
}

// A Mark is a position among a statement's operands.
type Mark struct{ next, references int }

// Peek returns the next token without taking it.
func (s *Statement) Peek() Token { return Token{} }

// PeekAt returns the token that lies ahead by n; PeekAt(0) is Peek.
func (s *Statement) PeekAt(n int) Token { return Token{} }

// Next takes the next token.
func (s *Statement) Next() Token { return Token{} }

// Done reports whether no operand is left.
func (s *Statement) Done() bool { return true }

// Accept takes the next token if it is the given mark.
func (s *Statement) Accept(mark byte) bool { return false }

// Expect takes the given mark, or fails.
func (s *Statement) Expect(mark byte) {}

// AcceptWord takes the next token if it is the given word, in any case.
func (s *Statement) AcceptWord(word string) bool { return false }

// Lower returns a token's text in lower case, without allocating for each use.
func (s *Statement) Lower(t Token) string { return t.Text }

// Mark returns the cursor's position.
func (s *Statement) Mark() Mark { return Mark{} }

// Reset goes back to a position, and forgets any failure.
func (s *Statement) Reset(m Mark) { _, _ = m.next, m.references }

// Register takes the next token if it is a register or an alias of one.
func (s *Statement) Register() (Register, bool) { return 0, false }

// ExpectRegister takes a register, or fails with the likely fix.
func (s *Statement) ExpectRegister() Register { return 0 }

// Expr reads an expression, or fails. It does not take a leading "#" or "=".
// It knows "c" as a character, ".", 1b and 1f, :lower16:, :upper16:, %lo and
// %hi, and fails with advice on a register.
func (s *Statement) Expr() Expr { return Expr{} }

// Constant reads an expression that must not depend on a label's address.
func (s *Statement) Constant() int64 { return 0 }

// Float reads a number, whole or not, with its sign.
func (s *Statement) Float() float64 { return 0 }

// Place returns the place of the mnemonic or directive.
func (s *Statement) Place() diagnostic.Place { return diagnostic.Place{} }

// PlaceOf returns the place of a token.
func (s *Statement) PlaceOf(t Token) diagnostic.Place { return diagnostic.Place{} }

// Since returns the place of all the tokens taken since m.
func (s *Statement) Since(m Mark) diagnostic.Place { return diagnostic.Place{} }

// Fail reports an error, unless the statement has failed already. One with no
// place points at the next token, or at the operands if none is left.
func (s *Statement) Fail(d *diagnostic.Diagnostic) {}

// Failf fails with a bad-operand error, and returns it for At and Advisef.
func (s *Statement) Failf(format string, args ...any) *diagnostic.Diagnostic { return nil }

// Failed reports whether the statement has failed.
func (s *Statement) Failed() bool { return false }

// Warn reports a warning.
func (s *Statement) Warn(d *diagnostic.Diagnostic) {}

// Mode returns the instruction set in force.
func (s *Statement) Mode() Mode { return 0 }

// Unified reports whether the source asked for ".syntax unified".
func (s *Statement) Unified() bool { return false }

// Keil reports whether the source has shown itself to be Keil's, by an AREA.
func (s *Statement) Keil() bool { return false }

// Labelled reports whether a label stands between the last instruction and this one.
func (s *Statement) Labelled() bool { return false }

// Emit adds an instruction whose bytes are known. It copies them.
func (s *Statement) Emit(code []byte, flow Flow) {}

// Defer adds an instruction whose bytes depend on addresses. The labels in the
// expressions read so far become its References.
func (s *Statement) Defer(encoder Encoder, flow Flow) {}

// Pseudo marks what the statement emits from now on as a pseudo-instruction.
func (s *Statement) Pseudo() {}
