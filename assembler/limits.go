package assembler

import "asmbook/machine/diagnostic"

// The limits on one unit. Passing one is a too-large error that ends the parse.
const (
	MaxSourceBytes   = 16 << 20 // with everything that the source includes
	MaxLineBytes     = 1 << 20
	MaxItems         = 1_000_000 // labels, instructions and lines of data
	MaxSpace         = 64 << 20  // bytes of data and reserved space
	MaxNesting       = 200       // of brackets; of conditionals; of macros, repeats and includes
	MaxExpandedLines = 1_000_000 // made by macros and repeats
	MaxExpandedBytes = 32 << 20
	MaxFormulaSize   = 1000 // operators and labels in one expression whose value awaits addresses
	MaxParameters    = 200  // of a macro
	MaxAlignment     = 1 << 16
	MaxDiagnostics   = 100 // errors, and likewise warnings
)

// maxPasses bounds the readings of a source whose constants depend on each
// other through conditionals or sizes. Plain forward references take two.
const maxPasses = 6

// exceed reports a limit, and ends the parse.
func (p *parser) exceed(advice, format string, args ...any) {
	if !p.abandoned {
		d := diagnostic.Errorf(diagnostic.TooLarge, format, args...).At(p.wholeLine()).Advisef("%s", advice)
		p.diagnostics = append(p.diagnostics, d)
	}
	p.abandoned = true
}

// LongSource is the lines or items from which assembling takes long enough to be
// interrupted. A shorter source is always assembled whole.
const LongSource = 4096

// Interruption returns the error that ends an assembly once stop is closed, and until then nil.
func Interruption(stop <-chan struct{}) *diagnostic.Diagnostic {
	select {
	case <-stop:
		return diagnostic.Errorf(diagnostic.Interrupted, "assembling was interrupted, so nothing has changed")
	default:
		return nil
	}
}

// heedStop counts a line, and now and then looks for an interrupt.
func (p *parser) heedStop() {
	if p.linesRead++; p.linesRead%LongSource != 0 || p.abandoned {
		return
	}
	if d := Interruption(p.options.Stop); d != nil {
		p.diagnostics, p.abandoned = diagnostic.List{d}, true
	}
}

// admit counts text against MaxSourceBytes.
func (p *parser) admit(size int) bool {
	if p.sourceBytes += size; p.sourceBytes > MaxSourceBytes {
		p.exceed("Split the program into smaller parts.", "the source is larger than %d MiB", MaxSourceBytes>>20)
	}
	return !p.abandoned
}

// reserve counts data against MaxSpace.
func (p *parser) reserve(count int64, size int) bool {
	if count > MaxSpace || p.space+count*int64(size) > MaxSpace {
		p.exceed("Reserve less, or check the size for a slip.", "this takes the data past %d MiB", MaxSpace>>20)
		return false
	}
	p.space += count * int64(size)
	return true
}

// expand counts one line made by a macro or a repeat.
func (p *parser) expand(size int) bool {
	p.expandedLines++
	p.expandedBytes += size
	if p.expandedLines > MaxExpandedLines || p.expandedBytes > MaxExpandedBytes {
		p.exceed("Repeat less, or use a loop.", "macros and repeats make more than %d lines or %d MiB of source",
			MaxExpandedLines, MaxExpandedBytes>>20)
	}
	return !p.abandoned
}

// nested runs read one level deeper in macros, repeats and includes.
func (p *parser) nested(read func()) {
	if p.depth == MaxNesting {
		p.exceed("Check for a macro that uses itself, or a file that includes itself.",
			"macros, repeats and includes nest more than %d deep", MaxNesting)
		return
	}
	line, inComment := p.line, p.lexer.inComment
	p.depth++
	p.lexer.inComment = false
	read()
	p.depth--
	p.line, p.lexer.inComment = line, inComment
}

// report records a diagnostic. Inside a macro, it also shows the line that the
// macro made.
func (p *parser) report(d *diagnostic.Diagnostic) {
	if p.abandoned {
		return
	}
	if !d.Place.Known() {
		d.Place = p.wholeLine()
	}
	if p.site.Known() && d.Place.SameLine(p.site) {
		d.Notef(p.line, "the macro made this line")
	}
	p.reported[d.Severity]++
	switch {
	case p.reported[d.Severity] <= MaxDiagnostics:
		p.diagnostics = append(p.diagnostics, d)
	case d.Severity == diagnostic.Error && p.reported[d.Severity] == MaxDiagnostics+1:
		// Reading goes on, since a name defined further down may clear them all.
		p.diagnostics = append(p.diagnostics, diagnostic.Errorf(diagnostic.TooLarge,
			"there are more than %d errors", MaxDiagnostics).At(d.Place).Advisef("Fix those above first."))
	}
}

// muted reports whether another error would go unlisted, so that working out
// advice for it would be wasted.
func (p *parser) muted() bool { return p.reported[diagnostic.Error] > MaxDiagnostics }
