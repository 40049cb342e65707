package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asmbook/assembler"
	"asmbook/assembler/link"
	"asmbook/kernel/script"
	"asmbook/kernel/view"
	"asmbook/machine"
	"asmbook/machine/diagnostic"
	"asmbook/machine/linkage"
)

// A call is a subroutine with its arguments in place, ready to start.
type call struct {
	name      string
	entry     uint32
	contract  linkage.Contract
	registers machine.RegSet // that hold its arguments
	passed    []link.Symbol  // the strings and lists that its arguments point at
	pushed    uint32         // bytes by which passing the arguments lowered the stack pointer
	stacked   machine.Range  // where its stack arguments lie
	written   []string       // the arguments as the user wrote them
}

// A caller puts arguments where a contract says.
type caller struct {
	*session
	call
	guarded bool // strings and lists go between guard zones
}

// newCall puts a subroutine's arguments in the machine's registers, stack and memory.
func (s *session) newCall(name string, arguments script.Arguments, convention *linkage.Convention, guarded bool) (*call, error) {
	symbol, ok := s.symbol(name)
	if !ok {
		return nil, s.undefined(name)
	}
	if symbol.Kind == link.DataSymbol {
		return nil, badCommand("%s is data, so it cannot be called", name).Advisef("%%mem %s shows it.", name)
	}
	c := &caller{s, call{name: symbol.Name, entry: symbol.Value(), contract: convention.ContractAt(s.contracted(), symbol.Value())}, guarded}
	err := c.place(arguments, convention)
	if arguments.Junk {
		c.scatterJunk()
	}
	return &c.call, err
}

func (c *caller) place(arguments script.Arguments, convention *linkage.Convention) error {
	words, err := c.passAll(arguments.Positional, "argument")
	if err != nil {
		return err
	}
	// A subroutine that pops words, and names no register, takes all its arguments from the stack.
	subroutine, _ := c.contracted().SubroutineAt(c.entry)
	registers, pops := c.contract.Arguments, subroutine.Header.Pops > 0
	if pops && len(subroutine.Header.Arguments) == 0 {
		registers = registers[:min(max(len(words)+len(arguments.Stack)-subroutine.Header.Pops, 0), len(registers))]
	}
	inRegisters := min(len(words), len(registers))
	for i, word := range words[:inRegisters] {
		c.setArgument(registers[i], word)
	}
	if err := c.assignAll(arguments.Registers); err != nil {
		return err
	}
	stack, err := c.passAll(arguments.Stack, "stack word")
	if err != nil {
		return err
	}
	// With an empty stack and nothing to push, the callee's home area lies harmlessly above the stack.
	home, empty := convention.Home, c.machine.R[c.machine.ISA.SP] == c.machine.StackBase()
	if inRegisters == len(words) && (empty || len(stack) > 0) || pops {
		home = 0
	}
	return c.push(slices.Concat(words[inRegisters:], stack), home, convention.Alignment)
}

func (c *caller) setArgument(r machine.Reg, word uint32) {
	c.machine.Set(r, word)
	c.registers |= machine.SetOf(r)
}

func (c *caller) assignAll(assignments []script.Assignment) error {
	for _, a := range assignments {
		r, err := c.writable(a.Register)
		if err != nil {
			return err
		}
		word, err := c.pass(a.Value, r.Name)
		if err != nil {
			return err
		}
		if err := c.write(r, word); err != nil {
			return err
		}
		c.registers |= machine.SetOf(r.Slot)
	}
	return nil
}

// push puts words on the stack, the first on top, with home bytes left free below them.
func (c *caller) push(words []uint32, home, alignment uint32) error {
	old := c.machine.R[c.machine.ISA.SP]
	if c.stacked.Start = old; len(words) == 0 && home == 0 {
		return nil
	}
	sp := (old - uint32(4*len(words)) - home) &^ (max(alignment, 1) - 1)
	c.pushed, c.stacked = old-sp, machine.Range{Start: sp + home, Size: uint32(4 * len(words))}
	c.machine.Set(c.machine.ISA.SP, sp)
	return c.machine.Write(sp+home, c.bytesOf(words))
}

func (c *caller) bytesOf(words []uint32) (data []byte) {
	for _, word := range words {
		data = c.target.Language().ByteOrder().AppendUint32(data, word)
	}
	return data
}

// packed returns the bytes of what new_array or new_string made, and how to show them.
func (c *caller) packed(value script.Data) (data []byte, element assembler.DataType) {
	if value.Size == 4 {
		return c.bytesOf(value.Elements), assembler.Word
	}
	for _, n := range value.Elements {
		if value.Size == 1 {
			data = append(data, byte(n))
		} else {
			data = c.target.Language().ByteOrder().AppendUint16(data, uint16(n))
		}
	}
	switch {
	case value.Text:
		return data, assembler.Text
	case value.Size == 1:
		return data, assembler.Byte
	}
	return data, assembler.Half
}

