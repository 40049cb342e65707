package arm

import (
	"strings"

	"asmbook/assembler"
)

type statement = assembler.Statement

// addKeilDirectives adds armasm's directives. Using any of them marks the
// source as Keil's.
func addKeilDirectives(all assembler.Table, cortexM bool) {
	t := assembler.Table{}
	addKeilSections(t)
	addKeilData(t)
	addKeilNames(t)
	addKeilBlocks(t)
	addKeilMarks(t)
	t.Add("thumb code16", bare(selectMode(thumbMode, cortexM)))
	t.Add("arm code32", bare(selectMode(a32Mode, cortexM)))
	t.Run("get include", func(s *statement) { s.Include(s.FileName()) })
	t.Run("incbin", func(s *statement) { s.IncludeBytes(s.FileName()) })
	t.Add("preserve8 require8 nofp rout keep", bare((*statement).Skip))
	t.Ignore("attr frame opt ttl subt require exportas")
	for name, d := range t {
		run := d.Run
		d.Run = func(s *statement) { s.SetKeil(); run(s) }
		all[name] = d
	}
	// "=" is DCB before a string, and otherwise GNU's way to define a constant.
	assign, text := all["="], labelling(all["dcb"])
	all.Add("=", assembler.Directive{Names: true, Run: func(s *statement) {
		if s.Peek().Kind == assembler.StringToken && len(s.Peek().Text) > len(`"\n"`) || s.PeekAt(1).Is(',') {
			text.Run(s)
		} else {
			assign.Run(s)
		}
	}})
}

// addKeilMarks adds the marks that older textbooks write for directives.
func addKeilMarks(t assembler.Table) {
	t.Add("*", t["equ"])
	t.Add("^", t["map"])
	t.Add("#", t["field"])
	t.Add("%", labelling(t["space"]))
	t.Add("&", labelling(t["dcd"]))
}

// labelling lets a directive that is only a mark follow a label with no colon.
func labelling(d assembler.Directive) assembler.Directive {
	return assembler.Directive{Names: true, Run: func(s *statement) { s.LabelSubject(); d.Run(s) }}
}

func bare(run func(*statement)) assembler.Directive { return assembler.Directive{Bare: true, Run: run} }

func addKeilSections(t assembler.Table) {
	t.Add("area", assembler.Directive{Switches: true, Run: area})
	t.Add("entry", bare((*statement).Entry))
	t.Add("ltorg", bare((*statement).Pool))
	t.Add("proc function", bare(func(s *statement) { s.LastIsFunction(); s.Skip() }))
	t.Add("endp endfunc", bare(func(*statement) {}))
	t.Add("align", bare(func(s *statement) {
		size := int64(4)
		if !s.Done() {
			size = s.Boundary()
		}
		if s.Align(size); s.Accept(',') {
			s.Space(s.Within(0, size, "the offset from the boundary"), 0)
			s.Skip()
		}
	}))
}

// area starts a section. All code areas join the one code section, as armlink
// would place them, each ending with its own literal pool.
func area(s *statement) {
	name := areaName(s)
	kind, boundary := assembler.DataSection, int64(4)
	if lower := strings.ToLower(name); strings.Contains(lower, "text") || strings.Contains(lower, "code") {
		kind = assembler.CodeSection
	}
	explicit, readOnly := false, false
	for s.Accept(',') && !s.Done() {
		switch s.Lower(s.Name()) {
		case "code":
			kind, explicit = assembler.CodeSection, true
		case "data", "noinit":
			kind, explicit = assembler.DataSection, true
		case "readonly":
			readOnly = true
		case "align":
			s.Expect('=')
			boundary = max(boundary, s.Power())
		default:
			if s.Accept('=') {
				s.Next()
			}
		}
	}
	switch {
	case kind == assembler.CodeSection || readOnly && !explicit:
		name, kind = ".text", assembler.CodeSection
	case readOnly:
		kind = assembler.ReadOnlySection
	}
	s.EndArea()
	s.Section(name, kind)
	s.Align(boundary)
}

// areaName reads a name that may hold any mark but a comma.
func areaName(s *statement) string {
	var name strings.Builder
	for !s.Done() && !s.Peek().Is(',') {
		name.WriteString(s.Next().Text)
	}
	if name.Len() == 0 {
		s.Failf("AREA needs a name").Advisef("Write, for example, AREA Program, CODE, READONLY")
	}
	return name.String()
}

func addKeilData(t assembler.Table) {
	for name, dataType := range map[string]assembler.DataType{
		"dcb": assembler.Byte, "dcw": assembler.Half, "dcd": assembler.Word, "dcq": assembler.Quad,
		"dcfs": assembler.Float, "dcfd": assembler.Double,
	} {
		t.Run(name, func(s *statement) {
			s.AlignData(int64(min(dataType.Size(), 4)))
			values(s, dataType)
		})
		if dataType != assembler.Byte {
			t.Run(name+"u", func(s *statement) { values(s, dataType) })
		}
	}
	t.Run("dci dci.w dci.n", rawInstructions)
	t.Run("space", func(s *statement) { s.Space(s.Count(), 0) })
	t.Run("fill", fill)
}

