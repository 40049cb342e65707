package view

import "slices"

// Registers is the register table.
type Registers struct {
	Rows  []Register
	Flags []Flag // all of the machine's flags, changed or not
	All   bool   // show the values now, rather than before and after
}

// A Register is one row of the register table.
type Register struct {
	Name          string
	Alias         string // its other name, such as $8 for $t0
	Before, After Value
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
		table.Rows = append(table.Rows, Cells(
			Say(Strong, reg.Name), Say(Faint, reg.Alias),
			Say(Faint, reg.Before.Hex()), Say(Faint, reg.Before.Decimal()),
			Say(Plain, reg.After.Hex()), reg.After.decimal(Strong), reg.After.hint(),
		))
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
	return table
}

// values returns the registers in tables of sixteen, to stand side by side.
func (r Registers) values() Blocks {
	var tables Blocks
	for rows := range slices.Chunk(r.Rows, 16+len(r.Rows)%16%4) {
		table := Table{Columns: []Column{{Name: "Register"}, {}, {Name: "Value"}, {Right: true}, {}}}
		for _, reg := range rows {
			style := Plain
			if reg.After.Bits == 0 {
				style = Faint
			}
			table.Rows = append(table.Rows, Cells(
				Say(Strong, reg.Name), Say(Faint, reg.Alias),
				Say(style, reg.After.Hex()), reg.After.decimal(style), reg.After.hint(),
			))
		}
		if len(tables) == 0 && len(r.Flags) > 0 {
			table.Rows = append(table.Rows, Cells(Say(Strong, "flags"), nil, flagsNow(r.Flags)))
		}
		tables = append(tables, table)
	}
	return tables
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
