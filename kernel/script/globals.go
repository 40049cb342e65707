package script

import (
	"context"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"asmbook/machine/diagnostic"
)

func globals(m Machine) starlark.StringDict {
	return starlark.StringDict{
		string(Registers): namespace{Registers, m},
		string(Flags):     namespace{Flags, m},
		string(Labels):    namespace{Labels, m},
		"read_array":      starlark.NewBuiltin("read_array", reader{m}.readArray),
		"read_string":     starlark.NewBuiltin("read_string", reader{m}.readString),
		"range":           starlark.NewBuiltin("range", boundedRange),
		meterName:         starlark.NewBuiltin(meterName, newOperand),
	}
}

// A namespace is regs, flags or asm.
type namespace struct {
	name    Namespace
	machine Machine
}

func (n namespace) String() string        { return string(n.name) }
func (n namespace) Type() string          { return string(n.name) }
func (n namespace) Freeze()               {}
func (n namespace) Truth() starlark.Bool  { return true }
func (n namespace) Hash() (uint32, error) { return starlark.String(n.name).Hash() }
func (n namespace) AttrNames() []string   { return n.machine.Names(n.name) }

func (n namespace) Attr(name string) (starlark.Value, error) {
	if value, ok := n.member(name); ok {
		return value, nil
	}
	if meant, ok := diagnostic.Closest(name, slices.Values(n.AttrNames())); ok {
		return nil, fmt.Errorf("there is no %s.%s; did you mean %[1]s.%[3]s?", n.name, name, meant)
	}
	return nil, fmt.Errorf("there is no %s.%s", n.name, name)
}

func (n namespace) member(name string) (starlark.Value, bool) {
	switch n.name {
	case Registers:
		value, ok := n.machine.Register(name)
		return signed(value), ok
	case Flags:
		set, ok := n.machine.Flag(name)
		return starlark.Bool(set), ok
	}
	label, ok := n.machine.Label(name)
	if label.Code {
		return code{name, label.Value, n.machine}, ok
	}
	return starlark.MakeUint(uint(label.Value)), ok
}

func signed(word uint32) starlark.Int { return starlark.MakeInt(int(int32(word))) }

// A code value is a label on an instruction. It can be called, and in
// arithmetic it is its address.
type code struct {
	name    string
	address uint32
	machine Machine
}

func (c code) Name() string          { return c.name }
func (c code) String() string        { return fmt.Sprint(c.address) }
func (c code) Type() string          { return "subroutine" }
func (c code) Freeze()               {}
func (c code) Truth() starlark.Bool  { return true }
func (c code) Hash() (uint32, error) { return c.address, nil }

func (c code) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	address := starlark.MakeUint(uint(c.address))
	if side == starlark.Left {
		return starlark.Binary(op, address, other)
	}
	return starlark.Binary(op, other, address)
}

func (c code) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	arguments, err := toArguments(args, kwargs)
	if err != nil {
		return nil, err
	}
	result, err := c.machine.Call(thread.Local(contextKey).(context.Context), c.name, arguments)
	return signed(result), err
}

// A reader holds the built-ins that read memory.
type reader struct{ machine Machine }

func (r reader) readArray(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var address word
	count, size := 0, 4
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "address", &address, "count", &count, "size?", &size); err != nil {
		return nil, err
	}
	switch {
	case size != 1 && size != 2 && size != 4:
		return nil, fmt.Errorf("read_array: size is 1, 2 or 4, not %d", size)
	case count < 0:
		return nil, fmt.Errorf("read_array: count cannot be negative")
	case count > maxElements:
		return nil, ErrTooLarge
	}
	thread.Steps += uint64(count)
	elements := make([]starlark.Value, count)
	for i := range elements {
		value, err := r.machine.Read(uint32(address)+uint32(i*size), size)
		if err != nil {
			return nil, err
		}
		elements[i] = signed(value)
	}
	return starlark.NewList(elements), nil
}

func (r reader) readString(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var address word
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "address", &address); err != nil {
		return nil, err
	}
	var text []byte
	for ; len(text) < maxElements; address++ {
		c, err := r.machine.Read(uint32(address), 1)
		if err != nil || c == 0 {
			return starlark.String(text), err
		}
		text = append(text, byte(c))
		thread.Steps++
	}
	return nil, ErrTooLarge
}
