// Package script evaluates Starlark against a machine: Jupyter's user
// expressions and the arguments of %call. It sees the machine only through the
// Machine interface, and knows no architecture and no cell.
package script

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A Machine is what a script can see and do.
type Machine interface {
	Register(name string) (value uint32, ok bool)
	Flag(name string) (set, ok bool)
	Label(name string) (label Label, ok bool)
	// Names lists the members of regs, flags or asm.
	Names(of Namespace) []string
	// Read returns the size bytes at an address as an unsigned number.
	Read(address uint32, size int) (uint32, error)
	// Call returns a subroutine's first result, and leaves the machine as it was.
	Call(ctx context.Context, name string, arguments Arguments) (uint32, error)
}

// A Label is one of the notebook's own names.
type Label struct {
	Value uint32
	Code  bool
}

// A Namespace is a global whose members the machine supplies.
type Namespace string

// The namespaces.
const (
	Registers Namespace = "regs"
	Flags     Namespace = "flags"
	Labels    Namespace = "asm"
)

// Globals lists the names that a script has beyond Starlark's own.
func Globals() []string {
	return slices.DeleteFunc(globals(nil).Keys(), func(name string) bool { return name == meterName })
}

// Evaluate returns the value of an expression, as Starlark writes it.
func Evaluate(ctx context.Context, m Machine, source string) (string, error) {
	expr, err := parse(source)
	if err != nil {
		return "", err
	}
	value, err := evaluate(ctx, expr, globals(m))
	if err != nil {
		return "", err
	}
	if weigh(value, maxElements) > maxElements {
		return "", ErrTooLarge
	}
	return value.String(), nil
}

func dialect() *syntax.FileOptions {
	return &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
}

func parse(source string) (syntax.Expr, error) {
	if len(source) > maxSourceBytes {
		return nil, ErrTooLarge
	}
	expr, err := dialect().ParseExpr("", strings.TrimSpace(source), 0)
	return expr, withoutPosition(err)
}

func evaluate(ctx context.Context, expr syntax.Expr, names starlark.StringDict) (starlark.Value, error) {
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(maxSteps)
	thread.SetLocal(contextKey, ctx)
	defer context.AfterFunc(ctx, func() { thread.Cancel("interrupted") })()
	meter(expr)
	value, err := starlark.EvalExprOptions(dialect(), thread, expr, names)
	if err != nil && thread.Steps >= maxSteps {
		return nil, ErrTooLarge
	}
	return value, withoutPosition(err)
}

// contextKey names the thread-local that holds the evaluation's context.
const contextKey = "context"

// withoutPosition drops the file and column, which say nothing about one line.
func withoutPosition(err error) error {
	if bad, ok := errors.AsType[syntax.Error](err); ok {
		return errors.New(bad.Msg)
	}
	if bad, ok := errors.AsType[resolve.ErrorList](err); ok {
		return errors.New(bad[0].Msg)
	}
	return err
}
