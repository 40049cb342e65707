package script

import (
	"errors"
	"reflect"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The limits on one script or expression.
const (
	MaxSourceBytes = 1 << 20
	MaxSteps       = 50_000_000
	MaxElements    = 1 << 20 // in one range, or in one list or string with all that it holds
	MaxAllocation  = 1 << 28 // bytes of all the values that it makes, kept or not
)

// ErrTooLarge reports a script that is past a limit on its size or memory, or an expression past any limit.
var ErrTooLarge = errors.New("the script is too large: it may take 50 million steps and make 256 MiB of values, each of about a million elements at most")

var errTooLong = errors.New("the script ran for more than 50 million steps")

// Starlark counts steps, but lets a single one allocate gigabytes. So meter
// rewrites a script to pass whatever can grow through these functions, whose
// names are no identifiers and cannot be shadowed.
const (
	meterMade    = "<made>"    // a new value
	meterOperand = "<operand>" // one side of * or %, which must be checked beforehand
	meterKept    = "<kept>"    // a value that a list or a dictionary grows by
	meterIndexed = "<indexed>" // what is about to have an element assigned
	meterCallee  = "<callee>"  // a function about to be called
)

func meter(tree syntax.Node) {
	var nodes []syntax.Node
	targets := map[syntax.Expr]bool{}
	syntax.Walk(tree, func(node syntax.Node) bool {
		if node != nil {
			nodes = append(nodes, node)
			noteTargets(node, targets)
		}
		return true
	})
	for _, node := range nodes {
		for _, child := range children(node) {
			if allocates(*child) && !targets[*child] {
				*child = through(meterMade, *child)
			}
		}
		meterOperation(node)
	}
}

// noteTargets finds what only looks like a new value, as the a, b of a, b = b, a does. Parents must come first.
func noteTargets(node syntax.Node, targets map[syntax.Expr]bool) {
	switch node := node.(type) {
	case *syntax.AssignStmt:
		targets[node.LHS] = true
	case *syntax.ForStmt:
		targets[node.Vars] = true
	case *syntax.ForClause:
		targets[node.Vars] = true
	case *syntax.ParenExpr, *syntax.ListExpr, *syntax.TupleExpr:
		if targets[node.(syntax.Expr)] {
			for _, child := range children(node) {
				targets[*child] = true
			}
		}
	}
}

// children returns the places in a node that hold expressions. Starlark has no rewriter of its own.
func children(node syntax.Node) (places []*syntax.Expr) {
	for _, field := range reflect.ValueOf(node).Elem().Fields() {
		if !field.CanSet() {
			continue
		}
		switch field := field.Addr().Interface().(type) {
		case *syntax.Expr:
			places = append(places, field)
		case *[]syntax.Expr:
			for i := range *field {
				places = append(places, &(*field)[i])
			}
		}
	}
	return places
}

func allocates(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.ListExpr, *syntax.TupleExpr, *syntax.SliceExpr, *syntax.DictExpr, *syntax.Comprehension, *syntax.LambdaExpr:
		return true
	case *syntax.BinaryExpr:
		switch e.Op {
		case syntax.PLUS, syntax.MINUS, syntax.PIPE, syntax.CIRCUMFLEX, syntax.LTLT:
			return true
		}
	}
	return false
}

func meterOperation(node syntax.Node) {
	switch e := node.(type) {
	case *syntax.CallExpr:
		e.Fn = through(meterCallee, e.Fn)
	case *syntax.BinaryExpr:
		if e.Op == syntax.STAR || e.Op == syntax.PERCENT {
			e.X = through(meterOperand, e.X)
		}
	case *syntax.Comprehension:
		if !e.Curly {
			e.Body = through(meterKept, e.Body)
		}
	case *syntax.DefStmt: // a function keeps its defaults alive
		for _, parameter := range e.Params {
			if withDefault, ok := parameter.(*syntax.BinaryExpr); ok {
				withDefault.Y = through(meterMade, withDefault.Y)
			}
		}
	case *syntax.DictEntry:
		e.Key, e.Value = through(meterKept, e.Key), through(meterKept, e.Value)
	case *syntax.AssignStmt:
		if target, ok := e.LHS.(*syntax.IndexExpr); ok {
			target.X = through(meterIndexed, target.X)
		}
		if e.Op == syntax.STAR_EQ {
			e.RHS = through(meterOperand, e.RHS)
		} else if e.Op != syntax.EQ {
			e.RHS = through(meterMade, e.RHS)
		}
	}
}

func through(function string, e syntax.Expr) syntax.Expr {
	at := syntax.Start(e)
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: function}, Lparen: at, Args: []syntax.Expr{e}, Rparen: at}
}

func (s *session) meters() starlark.StringDict {
	unary := func(name string, f func(starlark.Value) (starlark.Value, error)) starlark.Value {
		return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return f(args[0])
		})
	}
	return starlark.StringDict{
		meterMade:    unary(meterMade, func(v starlark.Value) (starlark.Value, error) { return s.charge(v, nil) }),
		meterOperand: unary(meterOperand, func(v starlark.Value) (starlark.Value, error) { return operand{v, s}, nil }),
		meterKept:    unary(meterKept, s.keep),
		meterIndexed: unary(meterIndexed, s.indexed),
		meterCallee:  unary(meterCallee, s.callee),
	}
}

