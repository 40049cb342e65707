package inspect

import (
	"bytes"
	"strconv"
	"strings"

	"asmbook/assembler"
	"asmbook/assembler/flow"
	"asmbook/assembler/link"
	"asmbook/kernel/view"
	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

const (
	// smallestPointer keeps everyday numbers from being taken for addresses on
	// machines whose programs lie at the bottom of memory.
	smallestPointer = 0x10000
	// maxQuoted is the most characters shown of a string that a value points at.
	maxQuoted = 24
	// topLevel names code that is in no subroutine and follows no entry name.
	topLevel = "top level"
)

// Value describes a word that may be a number or an address.
func (in Inspector) Value(word uint32) view.Value {
	v := view.Value{Bits: uint64(word)}
	if word < smallestPointer || -word < smallestPointer {
		return v
	}
	if data, ok := in.dataNear(word); ok {
		v.Pointer, v.Label = true, offsetFrom(data, word)
		if data.Space || data.Type == assembler.Text {
			v.Literal = in.stringAt(word)
		}
		if v.Literal != "" && !data.Place.Known() {
			v.Label = "" // a string that was passed in says more than the name made up for it
		}
	} else if label := in.Program.LabelAt(word); label != "" {
		// Code starts at a round address, which a program is likelier to have computed than taken.
		v.Pointer, v.Label = word&(word-1) != 0, label
	} else if in.onStack(word) || in.Machine.Memory().TagAt(word).IsSet() && !in.Program.PlaceAt(word).Known() {
		v.Pointer, v.Literal = true, in.stringAt(word)
	}
	return v
}

// valueIn describes a word that a register holds, or held.
func (in Inspector) valueIn(reg machine.Reg, word uint32) view.Value {
	if reg == in.isa().SP {
		return view.Value{Bits: uint64(word), Pointer: true}
	}
	if reg == in.isa().Link {
		if v, ok := in.returnAddress(word); ok {
			return v
		}
	}
	return in.Value(word)
}

func (in Inspector) returnAddress(word uint32) (view.Value, bool) {
	target := in.returnTarget(word)
	return view.Value{Bits: uint64(word), Pointer: true, Return: true, Label: "return to " + target}, target != ""
}

func withCharacter(v view.Value) view.Value {
	if v.Bits >= ' ' && v.Bits <= '~' && !v.Pointer && v.Type != view.Single && v.Type != view.Double {
		v.Literal = view.Character(byte(v.Bits))
	}
	return v
}

func (in Inspector) onStack(address uint32) bool {
	return in.Machine.StackBase()-address <= machine.StackSize && address >= in.sp()-min(in.sp(), smallestPointer)
}

func (in Inspector) dataAt(address uint32) (link.Symbol, bool) {
	for _, given := range in.Given {
		if address-given.Address < given.Size {
			return given, true
		}
	}
	return in.Program.DataAt(address)
}

// dataNear also finds data that ends at an address, where a loop leaves its pointer.
func (in Inspector) dataNear(address uint32) (link.Symbol, bool) {
	if data, ok := in.dataAt(address); ok {
		return data, true
	}
	return in.dataAt(address - 1)
}

func offsetFrom(label link.Symbol, address uint32) string {
	if address == label.Address {
		return label.Name
	}
	plus := "+"
	if strings.Contains(label.Name, " ") {
		plus = " + " // a name with spaces in it would otherwise look split in the wrong place
	}
	return label.Name + plus + strconv.Itoa(int(address-label.Address))
}

// stringAt quotes the text at an address, if there are two characters or more.
func (in Inspector) stringAt(address uint32) string {
	text, _, ended := bytes.Cut(in.Machine.Memory().Read(address, maxQuoted+1), []byte{0})
	switch {
	case len(text) < 2 || !isText(text):
		return ""
	case ended:
		return view.Quote(text)
	}
	return view.Quote(text[:maxQuoted]) + "…"
}

func isText(text []byte) bool {
	return !bytes.ContainsFunc(text, func(c rune) bool { return (c < ' ' || c > '~') && c != '\n' && c != '\r' && c != '\t' })
}

// returnTarget names where a return address leads: "main, line 3". It is empty
// if the address follows no instruction.
func (in Inspector) returnTarget(address uint32) string {
	if address&^1 == in.Machine.Map.End&^1 {
		return "the notebook"
	}
	call, ok := in.Program.LineAt(address&^1 - 1)
	if !ok || !isCall(call) || call.Address+call.Size != address&^1 {
		return ""
	}
	owner := in.ownerOf(call.Address)
	if owner == "" {
		owner = unitOf(call.Item.Place)
	}
	next, ok := in.Program.LineAt(address &^ 1)
	if !ok || next.Item == nil || !next.Item.Place.SameUnit(call.Item.Place) || in.subroutineName(next.Address) != in.subroutineName(call.Address) {
		return owner + ", at its end"
	}
	return owner + ", line " + strconv.Itoa(next.Item.Place.Line)
}

func isCall(line link.Line) bool {
	if line.Item == nil || line.Item.Kind != assembler.InstructionItem {
		return false
	}
	// A jump is a call too, once the link register has been set by hand.
	kind := line.Item.Flow.Kind
	return kind == assembler.Call || kind == assembler.IndirectCall || kind == assembler.Branch || kind == assembler.IndirectJump
}

func unitOf(place diagnostic.Place) string {
	if place.File != "" {
		return place.File
	}
	return "cell " + strconv.Itoa(place.Cell)
}

func (in Inspector) subroutineName(pc uint32) string {
	subroutine, _ := in.Program.SubroutineAt(pc)
	return subroutine.Name
}

// ownerOf names the subroutine that holds some code, or the entry name above it.
func (in Inspector) ownerOf(pc uint32) string {
	const mostLabels = 64
	if name := in.subroutineName(pc); name != "" {
		return name
	}
	place := in.Program.PlaceAt(pc)
	for range mostLabels {
		label, ok := in.Program.Nearest(pc)
		if !ok || label.Kind != link.CodeSymbol || !label.Place.SameUnit(place) {
			break
		}
		if flow.EntryRank(label.Name) > 0 {
			return label.Name
		}
		pc = label.Address - 1
	}
	return ""
}

// nameOf names code that is called or jumped to.
func (in Inspector) nameOf(pc uint32) string {
	if subroutine, ok := in.Program.SubroutineAt(pc); ok && subroutine.Entry&^1 == pc&^1 {
		return subroutine.Name
	}
	if label := in.Program.LabelAt(pc); label != "" {
		return label
	}
	if place := in.Program.PlaceAt(pc); place.Known() {
		return "line " + strconv.Itoa(place.Line)
	}
	return view.Value{Bits: uint64(pc)}.Hex()
}

// frameName names the ith open frame.
func (in Inspector) frameName(i int) string {
	frame := &in.Machine.Frames()[i]
	if i > 0 {
		return in.nameOf(frame.Entry) + in.argumentsOf(frame)
	}
	if name := in.ownerOf(frame.Entry &^ 1); flow.EntryRank(name) > 0 {
		return name
	}
	return topLevel
}

// argumentsOf tells the calls of a recursion apart, if a header says what they
// take and that is quickly said.
func (in Inspector) argumentsOf(frame *machine.Frame) string {
	const longest = 18
	subroutine, _ := in.Program.SubroutineAt(frame.Entry)
	var texts []string
	for _, reg := range subroutine.Header.Arguments {
		if reg >= machine.CoreRegisters {
			return ""
		}
		texts = append(texts, in.Value(frame.Regs[reg]).String())
	}
	if text := strings.Join(texts, ", "); text != "" && len(text) <= longest {
		return "(" + text + ")"
	}
	return ""
}