func values(s *statement, dataType assembler.DataType) {
	if s.Done() {
		s.Failf("%s needs at least one value", strings.ToUpper(s.Word)).Advisef("Add one, or reserve room with SPACE.")
	}
	s.Data(dataType)
}

// fill reads "FILL bytes, value, size of the value".
func fill(s *statement) {
	size := s.Count()
	if !s.Accept(',') {
		s.Space(size, 0)
		return
	}
	value, dataType := s.Expr(), assembler.Byte
	if s.Accept(',') {
		dataType = s.ElementType()
	}
	if size%int64(dataType.Size()) != 0 {
		s.Failf("%d bytes do not hold a whole number of %d-byte values", size, dataType.Size()).
			Advisef("The first operand counts bytes, not values.")
	}
	s.Repeat(dataType, value, size/int64(dataType.Size()))
}

func addKeilNames(t assembler.Table) {
	t.Add("equ seta setl", assembler.Directive{Names: true, Run: func(s *statement) {
		if s.Define(s.Subject, s.Expr()); s.Accept(',') {
			s.Name() // ARM, THUMB or DATA only informs the linker
		}
	}})
	t.Run("gbla gbll lcla lcll", func(s *statement) { s.Define(s.Name(), assembler.Number(0)) })
	t.Run("map", func(s *statement) { s.StartMap(s.Expr()) })
	t.Add("field", assembler.Directive{Names: true, Run: func(s *statement) {
		if offset := s.Field(s.Count()); s.Subject.Kind == assembler.NameToken {
			s.Define(s.Subject, offset)
		}
	}})
	t.Add("rlist", assembler.Directive{Names: true, Run: func(s *statement) { s.DefineText(s.Subject) }})
	t.Add("rn", alias(0, 16))
	t.Add("sn", alias(firstSingle, 32))
	t.Add("dn", alias(firstDouble, 32))
	t.Run("export global", func(s *statement) { declare(s, s.DeclareGlobal, s.DeclareWeak) })
	t.Run("import extern", func(s *statement) { declare(s, s.DeclareExternal, s.DeclareExternal) })
}

// alias returns the directive that names one of count registers, given by name
// or by its number from first.
func alias(first assembler.Register, count int64) assembler.Directive {
	return assembler.Directive{Names: true, Run: func(s *statement) {
		register, ok := s.Register()
		if !ok {
			register = first + assembler.Register(s.Within(0, count-1, "a register's number"))
		}
		s.Alias(s.Subject, register)
	}}
}

// declare reads names and their attributes, of which only WEAK matters.
func declare(s *statement, strong, weak func(name string)) {
	var names []string
	each := strong
	for more := true; more; more = s.Accept(',') && !s.Done() {
		if name := s.Name(); strings.EqualFold(name.Text, "weak") {
			each = weak
		} else if !s.Failed() {
			names = append(names, name.Text)
		}
	}
	for attributed := s.Accept('['); attributed && !s.Done(); {
		if strings.EqualFold(s.Next().Text, "weak") {
			each = weak
		}
	}
	for _, name := range names {
		each(name)
	}
}

func addKeilBlocks(t assembler.Table) {
	block := func(names string, nesting assembler.Nesting, needsOperand bool, run func(*statement)) {
		t.Add(names, assembler.Directive{Nesting: nesting, Bare: !needsOperand, Run: run})
	}
	block("if", assembler.OpensCondition, true, func(s *statement) { s.If(s.Constant() != 0) })
	block("elif", assembler.ContinuesCondition, true, (*statement).ElseIf)
	block("else", assembler.ContinuesCondition, false, (*statement).Else)
	block("endif", assembler.ClosesCondition, false, (*statement).EndIf)
	block("macro", assembler.OpensMacro, false, (*statement).PrototypedMacro)
	block("mend", assembler.ClosesMacro, false, (*statement).Unopened)
	block("while", assembler.OpensRepeat, true, (*statement).While)
	block("wend", assembler.ClosesRepeat, false, (*statement).Unopened)
	t.Add("mexit", bare((*statement).ExitMacro))
	t.Run("assert", func(s *statement) {
		if s.Constant() == 0 {
			s.Failf("this assertion does not hold").Advisef("Check the values that it tests.")
		}
	})
	t.Run("info", func(s *statement) {
		severity := s.Constant()
		if s.Expect(','); severity != 0 {
			s.Fail(s.Complaint())
		}
		s.Skip()
	})
}

// addVisUALDirectives adds END. For Keil it ends the source. VisUAL has no
// AREA, and its END is an instruction that stops the program: it may be
// conditional, and subroutines may follow it.
func addVisUALDirectives(t assembler.Table) {
	stop := func(s *statement, condition string) { s.Assemble("swi" + condition + " 0x11") }
	t.Add("end", bare(func(s *statement) {
		if s.InArea() || s.Last() {
			s.EndFile()
		} else {
			stop(s, "")
		}
	}))
	for condition := range strings.FieldsSeq(conditionNames) {
		t.Add("end"+condition, bare(func(s *statement) { stop(s, condition) }))
	}
}
