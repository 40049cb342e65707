// Package target holds the four machines, each as a value that joins an
// assembler language, an instruction set, a memory map, services and a default
// convention. It is the only package above the architectures that names one.
package target

import (
	"slices"

	"asmbook/assembler"
)

// A Target is one machine.
type Target struct {
	Name      string // as in %machine, --machine and the kernel's name
	Title     string // for people: "ARM Cortex-M"
	Family    string // "arm" or "mips": machines of one family share their registers and most of their syntax
	Comment   string // what starts a comment in the machine's own tools
	Extension string // of a source file
	// Language returns the assembler's language, which it builds on first use.
	Language func() *assembler.Language
}

// All returns the machines, the default one first.
func All() []*Target {
	return []*Target{
		{Name: "cortex-m", Title: "ARM Cortex-M", Family: "arm", Comment: "@", Extension: ".s"},
		{Name: "arm", Title: "ARM A32", Family: "arm", Comment: "@", Extension: ".s"},
		{Name: "mips", Title: "MIPS", Family: "mips", Comment: "#", Extension: ".s"},
		{Name: "cs241", Title: "CS241 MIPS", Family: "mips", Comment: ";", Extension: ".asm"},
	}
}

// Names lists the machines' names.
func Names() []string {
	var names []string
	for _, t := range All() {
		names = append(names, t.Name)
	}
	return names
}

// Named returns the machine of a name.
func Named(name string) (*Target, bool) {
	if i := slices.Index(Names(), name); i >= 0 {
		return All()[i], true
	}
	return nil, false
}
