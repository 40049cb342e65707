package assembler

import "math"

// MARSDirectives returns CommonDirectives with those of MARS, SPIM and MIPS
// compilers: .eqv, .macro with %arguments, .asciiz, .kdata, .ent, .set noat, and so on.
func MARSDirectives() map[string]Directive {
	t := Table(CommonDirectives())
	t.Add(".text .data .rdata .sdata .ktext .kdata", Directive{Switches: true, Run: segment})
	t.Add(".end_macro", t[".endm"])
	t.Add(".asciiz", t[".asciz"])
	t.Run(".half", alignedData(Half))
	t.Run(".dword", alignedData(Quad))
	t.Run(".align", func(s *Statement) {
		size := s.Power()
		s.p.unaligned = size == 1
		s.AlignData(size)
	})
	t.Run(textDirective, defineText)
	t.Run(".set", func(s *Statement) {
		if s.PeekAt(1).Is(',') {
			defineConstant(s)
		}
		s.Skip()
	})
	t.Run(".extern", func(s *Statement) {
		name := s.Name()
		if s.Accept(','); s.Done() {
			s.DeclareExternal(name.Text)
			return
		}
		s.common(name)
	})
	t.Run(".ent", func(s *Statement) { s.DeclareFunction(s.Name().Text); s.Skip() })
	t.Ignore(`.end .frame .mask .fmask .abicalls .option .module .nan .insn .cpload .cprestore .aent .livereg
		.verstamp .noalias .alias .asm0 .bgnb .endb .lab .vreg`)
	return t
}

// segment reads ".data" or ".data 0x10010000".
func segment(s *Statement) {
	p, name := s.p, s.Word
	fresh := Section{Name: name, Kind: sectionKind(name, ""), Fixed: true}
	kernel := map[string]uint32{".ktext": 0x8000_0000, ".kdata": 0x9000_0000}[name]
	switch {
	case s.Peek().Kind == NumberToken || s.Peek().Kind == NameToken && p.lookUp(s.Peek().Text).is(constantBinding):
		fresh.Address = uint32(s.Within(math.MinInt32, math.MaxUint32, "an address"))
		p.open(fresh)
	case kernel != 0 && p.sections[name] == nil:
		fresh.Address = kernel
		p.open(fresh)
	}
	s.Section(name, fresh.Kind)
	if fresh.Kind != CodeSection {
		p.moreData = alignedData(Word) // what MARS takes values for until a directive says otherwise
	}
	if !s.Done() && !s.Failed() {
		// SPIM lets the segment's first statement share the line.
		s.Assemble(s.Rest())
	}
}

// defineText reads ".eqv NAME text". A name for a whole number becomes a
// constant, which may be used before this line.
func defineText(s *Statement) {
	name := s.Name()
	s.Accept(',')
	unsigned := s.tokens[s.next:]
	if s.Peek().Is('-') {
		unsigned = unsigned[1:]
	}
	if len(unsigned) == 0 || len(unsigned) == 1 && unsigned[0].Kind == NumberToken {
		s.Define(name, s.Expr())
		return
	}
	s.DefineText(name)
}
