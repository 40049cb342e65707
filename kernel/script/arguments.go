package script

import (
	"context"
	"errors"
	"fmt"
	"math"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A Value is an argument of a call: a Number, a Text or a List.
type Value interface{ argument() }

// The kinds of argument. A Text or a List is passed by its address.
type (
	Number uint32
	Text   string
	List   []Value
)

func (Number) argument() {}
func (Text) argument()   {}
func (List) argument()   {}

// Arguments are what a call passes.
type Arguments struct {
	Positional []Value
	Registers  []Assignment // such as r5=3
	Stack      []Value      // stack=[...], as written
}

// An Assignment gives a register a value.
type Assignment struct {
	Register string
	Value    Value
}

// maxNesting bounds lists within lists, and so refuses one that holds itself.
const maxNesting = 32

// ParseArguments evaluates an argument list such as `buffer, 3, r5="text"`.
// In it, a bare name is a label or a register.
func ParseArguments(ctx context.Context, m Machine, source string) (Arguments, error) {
	const receiver = "_receive"
	expr, err := parse(receiver + "(" + source + "\n)")
	if err != nil {
		return Arguments{}, err
	}
	call, ok := expr.(*syntax.CallExpr)
	if ok {
		_, ok = call.Fn.(*syntax.Ident)
	}
	if !ok {
		return Arguments{}, errors.New("the brackets do not match")
	}
	var arguments Arguments
	names := globals(m)
	bindBareNames(names, m, call)
	names[receiver] = starlark.NewBuiltin(receiver, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (_ starlark.Value, err error) {
		arguments, err = toArguments(args, kwargs)
		return starlark.None, err
	})
	_, err = evaluate(ctx, expr, names)
	return arguments, err
}

// bindBareNames adds the labels and registers that a tree uses as values. A
// name before a bracket or a dot keeps Starlark's meaning, so len([1]) works
// in a notebook that has a label len.
func bindBareNames(names starlark.StringDict, m Machine, tree syntax.Node) {
	reserved := map[syntax.Expr]bool{}
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			reserved[node.Fn] = true
		case *syntax.DotExpr:
			reserved[node.X], reserved[node.Name] = true, true
		case *syntax.Ident:
			for _, space := range []Namespace{Registers, Labels} {
				if value, ok := (namespace{space, m}).member(node.Name); ok && !reserved[node] {
					names[node.Name] = value
				}
			}
		}
		return true
	})
}

func toArguments(args starlark.Tuple, kwargs []starlark.Tuple) (arguments Arguments, err error) {
	if weigh(args, maxElements) > maxElements {
		return arguments, ErrTooLarge
	}
	if arguments.Positional, err = toList(args, 0); err != nil {
		return arguments, err
	}
	for _, pair := range kwargs {
		if weigh(pair, maxElements) > maxElements {
			return arguments, ErrTooLarge
		}
		if err := arguments.addKeyword(string(pair[0].(starlark.String)), pair[1]); err != nil {
			return arguments, err
		}
	}
	return arguments, nil
}

func (a *Arguments) addKeyword(name string, given starlark.Value) error {
	value, err := toValue(given, 0)
	if err != nil {
		return err
	}
	list, isList := value.(List)
	switch {
	case name != "stack":
		a.Registers = append(a.Registers, Assignment{name, value})
	case isList:
		a.Stack = list
	default:
		return errors.New("stack= takes a list, such as stack=[12, 5]")
	}
	return nil
}

func toValue(value starlark.Value, depth int) (Value, error) {
	switch value := value.(type) {
	case starlark.String:
		return Text(value), nil
	case starlark.Bytes:
		return Text(value), nil
	case starlark.Indexable:
		return toList(value, depth+1)
	}
	var w word
	err := w.Unpack(value)
	return Number(w), err
}

func toList(items starlark.Indexable, depth int) (list List, err error) {
	if depth > maxNesting {
		return nil, ErrTooLarge
	}
	list = make(List, items.Len())
	for i := range list {
		if list[i], err = toValue(items.Index(i), depth); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// A word is a 32-bit pattern, which a script may write signed or unsigned.
type word uint32

func (w *word) Unpack(value starlark.Value) error {
	switch value := value.(type) {
	case code:
		*w = word(value.address)
	case starlark.Bool:
		*w = 0
		if value {
			*w = 1
		}
	case starlark.Int:
		n, ok := value.Int64()
		if !ok || n < math.MinInt32 || n > math.MaxUint32 {
			return fmt.Errorf("%.40s does not fit in 32 bits", value.String())
		}
		*w = word(n)
	default:
		return fmt.Errorf("a register holds a whole number, not a %s", value.Type())
	}
	return nil
}
