package view

import (
	"fmt"
	"strconv"
)

// An Encoding is what %encode shows for one real instruction: its bit fields.
type Encoding struct {
	Instruction string
	Code        string // in hexadecimal, in the units that the machine fetches
	Bytes       []byte // as they lie in memory
	Fields      []Field
}

// A Field is a run of bits with one purpose. The highest bits come first.
type Field struct {
	Name      string // empty for bits that only pick the instruction
	High, Low int
	Value     uint32
	Meaning   string // "R4", "always"
}

func (e Encoding) layout() []part {
	title := Say(Code|Strong, e.Instruction).Add(Plain, " is ").Add(Code|Strong, e.Code)
	table := Table{
		Title:   title.Add(Faint, " · in memory: ").Add(Code|Faint, hexBytes(e.Bytes)),
		Columns: make([]Column, 1+len(e.Fields)),
		Ruled:   true,
	}
	rows := [...]Row{Cells(Say(Faint, "bit")), Cells(Say(Faint, "value")), Cells(Say(Faint, "field")), Cells(Say(Faint, "means"))}
	named := 0
	for _, field := range e.Fields {
		shade, name := tint(0), Say(Faint, "op")
		if field.Name != "" {
			named++
			shade, name = tint(named), Say(Plain, field.Name)
		}
		bits := Say(Strong, fmt.Sprintf("%0*b", field.High-field.Low+1, field.Value))
		for i, cell := range []Cell{
			{Line: Say(Faint, field.span())}, {Line: bits, Tint: shade, Rule: true},
			{Line: name, Rule: true}, {Line: Say(Plain, field.Meaning)},
		} {
			rows[i].Cells, rows[i].Tint = append(rows[i].Cells, cell), blank
		}
	}
	table.Rows = rows[:]
	return table.layout()
}

func (f Field) span() string {
	if f.High == f.Low {
		return strconv.Itoa(f.Low)
	}
	return strconv.Itoa(f.High) + "-" + strconv.Itoa(f.Low)
}
