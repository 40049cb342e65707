package target

import (
	"slices"
	"strings"
	"sync"

	"asmbook/assembler"
	armsource "asmbook/assembler/arm"
	"asmbook/assembler/link"
	"asmbook/machine"
	"asmbook/machine/arm"
	"asmbook/machine/arm/system"
	"asmbook/machine/linkage"
)

func cortexM() *Target {
	return armTarget("cortex-m", "ARM Cortex-M", armsource.CortexM, arm.CortexM, system.CortexM, boardToolchain)
}

func armV7A() *Target {
	return armTarget("arm", "ARM A32", armsource.ARM, arm.ARMv7A, system.ARM, linuxToolchain)
}

func armTarget(name, title string, language func() *assembler.Language, isa func(arm.Calls) *machine.ISA,
	surroundings func() *system.System, toolchain func() *link.Toolchain,
) *Target {
	return &Target{
		Name: name, Title: title, Family: "arm", Comment: "@", Extension: ".s",
		Arguments: machine.Range{Start: 0x3C00_0000, Size: 16 << 20},
		StartUp:   StartUp{First: "Init_Test", Then: "Main"}, // Trinity College Dublin's projects
		stems:     armStems, conventions: armConventions,
		Link: sync.OnceValue(func() link.Target {
			s, set := surroundings(), isa(arm.Calls{Supervisor: system.SupervisorCall, Breakpoint: system.Breakpoint})
			set.Manual = sync.OnceValue(set.Manual)
			return link.Target{
				Language: language(), ISA: set, Map: s.Map, Routines: pointers(s.Routines), Variables: s.Variables, Toolchain: toolchain(),
			}
		}),
	}
}

func armConventions(isa *machine.ISA) []*linkage.Convention {
	plain := linkage.Convention{
		Name: "arm", Summary: "ARM's usual roles for registers, with no rule on aligning the stack.",
		Arguments: []machine.Reg{0, 1, 2, 3}, Results: []machine.Reg{0, 1},
		Preserved: machine.Span(4, 11) | machine.SetOf(isa.SP), Idiom: armIdiom(isa),
	}
	aapcs, trinity := plain, plain
	aapcs.Name, aapcs.Summary, aapcs.Alignment = "aapcs", "ARM's procedure call standard, which C compilers follow.", 8
	trinity.Name, trinity.Summary = "csu11022", "The convention of Trinity College Dublin's CSU11022, which preserves R12 too."
	trinity.Preserved |= machine.SetOf(12)
	return conventionsFor(isa, plain, aapcs, trinity)
}

func armIdiom(isa *machine.ISA) linkage.Idiom {
	list := func(registers machine.RegSet) string {
		var names []string
		for r := range registers.All() {
			names = append(names, isa.Name(r))
		}
		return "{" + strings.Join(names, ", ") + "}"
	}
	return linkage.Idiom{
		Save:    func(registers machine.RegSet) string { return "PUSH " + list(registers) },
		Restore: func(registers machine.RegSet) string { return "POP " + strings.Replace(list(registers), "LR", "PC", 1) },
		Call:    func(label string) string { return "BL " + label },
		Jump:    func(label string) string { return "B " + label },
		Return:  "BX LR", Comment: "@", Lists: true,
	}
}

// armStems renames the old ASL and CPY, and takes off a width or a type, then a condition,
// then an S. The condition may stand before the last letters, as in the old STRNEB.
func armStems(mnemonic string) []string {
	bare, _, _ := strings.Cut(strings.NewReplacer("asl", "lsl", "cpy", "mov").Replace(mnemonic), ".")
	stems := []string{mnemonic, bare}
	for end := len(bare); end > 2; end-- {
		if _, ok := arm.CondNamed(bare[end-2 : end]); ok {
			stems = append(stems, bare[:end-2]+bare[end:])
		}
	}
	for _, stem := range slices.Clone(stems) {
		stems = append(stems, strings.TrimSuffix(stem, "s"))
	}
	// What is left is a family's member, such as ITTE or LDMFD.
	for end := len(bare) - 1; end > 1; end-- {
		stems = append(stems, bare[:end])
	}
	return stems
}
