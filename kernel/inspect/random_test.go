package inspect_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"asmbook/kernel/view"
)

// TestBrokenProgramsCanBePictured runs programs that misuse the stack and the
// link register in every way, since those are the ones that students look into.
func TestBrokenProgramsCanBePictured(t *testing.T) {
	instructions := strings.Split("push {r4, lr}|pop {r4, pc}|pop {r0, lr}|bl l%d|bl l%d|blne l%d|b l%d|bne l%d|bx lr|bxeq lr|"+
		"subs r0, #1|add sp, #6|sub sp, #4096|mov sp, r0|mov sp, #0x1000|mvn r0, #0|str r0, [sp, #-8]|strb r0, [sp]|"+
		"ldr r0, =odd|str lr, [r0], #1|mov lr, pc|bl rand|bl exit|vmov d0, r0, lr|vpush {d0}", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		code := "%%run\n%%trace\n%%frames\n%%calls\n%limit 3000\n.data\nodd: .byte 1, 2, 3\n.text\n"
		for i := range 10 {
			instruction := instructions[random.IntN(len(instructions))]
			code += fmt.Sprintf("l%d: %s\n", i, strings.ReplaceAll(instruction, "%d", fmt.Sprint(random.IntN(10))))
		}
		n := open(t, "arm")
		for i, cell := range []string{code, "%why r0\n%why odd\n%why d0\n%why z\n%stack\n%regs\n%mem r0 string\n%mem r0 99", "%back 5", "%step"} {
			html, text := view.Render(n.run(cell))
			if strings.Contains(text, "internal-error") || len(html) > 400_000 || i == 0 && !strings.Contains(text, "Ran ") {
				t.Fatalf("%s\n%s\ngave %d bytes of HTML:\n%s", code, cell, len(html), text)
			}
		}
	}
}
