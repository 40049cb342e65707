package assist

import (
	"slices"
	"strings"

	"asmbook/kernel/view"
)

// directiveSummary says what the directives that students write do, or returns "".
func directiveSummary(name string) string {
	for _, row := range []struct{ names, summary string }{
		{".text", "starts or resumes the code section"},
		{".data .bss .rdata .sdata .kdata", "starts or resumes a data section"},
		{".section area", "starts or resumes a named section"},
		{".word .long .int .4byte dcd dcdu", "lays down 32-bit values"},
		{".half .hword .short .2byte dcw dcwu", "lays down 16-bit values"},
		{".byte", "lays down 8-bit values"},
		{"dcb", "lays down bytes and strings"},
		{".quad .8byte dcq", "lays down 64-bit values"},
		{".float .single dcfs", "lays down single-precision floating-point values"},
		{".double dcfd", "lays down double-precision floating-point values"},
		{".ascii", "lays down a string, with no zero byte after it"},
		{".asciz .asciiz .string", "lays down a string and the zero byte that ends it"},
		{".space .skip .zero space", "reserves a number of bytes"},
		{".fill fill", "lays down copies of a value"},
		{".align .p2align", "moves on to a multiple of 2 to the power of its operand"},
		{".balign align", "moves on to a multiple of a number of bytes"},
		{".equ equ", "names a constant"},
		{".eqv", "names a constant, a register or any other text"},
		{".req rn", "gives a register another name"},
		{".global .globl .export export global", "lets other files use a label"},
		{".extern .import import extern", "says that another file defines a label"},
		{".type .thumb_func .ent proc function", "declares a label to be a subroutine"},
		{".macro macro", "starts the definition of a macro"},
		{".endm .end_macro mend", "ends the definition of a macro"},
		{".rept .irp", "repeats the lines up to .endr"},
		{".if .ifdef .ifndef if", "assembles the lines that follow only if a condition holds"},
		{".include get include", "reads another source file at this point"},
		{".ltorg .pool ltorg", "places the constants that LDR Rd, =value has asked for"},
		{".thumb thumb", "makes the code that follows Thumb"},
		{".arm arm", "makes the code that follows A32"},
		{".syntax", "chooses unified or divided syntax"},
	} {
		if slices.Contains(strings.Fields(row.names), name) {
			return row.summary
		}
	}
	return ""
}

func (n Notebook) directive(name string) []view.Block {
	lower := strings.ToLower(name)
	if _, ok := n.Target.Language().Directives[lower]; !ok {
		return nil
	}
	text := "`" + name + "` is a directive: a word to the assembler, and not an instruction."
	if summary := directiveSummary(lower); summary != "" {
		text += " It " + summary + "."
	}
	return []view.Block{view.Notice(text)}
}
