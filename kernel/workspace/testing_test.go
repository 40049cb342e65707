package workspace

import "testing"

func BenchmarkTenThousandCalls(b *testing.B) {
	for name, check := range map[string]string{
		"numbers": "expect(asm.twice(n), 2 * n)",
		"strings": "expect(asm.first(new_string('abc')), 97)",
	} {
		b.Run(name, func(b *testing.B) {
			book := newNotebook(b, Options{Machine: "cortex-m"})
			book.run("twice: PUSH {R4, LR}\nADD R0, R0\nPOP {R4, PC}\nfirst: LDRB R0, [R0]\nBX LR")
			for b.Loop() {
				book.run("%%test\nfor n in range(10000): " + check)
			}
		})
	}
}
