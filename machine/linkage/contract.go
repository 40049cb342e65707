package linkage

import (
	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// A Header is what a subroutine's header comment declares. A part that it does
// not mention is left to the convention.
type Header struct {
	HasArguments, HasResults bool          // the heading is there, even if it names no register
	Arguments                []machine.Reg // in the order named
	Results                  []machine.Reg
	ReturnsNothing           bool           // it says so, as in "Return: none"
	MayReturn                machine.RegSet // named among the results, but not held to being one
	Destroys                 machine.RegSet

	Pops, Pushes int // words that it takes from the stack, and leaves there
	StackVaries  bool
}

// A Subroutine is what checks need to know of one.
type Subroutine struct {
	Name     string
	Entry    uint32           // with its bit 0
	Place    diagnostic.Place // of its label
	Header   Header
	Declared bool // the source declares it a function, as compilers do
	Library  bool // a routine of the machine's, with no source
}

// A Program is the source behind a machine's code. Addresses may have bit 0 set.
type Program interface {
	// PlaceAt returns the source line of the instruction at pc, or the zero Place.
	PlaceAt(pc uint32) diagnostic.Place
	// SubroutineAt returns the subroutine or library routine that holds pc.
	SubroutineAt(pc uint32) (Subroutine, bool)
	// LabelAt returns a label that stands exactly at an address, or "".
	LabelAt(address uint32) string
	// Unlabelled reports whether an instruction stands at pc with no label of any kind.
	Unlabelled(pc uint32) bool
}

// A Contract is a convention as one subroutine's header amends it.
type Contract struct {
	Arguments []machine.Reg
	Results   []machine.Reg // the first is the one that a call "returns"
	machine.Promise
}

// Contract amends the convention with a header.
func (c *Convention) Contract(h Header) Contract {
	k := Contract{Arguments: c.Arguments, Results: c.Results}
	if len(h.Arguments) > 0 {
		k.Arguments = h.Arguments
	}
	// A heading such as "Returns: the sum" names no register, and so changes nothing.
	if len(h.Results) > 0 {
		k.Results = h.Results
		k.Declared = machine.SetOf(h.Results...) &^ machine.SetOf(c.isa.SP, c.isa.Link)
		k.MustSet = k.Declared &^ machine.SetOf(h.Arguments...)
	}
	k.Promise.Results = machine.SetOf(k.Results...) | h.MayReturn
	if h.ReturnsNothing && len(h.Results) == 0 {
		k.Promise.Results = h.MayReturn
	}
	k.Preserved = c.Preserved &^ machine.SetOf(c.isa.SP) &^ k.Promise.Results &^ h.Destroys
	k.StackDelta, k.StackVaries = int32(4*(h.Pops-h.Pushes)), h.StackVaries
	return k
}

// ContractAt returns the contract of whatever is called at entry.
func (c *Convention) ContractAt(program Program, entry uint32) Contract {
	if s, ok := program.SubroutineAt(entry); ok {
		return c.Contract(s.Header)
	}
	return c.Contract(Header{})
}

// Rules returns what a machine must watch for Review to find breaches in a program.
func (c *Convention) Rules(program Program) machine.Rules {
	if c.Unchecked {
		return machine.Rules{}
	}
	return machine.Rules{
		Preserved: c.Preserved &^ machine.SetOf(c.isa.SP),
		Dangerous: c.Dangerous,
		Alignment: c.Alignment,
		Luck:      luckSpan,
		Promise:   func(entry uint32) machine.Promise { return c.ContractAt(program, entry).Promise },
		Named:     func(pc uint32) machine.RegSet { return namedAt(c.isa, program, pc) },
	}
}

// TestRules are the Rules for calls that start with junk in the registers. Junk
// leaves luck little room, so thousands of calls need not be replayed to look for it.
func (c *Convention) TestRules(program Program) machine.Rules {
	rules := c.Rules(program)
	rules.Luck = 0
	return rules
}

// namedAt returns the registers that the source of the instruction at pc names.
func namedAt(isa *machine.ISA, program Program, pc uint32) (regs machine.RegSet) {
	for _, r := range registersIn(isa, program.PlaceAt(pc).Text) {
		regs |= machine.SetOf(r)
	}
	return regs
}
