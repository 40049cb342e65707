// Package arm is the source language of the two ARM machines: operand syntax,
// pseudo-instructions, and the directives of GNU as, Keil's armasm, ARMSim# and
// VisUAL, all at once.
//
// Encodings come from machine/arm. Lines, expressions and macros are package
// assembler's, and addresses are the linker's.
package arm

import (
	"strings"
	"sync"

	"asmbook/assembler"
)

// conditionNames are the suffixes that make an instruction conditional.
const conditionNames = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al"

var (
	cortexMLanguage = sync.OnceValue(func() *assembler.Language { return newLanguage(true) })
	armLanguage     = sync.OnceValue(func() *assembler.Language { return newLanguage(false) })
)

// CortexM returns the language of ARMv7E-M, which has only Thumb. The caller
// must not change it.
func CortexM() *assembler.Language { return cortexMLanguage() }

// ARM returns the language of ARMv7-A, which starts in A32. The caller must not
// change it.
func ARM() *assembler.Language { return armLanguage() }

func newLanguage(cortexM bool) *assembler.Language {
	l := instructionSet(cortexM)
	l.Name, l.Mode = "arm", a32Mode
	l.Preamble = []string{".syntax unified", ".arch armv7ve", ".fpu vfpv4"}
	if cortexM {
		l.Name, l.Mode = "cortex-m", thumbMode
		l.Preamble = []string{".syntax unified", ".cpu cortex-m7", ".fpu fpv5-d16"}
	}
	l.Syntax = assembler.Syntax{Comments: "@;", Keil: true}
	l.Bare = strings.Fields("nop wfi wfe sev yield bkpt dmb dsb isb clrex")
	l.Branches = takesOnlyALabel
	l.ModeDirective = func(mode assembler.Mode) string { return [...]string{a32Mode: ".arm", thumbMode: ".thumb"}[mode] }

	directives := assembler.Table(assembler.CommonDirectives())
	addGNUDirectives(directives, cortexM)
	addKeilDirectives(directives, cortexM)
	addVisUALDirectives(directives)
	l.Directives = directives
	return &l
}

// takesOnlyALabel recognises branches, and system calls, whose number may be a name.
func takesOnlyALabel(mnemonic string) bool {
	mnemonic, _, _ = strings.Cut(mnemonic, ".")
	for _, stem := range []string{"b", "bl", "bx", "blx", "swi", "svc"} {
		rest, ok := strings.CutPrefix(mnemonic, stem)
		if ok && (rest == "" || len(rest) == 2 && strings.Contains(conditionNames, rest)) {
			return true
		}
	}
	return false
}

// selectMode returns the directive that switches to a mode. Courses start
// Cortex-M files with ".arm" and then write Thumb, so there it changes nothing.
func selectMode(mode assembler.Mode, cortexM bool) func(*assembler.Statement) {
	return func(s *assembler.Statement) {
		if !cortexM {
			s.SetMode(mode)
		}
	}
}
