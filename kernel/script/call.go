package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// A code value is a label on an instruction. It can be called, and in
// arithmetic it is its address.
type code struct {
	pointer
	name    string
	session *session
}

func (c code) Name() string { return c.name }
func (c code) Type() string { return "subroutine" }

func (c code) CallInternal(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	made, err := c.session.run(request{c.name, args, kwargs})
	if err != nil {
		return nil, err
	}
	return signed(made.Result), nil
}

func (s *session) call(r request) (starlark.Value, error) {
	if len(r.args) > 0 {
		if callee, ok := r.args[0].(code); ok {
			return s.run(request{callee.name, r.args[1:], r.kwargs})
		}
	}
	return nil, errors.New("call needs a subroutine first, as in call(asm.power, 3, 9)")
}

// What a call costs in steps, so that the step limit bounds a script's time.
const (
	stepsPerCall        = 100
	instructionsPerStep = 100
)

func (s *session) run(r request) (*run, error) {
	arguments, err := toArguments(r.args, r.kwargs, byAddress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	arguments.Junk = arguments.Junk || s.ledger != nil
	outcome, err := s.machine.Call(s.ctx, r.name, arguments)
	if err != nil {
		return nil, err
	}
	s.thread.Steps += stepsPerCall + uint64(outcome.Instructions)/instructionsPerStep
	s.spent += int64(len(outcome.Output))
	made := &run{Outcome: outcome, request: r, session: s}
	if s.ledger != nil {
		return made, s.ledger.noteCall(made, s.line())
	}
	if fault := outcome.Problems.FirstError(); fault != nil {
		return nil, fault
	}
	return made, nil
}

// line returns the line of the script that called the running built-in.
func (s *session) line() int {
	for depth := range s.thread.CallStackDepth() {
		if line := s.thread.CallFrame(depth).Pos.Line; line > 0 {
			return int(line)
		}
	}
	return 0
}

// A run is what call returns.
type run struct {
	constant
	*Outcome
	request request
	session *session
}

func (r *run) Type() string   { return "run" }
func (r *run) String() string { return "<run of " + r.request.name + ">" }

func (r *run) AttrNames() []string {
	return []string{"depth", "instructions", "output", "regs", "result", "stack"}
}

func (r *run) Attr(name string) (starlark.Value, error) {
	if r.session.ledger != nil {
		r.session.ledger.latest = r
	}
	switch name {
	case "result":
		return signed(r.Result), nil
	case "regs":
		return namespace{name: Registers, session: r.session, after: r.Outcome}, nil
	case "stack":
		return r.session.charge(Data{Elements: r.Stack}.value(), nil)
	case "output":
		return starlark.String(r.Output), nil
	case "depth":
		return starlark.MakeInt(r.Depth), nil
	case "instructions":
		return starlark.MakeInt64(r.Instructions), nil
	}
	return nil, nil
}

// written returns the call as %call would take it, with its buffers as they were before it.
func (r *run) written(more ...string) string {
	var parts []string
	for _, value := range r.request.args {
		parts = append(parts, r.spell(value))
	}
	for _, pair := range r.request.kwargs {
		parts = append(parts, string(pair[0].(starlark.String))+"="+r.spell(pair[1]))
	}
	return r.request.name + "(" + strings.Join(append(parts, more...), ", ") + ")"
}

// command returns the %call that repeats the call.
func (r *run) command() string {
	var junk []string
	for _, held := range r.Junk {
		junk = append(junk, fmt.Sprintf("%s=0x%08X", held.Register, held.Value))
	}
	if !slices.ContainsFunc(r.request.kwargs, func(pair starlark.Tuple) bool { return pair[0] == starlark.String("junk") }) {
		junk = append(junk, "junk=True")
	}
	return "%call " + r.written(junk...)
}

func (r *run) spell(value starlark.Value) string {
	switch value := value.(type) {
	case code:
		return value.name
	case buffer:
		data, _ := value.contents(func(address uint32, size int) (uint32, error) { return r.Before(address, uint32(size)), nil })
		return data.spell()
	case *starlark.List, starlark.Tuple:
		var parts []string
		for item := range starlark.Elements(value.(starlark.Iterable)) {
			parts = append(parts, r.spell(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case starlark.Int:
		return r.session.spellNumber(value)
	}
	return value.String()
}

// spellNumber writes the address of the notebook's data as its label.
func (s *session) spellNumber(n starlark.Int) string {
	const lowestData = 0x1_0000 // below it, an equal label is more likely chance
	if address, ok := n.Int64(); ok && address >= lowestData {
		if name, ok := s.machine.LabelAt(uint32(address)); ok {
			return name
		}
	}
	return n.String()
}

func (d Data) spell() string {
	switch text, _ := d.value().(starlark.String); {
	case d.Text && len(text) == len(d.Elements)-1:
		return text.String()
	case d.Size == 4:
		return d.value().String()
	}
	return fmt.Sprintf("new_array(%s, size=%d)", Data{Elements: d.Elements}.value(), d.Size)
}
