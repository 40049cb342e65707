package view

import "slices"

// Registers is the register table.
type Registers struct {
	Rows  []Register
	Junk  []Register // those that a library routine overwrote, all with one value
	Flags []Flag     // all of the machine's flags, changed or not
	All   bool       // show the values now, rather than before and after
}

// A Register is one row of the register table.
type Register struct {
	Name          string
	Alias         string // its other name, such as $8 for $t0
	Before, After Value
	Address       bool // it holds nothing but addresses, so no decimal is shown
	Remark        string
}

// cells returns a value of the register in hexadecimal and in decimal.
func (r Register) cells(v Value, hex, decimal Style) []Line {
	if r.Address {
		return []Line{Say(hex, v.Hex()), nil}
	}
	return []Line{Say(hex, v.Hex()), v.decimal(decimal)}
}

func (r Register) row(values ...[]Line) Row {
	lines := append([]Line{Say(Strong, r.Name), Say(Faint, r.Alias)}, slices.Concat(values...)...)
	if r.Address {
		lines = lines[:len(lines)-1]
	}
	return Cells(append(lines, r.After.hint().Add(Faint, r.Remark))...)
}

// A Flag is one condition flag.
type Flag struct {
	Name          string
	Before, After bool
}

func (r Registers) layout() []part {
	if r.All {
		return r.values().layout()
	}
	return r.changes().layout()
}

func (r Registers) changes() Table {
	table := Table{Title: Say(Strong, "Registers").Add(Faint, " that changed"), Limit: 72, Columns: []Column{
		{Name: "Name"}, {}, {Name: "Before"}, {Right: true}, {Name: "After"}, {Right: true}, {},
	}}
	for _, reg := range r.Rows {
		table.Rows = append(table.Rows, reg.row(reg.cells(reg.Before, Faint, Faint), reg.cells(reg.After, Plain, Strong)))
	}
	if slices.ContainsFunc(r.Flags, Flag.changed) {
		var before, after Line
		for _, flag := range r.Flags {
			before = append(before, Span{flag.show(flag.Before), Faint})
			after = append(after, flag.now())
		}
		row := Cells(Say(Strong, "flags"), nil, spaced(before), spaced(after))
		row.Cells[2].Extra = 1
		table.Rows = append(table.Rows, row)
	}
	if len(r.Junk) > 0 {
		var names Line
		for _, reg := range r.Junk {
			names = names.Add(Faint, reg.Name)
		}
		if len(names) > 5 {
			names = Say(Faint, Count(len(names), "scratch register"))
		}
		table.Rows = append(table.Rows, Cells(separated(names, ", ").Add(Faint, ": "+r.Junk[0].After.Hex()+", left by a library call")))
	}
	return table
}

// values returns the integer registers in two tables and the others in a third,
// to stand side by side.
func (r Registers) values() Blocks {
	const oneTable = 8
	isFloat := func(reg Register) bool { return reg.After.Type == Single || reg.After.Type == Double }
	integers := slices.DeleteFunc(slices.Clone(r.Rows), isFloat)
	floats := slices.DeleteFunc(slices.Clone(r.Rows), func(reg Register) bool { return !isFloat(reg) })
	half := 0
	if len(integers) > oneTable {
		half = len(integers) / 2 &^ (oneTable - 1)
	}
	second := valueTable(integers[half:])
	if len(r.Flags) > 0 {
		second.Rows = append(second.Rows, Cells(Say(Strong, "flags"), nil, flagsNow(r.Flags)))
	}
	return Blocks{valueTable(integers[:half]), second, valueTable(floats)}
}

func valueTable(registers []Register) Table {
	table := Table{Limit: 72, Columns: []Column{{Name: "Register"}, {}, {Name: "Value"}, {Right: true}, {}}}
	for _, reg := range registers {
		style := Plain
		if reg.After.Bits == 0 {
			style = Faint
		}
		table.Rows = append(table.Rows, reg.row(reg.cells(reg.After, style, style)))
	}
	return table
}

func (f Flag) changed() bool { return f.Before != f.After }

func (f Flag) show(set bool) string {
	if set {
		return f.Name + "=1"
	}
	return f.Name + "=0"
}

func (f Flag) now() Span {
	if f.changed() {
		return Span{f.show(f.After), Changed}
	}
	return Span{f.show(f.After), Plain}
}

func flagsNow(flags []Flag) Line {
	var line Line
	for _, flag := range flags {
		line = append(line, flag.now())
	}
	return spaced(line)
}

func spaced(spans Line) Line { return separated(spans, " ") }

// separated puts a separator between spans, and merges neighbours of one style
// to keep the markup short.
func separated(spans Line, separator string) Line {
	var line Line
	for i, span := range spans {
		switch last := len(line) - 1; {
		case i == 0:
			line = append(line, span)
		case line[last].Style == span.Style:
			line[last].Text += separator + span.Text
		default:
			line = append(line, Span{separator, Plain}, span)
		}
	}
	return line
}
