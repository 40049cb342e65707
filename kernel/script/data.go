package script

import (
	"fmt"

	"go.starlark.net/starlark"
)

// Data is numbers of one size that lie side by side in memory.
type Data struct {
	Size     int // of each, in bytes
	Elements []uint32
	Text     bool // they are a string's bytes, and its NUL
}

// DataOf returns a string as data.
func DataOf(text string) Data {
	data := Data{Size: 1, Elements: make([]uint32, len(text)+1), Text: true}
	for i := range len(text) {
		data.Elements[i] = uint32(text[i])
	}
	return data
}

// A buffer is what new_array and new_string return.
type buffer struct {
	pointer
	session     *session
	size, count int
	text        bool
}

func (b buffer) Type() string        { return "buffer" }
func (b buffer) AttrNames() []string { return []string{"address", "value"} }

func (b buffer) Attr(name string) (starlark.Value, error) {
	switch name {
	case "address":
		return unsigned(b.address), nil
	case "value":
		data, err := b.contents(b.session.machine.Read)
		return b.session.charge(data.value(), err)
	}
	return nil, nil
}

func (b buffer) contents(read func(address uint32, size int) (uint32, error)) (data Data, err error) {
	data = Data{Size: b.size, Elements: make([]uint32, b.count), Text: b.text}
	for i := 0; i < b.count && err == nil; i++ {
		data.Elements[i], err = read(b.address+uint32(i*b.size), b.size)
	}
	return data, err
}

// value returns a string up to its NUL, or a list.
func (d Data) value() starlark.Value {
	if !d.Text {
		elements := make([]starlark.Value, len(d.Elements))
		for i, element := range d.Elements {
			elements[i] = signed(element)
		}
		return starlark.NewList(elements)
	}
	var text []byte
	for i := 0; i < len(d.Elements) && d.Elements[i] != 0; i++ {
		text = append(text, byte(d.Elements[i]))
	}
	return starlark.String(text)
}

func (s *session) place(data Data) (starlark.Value, error) {
	address, err := s.machine.Place(data)
	return buffer{pointer{address: address}, s, data.Size, len(data.Elements), data.Text}, err
}

func (s *session) newString(r request) (starlark.Value, error) {
	var text string
	if err := r.unpack("s", &text); err != nil {
		return nil, err
	}
	return s.place(DataOf(text))
}

func checkSize(r request, size int) error {
	if size != 1 && size != 2 && size != 4 {
		return fmt.Errorf("%s: size is 1, 2 or 4, not %d", r.name, size)
	}
	return nil
}

func (s *session) newArray(r request) (starlark.Value, error) {
	var items starlark.Iterable
	data := Data{Size: 4}
	if err := r.unpack("list", &items, "size?", &data.Size); err != nil {
		return nil, err
	}
	if err := checkSize(r, data.Size); err != nil {
		return nil, err
	}
	for item := range starlark.Elements(items) {
		var w word
		if err := w.Unpack(item); err != nil {
			return nil, fmt.Errorf("new_array: %w", err)
		}
		if bits := 8 * data.Size; w>>bits != 0 && int32(w)>>(bits-1) != -1 {
			return nil, fmt.Errorf("new_array: %s does not fit in %d bits", item, bits)
		}
		data.Elements = append(data.Elements, uint32(w))
	}
	return s.place(data)
}

func (s *session) readArray(r request) (starlark.Value, error) {
	var address word
	count, size := 0, 4
	if err := r.unpack("address", &address, "count", &count, "size?", &size); err != nil {
		return nil, err
	}
	if err := checkSize(r, size); err != nil {
		return nil, err
	}
	return makeList(r, count, func(i int) (uint32, error) { return s.machine.Read(uint32(address)+uint32(i*size), size) })
}

func (s *session) readString(r request) (starlark.Value, error) {
	var address word
	if err := r.unpack("address", &address); err != nil {
		return nil, err
	}
	var text []byte
	for ; len(text) < MaxElements; address++ {
		c, err := s.machine.Read(uint32(address), 1)
		if err != nil || c == 0 {
			return starlark.String(text), err
		}
		text = append(text, byte(c))
	}
	return nil, ErrTooLarge
}
