package script

import (
	"errors"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The limits on one evaluation. Each element that an operator builds costs a
// step, so the step limit bounds memory too.
const (
	maxSourceBytes = 1 << 20
	maxSteps       = 20_000_000
	maxElements    = 1 << 20 // in one range, or in one list or string with all that it holds
)

// ErrTooLarge reports a script that is past a limit on its size, steps or memory.
var ErrTooLarge = errors.New("the expression is too large: it may take 20 million steps, and a value may hold about a million elements")

// meterName is no identifier, so a script cannot shadow it.
const meterName = "<meter>"

// meter routes each + and * through an operand, because Starlark itself lets
// one of them allocate gigabytes in a single step.
func meter(tree syntax.Node) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		if e, ok := node.(*syntax.BinaryExpr); ok && (e.Op == syntax.PLUS || e.Op == syntax.STAR) {
			e.X = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: e.OpPos, Name: meterName}, Lparen: e.OpPos, Args: []syntax.Expr{e.X}, Rparen: e.OpPos}
		}
		return true
	})
}

// An operand is the left side of a metered operator.
type operand struct {
	starlark.Value
	thread *starlark.Thread
}

func newOperand(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return operand{args[0], thread}, nil
}

func (x operand) Binary(op syntax.Token, y starlark.Value, _ starlark.Side) (starlark.Value, error) {
	size := weigh(x.Value, maxElements) + weigh(y, maxElements)
	if op == syntax.STAR {
		size = max(size, repeated(x.Value, y), repeated(y, x.Value))
	}
	if size > maxElements {
		return nil, ErrTooLarge
	}
	x.thread.Steps += uint64(size)
	return starlark.Binary(op, x.Value, y)
}

// repeated returns the weight of sequence * times, or 0 if it is no repetition.
func repeated(sequence, times starlark.Value) int64 {
	n, err := starlark.AsInt32(times)
	if err != nil || starlark.Len(sequence) < 0 {
		return 0
	}
	return weigh(sequence, maxElements) * int64(n)
}

// weigh counts the elements in a value and in all that it holds. It stops once
// they pass limit, so a list that holds itself ends too.
func weigh(value starlark.Value, limit int64) int64 {
	switch value := value.(type) {
	case starlark.Int:
		if _, small := value.Int64(); !small {
			return int64(value.BigInt().BitLen())
		}
	case starlark.String, starlark.Bytes:
		return int64(starlark.Len(value))
	case *starlark.List, starlark.Tuple:
		items := value.(starlark.Indexable)
		total := int64(items.Len())
		for i := 0; i < items.Len() && total <= limit; i++ {
			total += weigh(items.Index(i), limit-total)
		}
		return total
	}
	return 0
}

// boundedRange is range, short enough to make a list of.
func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	r, err := starlark.Call(thread, starlark.Universe["range"], args, kwargs)
	if err != nil {
		return nil, err
	}
	if starlark.Len(r) > maxElements {
		return nil, ErrTooLarge
	}
	thread.Steps += uint64(starlark.Len(r))
	return r, nil
}
