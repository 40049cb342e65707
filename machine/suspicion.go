package machine

// A Suspicion is a cheap sign that a convention may have been broken. The
// executor only records it; whether it is a finding is settled later, by replay.
type Suspicion struct {
	Kind    SuspicionKind
	At      int64 // the moment before the instruction
	PC      uint32
	Regs    RegSet
	Address uint32
	Frame   *Frame // for the kinds that name one
}

// A SuspicionKind says what the executor saw.
type SuspicionKind uint8

// The kinds of suspicion. Of those about one instruction, causes come before their effects.
const (
	FellIn         SuspicionKind = iota // the instruction is a subroutine's first, and was reached from the one before it
	UnsetUse                            // Regs were read, and nothing had set them
	StaleUse                            // Regs were read, and a callee had overwritten them
	UnsetLoad                           // Regs was loaded from Address, which nothing had set
	NotPreserved                        // Frame returned with Regs changed or written blind, or the stack pointer among them
	ResultUnset                         // Frame returned without touching its results Regs
	ResultRestored                      // Frame returned with its results Regs just reloaded with their values on entry
	Unchanged                           // Frame returned with Regs touched and yet as on entry, which may have been luck
	StrayReturn                         // a return went to Address, which is not Frame's; or top-level code returned
	SkippedFrames                       // a return went to an outer caller at Address, and so Frame never returned
	CallerSlot                          // a store overwrote Address, which held Frame's Regs as on entry
	MisalignedCall                      // the stack pointer was not aligned at a call
	DangerousUse                        // the dangerous Regs were read or written
)

// A few sightings at each place are kept, since the first may prove innocent.
const (
	maxSightings  = 4
	maxSuspicions = 1024
)

// maxLucky bounds the Unchanged suspicions of a run, since correct code raises them too.
const maxLucky = 48

type sighting struct {
	kind SuspicionKind
	pc   uint32
	regs RegSet
}

// sightings counts how often each place has been suspected.
type sightings struct {
	counts map[sighting]int
	full   [16]sighting // recent ones that have been seen enough, so that a faulty loop skips the map
	lucky  int
}

// admits counts a sighting, unless there have been enough like it.
func (t *sightings) admits(s sighting) bool {
	full := &t.full[(s.pc/2+uint32(s.kind))%uint32(len(t.full))]
	if *full == s && t.counts != nil || s.kind == Unchanged && t.lucky == maxLucky {
		return false
	}
	if t.counts[s] == maxSightings {
		*full = s
		return false
	}
	if t.counts == nil {
		t.counts = map[sighting]int{}
	}
	t.counts[s]++
	t.lucky += int(bit(s.kind == Unchanged))
	return true
}

// Suspicions returns what the run has recorded so far, roughly in order.
func (r *Run) Suspicions() []Suspicion { return r.suspicions }

func (m *Machine) suspect(s Suspicion) {
	m.effort += slowCost
	r := m.run
	if r == nil || m.rules.Promise == nil || s.At < r.frontier || len(r.suspicions) == maxSuspicions {
		return
	}
	if r.sightings.admits(sighting{s.Kind, s.PC, s.Regs}) {
		if s.Frame != nil {
			s.Frame = new(*s.Frame)
		}
		r.suspicions = append(r.suspicions, s)
	}
}

// trip finds the instructions, from the start of op's run up to op, that used
// a doubtful register or wrote an untouched one. The count still stands at the run's start.
func (m *Machine) trip(op *step) {
	if blind := (m.watch & op.trip).untouched(); blind != 0 {
		m.top().Blind |= blind & m.top().Preserved
	}
	for i := m.noteOf(op).first; (m.watch & op.trip).doubtful() != 0; i++ {
		if regs := (m.watch & m.steps[i].trip).doubtful(); regs != 0 {
			m.doubtfulUse(regs, m.notes[i].at.pc, m.Count()+int64(m.notes[i].index))
		}
	}
}

func (m *Machine) doubtfulUse(regs RegSet, pc uint32, at int64) {
	if unset := regs &^ m.stale; unset != 0 {
		m.suspect(Suspicion{Kind: UnsetUse, PC: pc, At: at, Regs: unset})
	}
	if stale := regs & m.stale; stale != 0 {
		m.suspect(Suspicion{Kind: StaleUse, PC: pc, At: at, Regs: stale})
	}
	m.watch &^= watchOf(regs, 0)
}

// checkReturn records how the top frame has failed its promise.
func (m *Machine) checkReturn(op *step, changed, touched RegSet) {
	f, sp := m.top(), m.ISA.SP
	report := func(kind SuspicionKind, regs RegSet) {
		if regs != 0 {
			m.suspect(Suspicion{Kind: kind, PC: m.noteOf(op).at.pc, At: m.Count() - 1, Regs: regs, Frame: f})
		}
	}
	broken := changed&f.Preserved | f.Blind
	if !f.StackVaries && m.R[sp] != f.Regs[sp]+uint32(f.StackDelta) {
		broken |= SetOf(sp)
	}
	report(NotPreserved, broken)
	report(ResultUnset, f.MustSet&^touched)
	for r := range (op.restored() & f.Declared).All() {
		if m.R[r] == f.Regs[r] {
			report(ResultRestored, SetOf(r))
		}
	}
	if broken == 0 && m.Count() < m.rules.Luck {
		report(Unchanged, m.maybeLucky(touched&^changed&^SetOf(sp, m.ISA.Link)))
	}
}

// maybeLucky returns those of the top frame's registers whose being as on entry could hide a mistake.
func (m *Machine) maybeLucky(regs RegSet) (lucky RegSet) {
	f := m.top()
	if f.Site != m.Map.End {
		lucky = regs &^ f.Preserved &^ f.Results &^ f.watch.doubtful()
	}
	for r := range (regs & f.Declared).All() {
		lucky |= RegSet(bit(m.R[r] == f.Regs[r])) << r
	}
	for r := range (regs & f.Preserved).All() {
		for q := range (regs & f.Preserved &^ Span(0, r)).All() {
			if f.Regs[r] == f.Regs[q] {
				lucky |= SetOf(r, q)
			}
		}
	}
	return lucky | m.notPushed(regs&f.Preserved)
}

// notPushed returns those of regs that have no copy near the top of the top frame.
func (m *Machine) notPushed(regs RegSet) RegSet {
	address := m.top().Regs[m.ISA.SP]
	for n := 0; n < CoreRegisters && regs != 0; n++ {
		address -= 4
		if r, ok := m.memory.page(address).tags[address&pageMask/4].Register(); ok {
			regs &^= SetOf(r)
		}
	}
	return regs
}

// checkCallerSlot looks at a store to a word above the running subroutine's
// frame that once held a saved register.
func (m *Machine) checkCallerSlot(address uint32, old Tag) {
	r, _ := old.Register()
	for i := len(m.frames) - 2; i >= 0; i-- {
		m.effort++
		f := &m.frames[i]
		if address >= f.Regs[m.ISA.SP] && i > 0 {
			continue
		}
		if (f.Preserved.Has(r) || r == m.ISA.Link) && f.Regs[r] == m.memory.Peek(address, 4) {
			m.suspect(Suspicion{Kind: CallerSlot, PC: m.at.pc, At: m.Count(), Regs: SetOf(r), Address: address, Frame: f})
		}
		return
	}
}
