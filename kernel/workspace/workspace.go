// Package workspace is one notebook's program and machine. It owns the rules of
// what a cell does, the commands, and stepping through a run. It knows no
// Jupyter message, and no architecture but through a target.Target.
package workspace

import (
	"context"
	"fmt"
	"io"

	"asmbook/kernel/target"
	"asmbook/kernel/view"
	"asmbook/machine/diagnostic"
)

// Options sets a workspace up.
type Options struct {
	Machine string // a target's name
	Folder  string // the only folder whose files cells may reach; if empty, they reach none
}

// A Workspace is not safe for concurrent use, except where a method says so.
type Workspace struct{ target *target.Target }

// New returns a workspace with an empty program.
func New(options Options) (*Workspace, error) {
	t, ok := target.Named(options.Machine)
	if !ok {
		return nil, fmt.Errorf("there is no machine %q", options.Machine)
	}
	return &Workspace{t}, nil
}

// Target returns the machine in use, which %machine can change.
func (w *Workspace) Target() *target.Target { return w.target }

// A Request asks for one cell to be executed.
type Request struct {
	Code    string
	Count   int      // the execution count, which names the cell in messages
	CellID  string   // if not empty, what this cell defined before is withdrawn
	Deleted []string // the IDs of cells whose definitions are withdrawn
	Console Console
}

// A Console is where a program's output goes and its input comes from.
type Console struct {
	// Output receives valid UTF-8, in batches, never two at once. Nil discards it.
	Output io.Writer
	// ReadLine returns a line with no line ending. Any error is the end of
	// input, and so is a nil ReadLine.
	ReadLine func(context.Context) (string, error)
}

// A Result is what a cell shows, and how it ended.
type Result struct {
	Blocks []view.Block
	// Errors is empty if the cell succeeded. Otherwise it holds the errors, which
	// are not among Blocks, and the first one's name is the cell's.
	Errors diagnostic.List
}

// Execute runs a cell. Cancelling ctx interrupts it.
func (w *Workspace) Execute(ctx context.Context, request Request) Result { return Result{} }

// Evaluate returns the value of a Starlark expression, as text.
func (w *Workspace) Evaluate(ctx context.Context, expression string) (string, error) { return "", nil }

// IsComplete reports whether a console should run code rather than wait for another line.
func (w *Workspace) IsComplete(code string) bool { return true }

// A Completion lists what may replace the bytes code[Start:End].
type Completion struct {
	Start, End int
	Matches    []Match
}

// A Match is one way to complete a word.
type Match struct {
	Text   string
	Kind   string // as JupyterLab names its icons: "keyword", "function", "instance", "magic", "path", "statement"
	Detail string
}

// Complete completes the word before a byte offset.
func (w *Workspace) Complete(code string, cursor int) Completion { return Completion{} }

// Help explains the word at a byte offset, or returns nothing.
func (w *Workspace) Help(code string, cursor int) []view.Block { return nil }

// CommandNames lists the commands, each with its % or %%.
func CommandNames() []string { return nil }

// A Motion says how a paused run goes on.
type Motion uint8

// The motions.
const (
	Continue Motion = iota
	StepIn
	StepOver
	StepOut
)

// A Pause is a run that waits for its debugger.
type Pause struct {
	Reason string       // "breakpoint", "step" or "pause"
	Stack  []StackFrame // innermost first
}

// A StackFrame is one call in progress, or the top-level code.
type StackFrame struct {
	Name string
	Code string // the whole text of the cell that it is in; empty if it is in none
	Line int
}

// A Debugger is called on Execute's goroutine when a run pauses, and returns
// when the run is to go on or ctx is cancelled. Until then any one goroutine
// may call Variables and Evaluate.
type Debugger func(ctx context.Context, pause Pause) Motion

// Attach sets the debugger; nil detaches it and clears its breakpoints. It may
// be called at any time.
func (w *Workspace) Attach(debugger Debugger) {}

// SetBreakpoints replaces the breakpoints in the cell that has this text,
// whether or not it has run yet. It may be called at any time.
func (w *Workspace) SetBreakpoints(code string, lines []int) {}

// Pause asks the run in progress, if any, to call the debugger. It may be
// called at any time.
func (w *Workspace) Pause() {}

// A Scope is a group of variables: registers, flags, stack or data.
type Scope struct {
	Name      string
	Variables []Variable
}

// A Variable is a named value, ready to show.
type Variable struct{ Name, Value string }

// Variables returns the machine's state now.
func (w *Workspace) Variables() []Scope { return nil }
