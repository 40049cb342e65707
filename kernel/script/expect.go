package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
)

func (s *session) expect(r request) (starlark.Value, error) {
	var got, want starlark.Value
	var about string
	if err := r.unpack("got", &got, "want", &want, "about?", &about); err != nil {
		return nil, err
	}
	if s.ledger == nil {
		return nil, errors.New("expect belongs in a %%test cell")
	}
	s.ledger.noteCheck(check{got: got, want: want, about: about, holds: same(got, want)}, s.line)
	return starlark.None, nil
}

// sequence returns a value's elements, if it is a list, a tuple or a range.
func sequence(value starlark.Value) (items starlark.Indexable, ok bool) {
	switch value.(type) {
	case starlark.String, starlark.Bytes:
		return nil, false
	}
	items, ok = value.(starlark.Indexable)
	return items, ok
}

// same is equality, but with numbers as 32-bit patterns, within lists too.
func same(got, want starlark.Value) bool {
	if a, ok := patternOf(got); ok {
		b, ok := patternOf(want)
		return ok && a == b
	}
	a, aOK := sequence(got)
	b, bOK := sequence(want)
	if aOK && bOK {
		return a.Len() == b.Len() && firstDifference(a, b) == a.Len()
	}
	equal, _ := starlark.Equal(got, want) // what is too deep to compare is not the same
	return equal
}

func firstDifference(a, b starlark.Indexable) (i int) {
	for i < min(a.Len(), b.Len()) && same(a.Index(i), b.Index(i)) {
		i++
	}
	return i
}

// difference says where two lists or strings part.
func difference(got, want starlark.Value) string {
	a, aOK := got.(starlark.Indexable)
	b, bOK := want.(starlark.Indexable)
	_, aList := sequence(got)
	_, bList := sequence(want)
	if _, isBuffer := got.(buffer); isBuffer && bOK {
		return "that is the buffer's address; its contents are .value"
	}
	if _, isRun := got.(*run); isRun {
		return "that is the whole run; its result is .result"
	}
	if !aOK || !bOK || aList != bList {
		return ""
	}
	switch i := firstDifference(a, b); {
	case i < min(a.Len(), b.Len()):
		return fmt.Sprintf("first difference at index %d: got %s, wanted %s", i, show(a.Index(i)), show(b.Index(i)))
	case i < b.Len():
		return fmt.Sprintf("too short: it ends at index %d, where %s was wanted", i, show(b.Index(i)))
	case i < a.Len():
		return fmt.Sprintf("too long: %s at index %d is past the end", show(a.Index(i)), i)
	}
	return ""
}

// show writes a value briefly. A large number comes with its bits, since those are what was compared.
func show(value starlark.Value) string {
	const small = 1 << 16
	bits, isNumber := patternOf(value)
	if !isNumber || bits < small {
		return clip(value.String(), 60)
	}
	if n, err := starlark.AsInt32(value); err == nil && n > -small && n < small {
		return value.String()
	}
	return fmt.Sprintf("%s (0x%08X)", clip(value.String(), 40), bits)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit-1, text)
}