func (c *caller) passAll(values []script.Value, noun string) (words []uint32, err error) {
	words = make([]uint32, len(values))
	for i, value := range values {
		name := ""
		if _, isNumber := value.(script.Number); !isNumber && noun != "" {
			name = fmt.Sprintf("%s %d", noun, i+1)
		}
		if words[i], err = c.pass(value, name); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// pass returns the word that stands for a value: a number itself, or the
// address at which it puts a string or a list. It notes those that have a name.
func (c *caller) pass(value script.Value, name string) (uint32, error) {
	var data []byte
	element := assembler.Word
	switch value := value.(type) {
	case script.Number:
		return uint32(value), nil
	case script.Text:
		data, element = append([]byte(value), 0), assembler.Text
	case script.List:
		words, err := c.passAll(value, "")
		if err != nil {
			return 0, err
		}
		data = c.bytesOf(words)
	case script.Data:
		data, element = c.packed(value)
	}
	allocate := c.allocate
	if c.guarded {
		allocate = c.allocateGuarded
	}
	address, err := allocate(uint32(len(data)))
	if err != nil {
		return 0, err
	}
	if name != "" {
		c.passed = append(c.passed, link.Symbol{Name: name, Kind: link.DataSymbol, Type: element, Address: address, Size: uint32(len(data))})
	}
	return address, c.machine.Write(address, data)
}

// argumentGap lies between passed values, so that a small overrun spoils no other.
const argumentGap = 64

// allocate finds room in the argument area. It goes round, so that pointers
// from earlier calls stay good for as long as they can in flat memory.
func (s *session) allocate(size uint32) (uint32, error) {
	area, needed := s.target.Arguments, (size+argumentGap+7)&^7
	if needed > area.Size/2 {
		return 0, diagnostic.Errorf(diagnostic.TooLarge, "a string or list that is passed may take %d KiB", area.Size>>11)
	}
	if s.argumentsEnd+needed > area.Size {
		s.argumentsEnd = 0
	}
	s.argumentsEnd += needed
	return area.Start + s.argumentsEnd - needed, nil
}

// popArguments does the caller's part after a return: it takes its own
// arguments, and any results in their place, off the stack.
func (c *call) popArguments(run *machine.Run) {
	if m := run.Machine(); c.pushed > 0 {
		m.Set(m.ISA.SP, run.Before().Registers[m.ISA.SP]+c.pushed)
	}
}

func (e *execution) call(argument string) error {
	name, list, err := cutCall(argument)
	if err != nil {
		return err
	}
	if err := e.finishWithdrawals(); err != nil {
		return err
	}
	var c *call
	var before *machine.Snapshot
	var arguments script.Arguments
	err = e.prepare(func() (err error) {
		before = e.machine.Snapshot()
		e.onBench(func(m script.Machine) { arguments, err = script.ParseArguments(e.ctx, m, list) })
		if err != nil {
			return scriptError(e.ctx, e.session, err)
		}
		c, err = e.newCall(name, arguments, e.convention, arguments.Junk)
		return err
	})
	if err != nil {
		return err
	}
	if strings.TrimSpace(list) != "" {
		c.written = []string{strings.TrimSpace(list)}
	}
	for line := range strings.Lines(arguments.Input) {
		e.input = append(e.input, strings.TrimSuffix(line, "\n"))
	}
	e.begin(before, func() *run { return &run{Run: e.machine.StartCall(c.entry, e.terminal), call: c} })
	return e.play(view.Summary{})
}

// cutCall splits `name(arguments)`. A name alone is a call with no arguments.
func cutCall(text string) (name, arguments string, err error) {
	name, arguments, opened := strings.Cut(text, "(")
	name = strings.TrimSpace(name)
	arguments, closed := strings.CutSuffix(arguments, ")")
	if opened != closed || name == "" || strings.Contains(name, " ") {
		return "", "", usageError("the arguments go in brackets after the subroutine's name")
	}
	return name, arguments, nil
}

// scriptError gives an error of Starlark's the name that fits it.
func scriptError(ctx context.Context, s *session, err error) error {
	name, undefined := strings.CutPrefix(err.Error(), "undefined: ")
	switch {
	case ctx.Err() != nil:
		return diagnostic.Errorf(diagnostic.Interrupted, "the cell was interrupted")
	case errors.Is(err, script.ErrTooLarge):
		return diagnostic.Errorf(diagnostic.TooLarge, "%v", script.ErrTooLarge)
	case undefined:
		name, _, _ = strings.Cut(name, " ")
		return s.undefined(name)
	}
	return err
}