// charge accounts for a new value, and passes it on.
func (s *session) charge(value starlark.Value, err error) (starlark.Value, error) {
	length, fixed, each := int64(max(starlark.Len(value), 0)), int64(0), int64(16)
	switch value.(type) {
	case starlark.Int:
		length, each = weigh(value, 0), 1
	case starlark.String, starlark.Bytes:
		each = 1
	case *starlark.List, starlark.Tuple:
		fixed = 32
	case *starlark.Dict, *starlark.Set, *starlark.Function:
		fixed, each = 512, 128
	}
	if err != nil {
		return nil, err
	}
	if length > MaxElements {
		return nil, ErrTooLarge
	}
	return s.spend(fixed+length*each, value)
}

// What it costs to hold one more element, with the room that growing leaves spare.
const (
	listSlot = 48
	dictSlot = 128
)

func (s *session) spend(bytes int64, value starlark.Value) (starlark.Value, error) {
	if s.spent += bytes; s.spent > MaxAllocation {
		return nil, ErrTooLarge
	}
	return value, nil
}

func (s *session) keep(element starlark.Value) (starlark.Value, error) {
	return s.spend(listSlot, element)
}

func (s *session) indexed(holder starlark.Value) (starlark.Value, error) {
	if _, grows := holder.(*starlark.Dict); grows {
		return s.spend(dictSlot, holder)
	}
	return holder, nil
}

// callee wraps any built-in whose work can grow with its arguments.
func (s *session) callee(function starlark.Value) (starlark.Value, error) {
	b, ok := function.(*starlark.Builtin)
	if !ok {
		return function, nil
	}
	switch b.Name() {
	case "len", "pop", "get", "type":
		return b, nil
	case "append":
		return s.spend(listSlot, b)
	case "add", "setdefault":
		return s.spend(dictSlot, b)
	}
	return starlark.NewBuiltin(b.Name(), func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		weight := weigh(args, MaxElements)
		for _, pair := range kwargs {
			weight += weigh(pair[1], MaxElements)
		}
		if weight > MaxElements || expansion(b, args, weight) > MaxElements {
			return nil, ErrTooLarge
		}
		if b.Name() == "extend" || b.Name() == "update" { // they grow their receiver, and return nothing
			s.spent += 16 * weight
		}
		thread.Steps += uint64(weight) / 16
		return s.charge(b.CallInternal(thread, args, kwargs))
	}), nil
}

// expansion bounds what a method of a string adds, where that is a product of sizes.
func expansion(b *starlark.Builtin, args starlark.Tuple, weight int64) int64 {
	text, _ := b.Receiver().(starlark.String)
	switch {
	case b.Name() == "format":
		return int64(strings.Count(string(text), "{")) * weight
	case b.Name() == "join" && len(args) > 0:
		return int64(len(text)) * int64(starlark.Len(args[0]))
	case b.Name() == "replace" && len(args) > 1:
		old, _ := args[0].(starlark.String)
		return int64(strings.Count(string(text), string(old))) * int64(starlark.Len(args[1]))
	}
	return 0
}

// An operand is one side of * or %.
type operand struct {
	starlark.Value
	session *session
}

func (o operand) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	x, y := o.Value, other
	if side == starlark.Right {
		x, y = y, x
	}
	var size int64
	if op == syntax.STAR {
		size = max(repeated(x, y), repeated(y, x))
	} else if format, ok := x.(starlark.String); ok {
		size = int64(1+strings.Count(string(format), "%(")) * weigh(y, MaxElements)
	}
	if size > MaxElements {
		return nil, ErrTooLarge
	}
	return o.session.charge(starlark.Binary(op, x, y))
}

// repeated returns the weight of sequence * times, or 0 if it is no repetition.
func repeated(sequence, times starlark.Value) int64 {
	if starlark.Len(sequence) < 0 {
		return 0
	}
	n, _ := starlark.AsInt32(times) // Starlark refuses what does not fit
	return weigh(sequence, MaxElements) * int64(n)
}

// weigh counts the elements in a value and in all that it holds. It stops once
// they pass limit, so a list that holds itself ends too.
func weigh(value starlark.Value, limit int64) int64 { return weighWithin(value, limit, maxNesting) }

func weighWithin(value starlark.Value, limit int64, depth int) int64 {
	total := int64(max(starlark.Len(value), 0))
	switch value := value.(type) {
	case starlark.Int:
		if _, small := value.Int64(); !small {
			return int64(value.BigInt().BitLen())
		}
	case *starlark.Dict:
		for key, element := range value.Entries() {
			if total += weighWithin(starlark.Tuple{key, element}, limit-total, depth); total > limit {
				break
			}
		}
	case *starlark.List, starlark.Tuple:
		if depth == 0 {
			return limit + 1
		}
		items := value.(starlark.Indexable)
		for i := 0; i < items.Len() && total <= limit; i++ {
			total += weighWithin(items.Index(i), limit-total, depth-1)
		}
	}
	return total
}
