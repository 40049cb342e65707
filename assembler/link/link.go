// Package link gives items their addresses. It owns layout, branch relaxation,
// literal pools, veneers and symbols, both for the program that a notebook
// builds cell by cell and for whole files, and it answers what lies where.
//
// It knows no instruction set, and never runs anything.
package link

import (
	"asmbook/assembler"
	"asmbook/machine/diagnostic"
)

// A Layout is a machine's memory map, as far as linking needs it.
type Layout struct {
	Code uint32
	Data uint32 // 0 puts data after the code
	// Stubs is the start of StubSpace bytes that hold nothing. Library routines
	// and awaited names get their addresses there, so a call from the code
	// should reach it.
	Stubs uint32
	// Library lists the routines that a program may call without defining them.
	Library []string
	// StartsAtTop makes a file start at its first word, whatever its labels.
	StartsAtTop bool
}

// Limits.
const (
	StubSpace = 64 << 10  // bytes
	MaxSize   = 256 << 20 // bytes of code, data and reserved space in a program
)

// Memory is where a program is loaded. Whatever is written counts as set.
type Memory interface {
	Peek(address uint32, into []byte)
	Poke(address uint32, data []byte)
	Reserve(address, size uint32, fill byte)
}

// A Cell is one request to add to a notebook's program.
type Cell struct {
	Unit    *assembler.Unit // nil only withdraws
	ID      string          // if not empty, what this cell defined before is withdrawn
	Deleted []string        // the IDs of other cells to withdraw
	Define  bool            // the first label starts a subroutine
	Run     bool            // the cell runs from its first instruction, as it stands
	// Alias looks up the register aliases in force after the cell, for headers.
	Alias func(name string) (assembler.Register, bool)
	// Protected, if not nil, reports whether the cell is forbidden to define a name.
	Protected func(name string) bool
	// Headers replaces the header comments of the subroutines that it names.
	Headers map[string][]string
}

// A Change is a linked cell that is not yet part of the program.
type Change struct {
	// Names of subroutines and data, in source order.
	Defined, Replaced []Symbol
	Removed           []string
	Awaited           []Wait
	Runs              bool   // there is top-level code
	Start             uint32 // where it starts, with its mode bit
}

// A Wait is a name that a subroutine uses and nothing defines yet.
type Wait struct {
	Subroutine, Name string
	Place            diagnostic.Place // of the first use
}

// SymbolKind says what a name stands for.
type SymbolKind uint8

// The kinds of symbol.
const (
	SubroutineSymbol SymbolKind = iota
	DataSymbol
	CodeSymbol // a label of top-level code, or inside a subroutine
	LibrarySymbol
	AwaitedSymbol
)

// A Symbol is a name and what it stands for.
type Symbol struct {
	Name    string
	Kind    SymbolKind
	Mode    assembler.Mode
	Type    assembler.DataType // of data, as first declared
	Space   bool               // the data is reserved space, so it has no declared type
	Address uint32             // with no mode bit
	Size    uint32             // of a subroutine, or of data up to the next label
	Place   diagnostic.Place
	Header  []string
}

// Value returns the address with the mode bit that a jump to it needs.
func (s Symbol) Value() uint32 { return s.Address | uint32(s.Mode) }

// A Subroutine is a stretch of code that is meant to be called.
type Subroutine struct {
	Symbol
}

// A Line is one item of a listing.
type Line struct {
	Address uint32
	Size    uint32
	Bytes   []byte          // as linked; nil for a label or reserved space
	Item    *assembler.Item // nil for a literal or a veneer
	Note    string          // what a literal or a veneer holds
}

// A Program is linked code and data. Its queries change nothing.
type Program struct{}

// New returns a notebook's program, with nothing in it.
func New(language *assembler.Language, layout Layout) *Program { return &Program{} }

// Link lays a cell out, and changes nothing. The change is nil if there are errors.
func (p *Program) Link(cell Cell) (*Change, diagnostic.List) { return nil, nil }

// Apply makes the latest change that Link returned part of the program, and
// writes it to memory.
func (p *Program) Apply(change *Change, memory Memory) {}

// Abandon leaves the latest top-level code out of Export, since its run was undone.
func (p *Program) Abandon() {}

// Files links whole files as their own toolchain would. With externals set, a
// name that no file defines is awaited instead of being an error.
func Files(units []*assembler.Unit, layout Layout, externals bool) (*Program, diagnostic.List) {
	return nil, nil
}

// Load writes a program that Files returned to memory.
func (p *Program) Load(memory Memory) {}

// Start returns where a program that Files returned starts, with its mode bit.
func (p *Program) Start() (address uint32, ok bool) { return 0, false }

// Code returns the bytes of the code sections of a program that Files returned.
func (p *Program) Code() []byte { return nil }

// Lookup returns the newest subroutine or data of a name; failing that, a label
// in code, a library routine or an awaited name.
func (p *Program) Lookup(name string) (Symbol, bool) { return Symbol{}, false }

// Symbols lists the program's subroutines, data and entry names by address,
// then the names that it awaits.
func (p *Program) Symbols() []Symbol { return nil }

// Nearest returns the last label at or before an address, within the same
// stretch of code or data.
func (p *Program) Nearest(address uint32) (Symbol, bool) { return Symbol{}, false }

// DataAt returns the labelled data that holds an address.
func (p *Program) DataAt(address uint32) (Symbol, bool) { return Symbol{}, false }

// SubroutineAt returns the subroutine that holds an address, or nil.
func (p *Program) SubroutineAt(address uint32) *Subroutine { return nil }

// LineAt returns the instruction or data that holds an address.
func (p *Program) LineAt(address uint32) (Line, bool) { return Line{}, false }

// PlaceAt returns the source of what lies at an address, or the zero Place.
func (p *Program) PlaceAt(address uint32) diagnostic.Place { return diagnostic.Place{} }

// Addresses returns the first instruction of each stretch of code that the line
// of a place became.
func (p *Program) Addresses(line diagnostic.Place) []uint32 { return nil }

// Listing lists the latest cell as it was laid out, or all of a program that Files returned.
func (p *Program) Listing() []Line { return nil }

// ListingOf lists the subroutine, data or top-level code that a label is in.
func (p *Program) ListingOf(name string) []Line { return nil }

// Listing lists the cell as it would be laid out.
func (c *Change) Listing() []Line { return nil }

// Export returns the program as one file for the course's own assembler.
func (p *Program) Export() (string, diagnostic.List) { return "", nil }
