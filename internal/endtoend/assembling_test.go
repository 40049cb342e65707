//go:build unix

package endtoend

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"asmbook/internal/testtool"
)

// Each subroutine is formatted with its own number, that of an earlier one, and a constant.
const (
	armSubroutine = `
@ Parameters: R0: an array, R1: its length
sum%[1]d:
    PUSH {R4-R6, LR}       @ save
    MOV  R4, R0
    MOVS R5, #0
    LDR  R6, =table%[1]d
next%[1]d:
    LDR  R2, [R4], #4      @ one element
    ADD  R5, R5, R2, LSL #2
    SUBS R1, R1, #1
    BNE  next%[1]d
    LDR  R0, =%[3]d
    BL   sum%[2]d
    STR  R5, [R6, #8]
    POP  {R4-R6, PC}
    .ltorg
    .data
table%[1]d: .word 1, 2, %[3]d
    .text
`
	mipsSubroutine = `
# Arguments: $a0: an array, $a1: its length
sum%[1]d:
    addiu $sp, $sp, -8     # save
    sw    $ra, 4($sp)
    li    $v0, %[3]d
    la    $t2, table%[1]d
next%[1]d:
    lw    $t0, 0($a0)      # one element
    addu  $v0, $v0, $t0
    addiu $a1, $a1, -1
    bne   $a1, $zero, next%[1]d
    jal   sum%[2]d
    sw    $v0, 8($t2)
    lw    $ra, 4($sp)
    addiu $sp, $sp, 8
    jr    $ra
    .data
table%[1]d: .word 1, 2, %[3]d
    .text
`
)

// BenchmarkAssembling compares "asmbook assemble", which links too, with GNU as on 100,000 lines.
func BenchmarkAssembling(b *testing.B) {
	for _, m := range []struct{ machine, gnu, preamble, subroutine string }{
		{"cortex-m", "arm-none-eabi-as", ".syntax unified\n.cpu cortex-m4\n.thumb\n", armSubroutine},
		{"mips", "mipsel-linux-gnu-as", ".set noreorder\n", mipsSubroutine},
	} {
		b.Run(m.machine, func(b *testing.B) {
			gnu, path := testtool.Program(b, m.gnu), filepath.Join(b.TempDir(), "long.s")
			source := []byte(m.preamble)
			for i := range 100_000 / strings.Count(m.subroutine, "\n") {
				source = fmt.Appendf(source, m.subroutine, i, i/2, i*40503)
			}
			check(b, os.WriteFile(path, source, 0o600))
			ours, theirs := math.Inf(1), math.Inf(1)
			for b.Loop() {
				_, seconds := timed(b, program, "assemble", "--machine", m.machine, path, "--output", path+".bin")
				ours = min(ours, seconds)
				_, seconds = timed(b, gnu, path, "-o", path+".o")
				theirs = min(theirs, seconds)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*ours, "ms")
			b.ReportMetric(theirs/ours, "x-gnu-as")
		})
	}
}
