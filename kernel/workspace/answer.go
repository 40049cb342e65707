package workspace

import (
	"io/fs"
	"slices"

	"asmbook/assembler"
	"asmbook/assembler/flow"
	"asmbook/assembler/link"
	"asmbook/machine/linkage"
)

// AnswerLimit is how many instructions the top-level code of an answer may take.
const AnswerLimit = 10_000_000

// Terms are what a teacher's notebook holds an answer to.
type Terms struct {
	Reserved  map[string]bool           // names that it cannot replace
	Contracts map[string]linkage.Header // which tests check these names against, in place of their own headers
}

// authority is what keeps a student's answers from changing the teacher's part of a notebook.
type authority struct {
	definitions []*assembler.Definitions // of the teacher's cells, in order
	contracts   map[string]linkage.Header
}

// SymbolsOf returns the subroutines, data and entry name that a cell defines.
func (w *Workspace) SymbolsOf(cell int) []link.Symbol {
	return slices.DeleteFunc(w.program.Symbols(), func(s link.Symbol) bool { return s.Place.Cell != cell || s.Kind == link.AwaitedSymbol })
}

// A contractedProgram is a program with other headers at some addresses. Going
// by address, it covers a name that an answer has hidden inside another subroutine.
type contractedProgram struct {
	*link.Program
	at map[uint32]linkage.Subroutine
}

func (p contractedProgram) SubroutineAt(pc uint32) (linkage.Subroutine, bool) {
	if imposed, ok := p.at[pc|1]; ok {
		return imposed, true
	}
	own, found := p.Program.SubroutineAt(pc)
	if imposed, ok := p.at[own.Entry|1]; ok && found {
		return imposed, true
	}
	return own, found
}

// contracted returns the program as tests check it.
func (s *session) contracted() linkage.Program {
	if len(s.teacher.contracts) == 0 {
		return s.program
	}
	p := contractedProgram{s.program, map[uint32]linkage.Subroutine{}}
	for name, header := range s.teacher.contracts {
		symbol, ok := s.symbol(name)
		// If two names share an address, the choice between them must not be left to the map's order.
		if other, taken := p.at[symbol.Value()|1]; ok && (!taken || name < other.Name) {
			p.at[symbol.Value()|1] = linkage.Subroutine{Name: name, Entry: symbol.Value(), Place: symbol.Place, Header: header}
		}
	}
	return p
}

// protects reports whether the cell is an answer that may not define a name. If
// the teacher defines the name further on, that replaces the answer's anyway,
// unless it is an entry name, which never replaces a subroutine.
func (e *execution) protects(name string) bool {
	if e.request.Answer == nil || !e.request.Answer.Reserved[name] {
		return false
	}
	symbol, defined := e.symbol(name)
	return defined && symbol.Kind != link.LibrarySymbol || flow.EntryRank(name) > 0
}

// keepAuthority notes whose cell has just been adopted. After an answer, the
// teacher's constants, macros and aliases become the newest again.
func (e *execution) keepAuthority(definitions *assembler.Definitions) {
	switch t := &e.teacher; {
	case e.request.Answer != nil:
		t.contracts = e.request.Answer.Contracts
		for _, d := range t.definitions {
			e.environment.Adopt(d)
		}
	case e.options.Marking:
		t.definitions = append(t.definitions, definitions)
	}
}

// includable returns the files that the cell's source may include.
func (e *execution) includable() fs.FS {
	if e.request.Answer != nil {
		return nil
	}
	return e.files()
}

// mounted returns the files that programs may read. Any call may reach an answer, so in marking there are none.
func (w *Workspace) mounted() fs.FS {
	if w.options.Marking {
		return nil
	}
	return w.files()
}

// runLimit returns how many instructions a run in this cell may take.
func (e *execution) runLimit() int64 {
	switch {
	case e.request.Answer != nil:
		return AnswerLimit
	case e.request.Limit > 0:
		return min(e.request.Limit, e.limit)
	}
	return e.limit
}
