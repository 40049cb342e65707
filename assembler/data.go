package assembler

import (
	"bytes"
	"math"
	"strings"

	"asmbook/machine/diagnostic"
)

// Data reads a list of values of one type, and adds them. A list of bytes may
// hold strings.
func (s *Statement) Data(t DataType) {
	s.list(func(s *Statement) { s.element(t) })
}

// list reads the elements of a data directive.
func (s *Statement) list(element func(*Statement)) {
	if !s.p.language.Syntax.OptionalCommas {
		for more := !s.Done(); more; more = s.Accept(',') {
			element(s)
		}
		return
	}
	s.p.moreData = func(s *Statement) {
		for !s.Done() && !s.p.abandoned {
			if !s.Accept(',') {
				element(s)
			}
		}
	}
	s.p.moreData(s)
}

func (s *Statement) element(t DataType) {
	switch next := s.Peek(); {
	case t == Byte && next.Kind == StringToken && s.peekAfterStringIsEnd():
		s.text()
	case next.Kind == EndToken || next.Is(','):
		s.Warn(diagnostic.Warningf(diagnostic.BadOperand, "a value is missing after a comma, so 0 is used").
			At(s.here()).Advisef("Remove the extra comma."))
		s.Repeat(t, Expr{}, 1)
	case t == Float:
		s.repeated(t, Number(int64(math.Float32bits(float32(s.Float())))))
	case t == Double:
		s.repeated(t, Number(int64(math.Float64bits(s.Float()))))
	default:
		s.references = s.references[:0]
		start := s.Mark()
		value := s.Expr()
		s.checkFit(t, value, start)
		s.repeated(t, value)
	}
}

// peekAfterStringIsEnd tells the string in `"ab", 0` from the character in `"a"+1`.
func (s *Statement) peekAfterStringIsEnd() bool {
	after := s.PeekAt(1)
	return after.Kind != MarkToken || after.Is(',')
}

func (s *Statement) checkFit(t DataType, value Expr, start Mark) {
	bits := 8 * t.Size()
	if n, ok := value.Constant(); ok && bits < 64 && (n >= 1<<bits || n < -1<<bits) {
		s.Warn(diagnostic.Warningf(diagnostic.BadOperand, "%d does not fit in %d bits, so it becomes %d", n, bits, n&(1<<bits-1)).
			At(s.Since(start)).Advisef("Use a wider type of data, or a smaller value."))
	}
}

// repeated adds a value once, or as often as MARS's "value:count" says.
func (s *Statement) repeated(t DataType, value Expr) {
	count := int64(1)
	if s.p.language.Syntax.OptionalCommas && s.Accept(':') {
		count = s.Count()
	}
	s.Repeat(t, value, count)
}

// Count reads a size or a number of repeats.
func (s *Statement) Count() int64 {
	start := s.Mark()
	n := s.Constant()
	if n < 0 {
		s.Failf("a size or a count cannot be negative, as %d is", n).At(s.Since(start)).Advisef("Give 0 or more.")
		return 0
	}
	return n
}

// Repeat adds a value count times.
func (s *Statement) Repeat(t DataType, value Expr, count int64) {
	p := s.p
	if s.Failed() || count == 0 || !p.reserve(count, t.Size()) {
		return
	}
	if value.formula == nil {
		var buffer [8]byte
		encoded := appendValue(buffer[:0], p.language.ByteOrder(), t, value.number)
		if count > 1 {
			encoded = bytes.Repeat(encoded, int(count))
		}
		p.addBytes(t, encoded, s.Place())
		return
	}
	references := s.keepReferences()
	for ; count > 0 && !p.abandoned; count-- {
		p.addDeferred(t, value, references, s.Place())
	}
}

// addBytes adds data, to the last item if the same statement made it.
func (p *parser) addBytes(t DataType, data []byte, place diagnostic.Place) {
	if items := p.unit.Items; len(items) > 0 {
		last := &items[len(items)-1]
		// The 0 that ends "DCB "text", 0" is part of the string.
		sameType := last.Type == t || last.Type == Text && t == Byte
		if last.Kind == DataItem && last.Encoder == nil && sameType && last.Section == p.section.Section &&
			last.Place.SameLine(place) && last.Place.Column == place.Column {
			last.Bytes = append(last.Bytes, data...)
			last.Size += len(data)
			p.section.offset += int64(len(data))
			return
		}
	}
	item := p.addData(DataItem, len(data), place)
	item.Type, item.Bytes = t, p.encodings.keep(data)
}

func (p *parser) addDeferred(t DataType, value Expr, references []Reference, place diagnostic.Place) {
	item := p.addData(DataItem, t.Size(), place)
	item.Type, item.References, item.Encoder = t, references, &datum{p.language, t, value}
}

// text adds one string.
func (s *Statement) text() {
	text := s.Text()
	if s.Keil() {
		// Keil doubles a quote or a dollar sign that is meant literally.
		var whole strings.Builder
		whole.WriteString(text)
		for s.Peek().Kind == StringToken && !s.Peek().Spaced {
			whole.WriteString(`"` + s.Text())
		}
		text = strings.ReplaceAll(whole.String(), "$$", "$")
	}
	s.addText(text)
}

func (s *Statement) addText(text string) {
	if !s.Failed() && text != "" && s.p.reserve(int64(len(text)), 1) {
		s.p.addBytes(Text, []byte(text), s.Place())
	}
}

// strings reads a list of strings, and adds each with an ending.
func (s *Statement) strings(ending string) {
	s.list(func(s *Statement) {
		s.addText(s.Text())
		for !s.p.language.Syntax.OptionalCommas && s.Peek().Kind == StringToken {
			s.addText(s.Text())
		}
		s.addText(ending)
	})
}

func appendValue(dst []byte, order ByteOrder, t DataType, n int64) []byte {
	switch t.Size() {
	case 1:
		return append(dst, byte(n))
	case 2:
		return order.AppendUint16(dst, uint16(n))
	case 4:
		return order.AppendUint32(dst, uint32(n))
	}
	return order.AppendUint64(dst, uint64(n))
}

// A datum is one element of data that depends on addresses.
type datum struct {
	language *Language
	dataType DataType
	value    Expr
}

func (d *datum) Encode(dst []byte, ctx Context) ([]byte, *diagnostic.Diagnostic) {
	n, bits := d.value.Eval(ctx), 8*d.dataType.Size()
	dst = appendValue(dst, d.language.ByteOrder(), d.dataType, n)
	if bits < 32 && (n >= 1<<bits || n < -1<<(bits-1)) {
		return dst, diagnostic.Errorf(diagnostic.BadOperand, "the value here, %#x, does not fit in %d bits", n, bits).
			Advisef("Use a wider type of data. An address needs a whole word.")
	}
	return dst, nil
}

func (d *datum) Source(rename func(string) string) []string {
	return []string{d.language.dataDirective(d.dataType) + " " + d.value.Source(rename)}
}
