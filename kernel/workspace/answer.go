package workspace

import (
	"io/fs"
	"maps"

	"asmbook/assembler"
	"asmbook/assembler/link"
	"asmbook/machine/linkage"
)

// AnswerLimit is how many instructions the top-level code of an answer may take.
const AnswerLimit = 10_000_000

// Contracts holds subroutines' headers, by name.
type Contracts map[string]linkage.Header

// authority is what keeps a student's answers from changing the teacher's part of a notebook.
type authority struct {
	answers     map[int]bool             // by execution count
	definitions []*assembler.Definitions // of the teacher's cells, in order
	contracts   Contracts
}

// ContractsOf returns the headers of those subroutines of a cell that are wanted.
func (w *Workspace) ContractsOf(cell int, wanted func(name string) bool) Contracts {
	contracts := Contracts{}
	for _, symbol := range w.program.Symbols() {
		if symbol.Kind == link.SubroutineSymbol && symbol.Place.Cell == cell && wanted(symbol.Name) {
			contracts[symbol.Name] = symbol.Contract
		}
	}
	return contracts
}

// Impose makes tests hold whatever bears these names to these headers, and not to its own.
func (w *Workspace) Impose(contracts Contracts) {
	if w.teacher.contracts == nil {
		w.teacher.contracts = Contracts{}
	}
	maps.Copy(w.teacher.contracts, contracts)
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

// protects reports whether the cell is an answer, and the name is the teacher's.
func (e *execution) protects(name string) bool {
	symbol, ok := e.program.Lookup(name)
	defined := ok && (symbol.Kind == link.SubroutineSymbol || symbol.Kind == link.DataSymbol)
	return e.request.Answer && defined && !e.teacher.answers[symbol.Place.Cell]
}

// keepAuthority notes whose cell has just been adopted. After an answer, the
// teacher's constants, macros and aliases become the newest again.
func (e *execution) keepAuthority(definitions *assembler.Definitions) {
	switch t := &e.teacher; {
	case e.request.Answer:
		if t.answers == nil {
			t.answers = map[int]bool{}
		}
		t.answers[e.request.Count] = true
		for _, d := range t.definitions {
			e.environment.Adopt(d)
		}
	case e.options.Marking:
		t.definitions = append(t.definitions, definitions)
	}
}

// includable returns the files that the cell's source may include.
func (e *execution) includable() fs.FS {
	if e.request.Answer {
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
	case e.request.Answer:
		return AnswerLimit
	case e.request.Limit > 0:
		return min(e.request.Limit, e.limit)
	}
	return e.limit
}
