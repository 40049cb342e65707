package link

import (
	"slices"

	"asmbook/assembler"
	"asmbook/assembler/flow"
	"asmbook/machine/diagnostic"
)

// A Cell is one request to add to a notebook's program.
type Cell struct {
	Unit    *assembler.Unit // nil only withdraws
	ID      string          // if not empty, what this cell defined before is withdrawn
	Deleted []string        // the IDs of other cells to withdraw
	Define  bool            // the first label starts a subroutine
	Run     bool            // the cell runs from its first instruction, as it stands
	// Alias looks up the register aliases of earlier cells, for headers.
	Alias func(name string) (assembler.Register, bool)
	// Protected, if not nil, reports whether the cell is forbidden to replace a
	// name. Its own label of that name draws a warning and is not exported: its
	// data stays private to it, and its calls go to the notebook's subroutine.
	// Nor may it put anything in the place of that name's data.
	Protected func(name string) bool
	Stop      <-chan struct{} // closing it interrupts the linking of a long unit; may be nil
	// Shared, if not nil, picks the protected data of which the cell's own is taken
	// to be a copy: its uses go to the notebook's.
	Shared func(name string) bool
}

// A Change is a linked cell that is not yet part of the program.
type Change struct {
	Defined, Replaced []Symbol // subroutines and data, in source order
	Removed           []string
	Awaited           []Wait
	Runs              bool   // there is top-level code
	Start             uint32 // where it starts, with its mode bit

	linking   *linking
	basis     int // the program's serial when the cell was linked
	module    *module
	top       part
	ids       []string // the cells that are withdrawn
	withdrawn []*label
	waits     []Wait // by top-level code too
	aside     []span // the addresses chosen for the new pieces
	dropped   []*piece
	repointed []repointing
}

// A repointing is an older piece's image, with its references brought up to date.
type repointing struct {
	piece *piece
	image
}

// Link lays a cell out, and changes nothing. The change is nil if there are errors.
func (p *Program) Link(cell Cell) (*Change, diagnostic.List) {
	l := p.newLinking()
	c := &Change{linking: l, basis: p.serial}
	c.withdraw(cell)
	if cell.Unit != nil {
		c.add(cell)
	}
	if !l.failed() {
		c.dropUnused()
		c.repoint()
		c.listRemoved()
		c.Awaited = slices.DeleteFunc(slices.Clone(c.waits), func(w Wait) bool { return w.Subroutine == "" })
	}
	if l.failed() {
		return nil, l.report()
	}
	return c, l.report()
}

func (c *Change) withdraw(cell Cell) {
	c.ids = slices.DeleteFunc(append([]string{cell.ID}, cell.Deleted...), func(id string) bool { return id == "" })
	for _, id := range c.ids {
		m := c.linking.cells[id]
		if m == nil {
			continue
		}
		for _, old := range m.exports {
			if c.linking.newest(old.name()) == old {
				c.linking.define(old.name(), nil)
				c.withdrawn = append(c.withdrawn, old)
			}
		}
	}
}

func (c *Change) listRemoved() {
	for _, old := range c.withdrawn {
		if old.kind != CodeSymbol && c.linking.newest(old.name()) == nil {
			c.Removed = append(c.Removed, old.name())
		}
	}
}

func (c *Change) add(cell Cell) {
	l := c.linking
	if len(cell.Unit.Items) >= assembler.LongSource {
		l.stop = cell.Stop
	}
	m := l.newModule(cell.Unit, flow.Options{
		Defined: l.isDefined, Apart: l.target.isApart,
		Known:        l.knows,
		DefinesFirst: cell.Define, RunsFirst: cell.Run,
	}, cell.Alias)
	if m.id, m.serial, c.module = cell.ID, l.serial+1, m; l.interrupted() {
		return
	}
	a := arrange(m, &l.target, cell.Run)
	l.protected = cell.Protected
	c.export(cell.Shared)
	if l.bind(m, false); l.failed() {
		return
	}
	if c.place(a); l.failed() {
		return
	}
	for _, p := range m.pieces {
		l.emit(p)
		c.waits = append(c.waits, l.waitsOf(p)...)
	}
	c.listDefined()
	l.meetWaits(m)
	c.findStart(cell.Run)
}

// knows reports whether the notebook defines or awaits a subroutine of this name.
func (p *Program) knows(name string) bool {
	if definition := p.newest(name); definition != nil {
		return definition.kind == SubroutineSymbol
	}
	_, awaited := p.stubs.byName[name]
	return awaited
}

// export offers the cell's subroutines, data and entry name to other cells.
func (c *Change) export(shared func(string) bool) {
	l, m := c.linking, c.module
	for _, i := range m.unit.Labels {
		own := m.labels[i]
		if !own.public() || own.kind == CodeSymbol && int(i) != m.outline.Entry {
			continue
		}
		older := l.newest(own.name())
		switch {
		case own.kind == CodeSymbol && older != nil && older.kind != CodeSymbol:
		case !l.protects(own.name()):
			l.define(own.name(), own)
			m.exports = append(m.exports, own)
		case own.kind != CodeSymbol:
			own.yields = own.kind == SubroutineSymbol || shared != nil && shared(own.name())
			l.fail(diagnostic.Warningf(diagnostic.DuplicateLabel, "%s belongs to the notebook, and this cell cannot replace it", own.name()).
				At(own.item.Place).Advisef("Give this one another name."))
		}
	}
}

func (c *Change) listDefined() {
	for _, own := range c.module.exports {
		older := c.linking.Program.newest(own.name())
		switch {
		case own.kind == CodeSymbol:
		case older != nil && older.kind != CodeSymbol:
			c.Replaced = append(c.Replaced, own.symbol())
		default:
			c.Defined = append(c.Defined, own.symbol())
		}
	}
}

func (c *Change) findStart(atTop bool) {
	first := c.module.outline.Start
	if atTop {
		first = c.module.outline.Top
	}
	if first != flow.None {
		c.top.piece, c.Start = c.module.locate(first)
		c.top.first, c.Runs = first, true
	}
}

// locate returns the piece that holds an instruction, and its address with its mode bit.
func (m *module) locate(item int) (*piece, uint32) {
	for _, p := range m.pieces {
		for i := range p.slots {
			if s := &p.slots[i]; s.kind == itemSlot && int(s.index) == item {
				return p, p.address + s.offset | uint32(s.item.Mode)
			}
		}
	}
	return nil, 0
}

// affected lists the older modules that may lose pieces, oldest first.
func (c *Change) affected() (modules []*module) {
	l := c.linking
	if c.module != nil {
		modules = append(modules, l.latest...)
	}
	for _, key := range l.changed {
		for _, old := range l.Program.relatives(key) {
			modules = append(modules, old.piece.module)
		}
	}
	for p := range l.replaced {
		modules = append(modules, p.module)
	}
	slices.SortFunc(modules, func(a, b *module) int { return a.serial - b.serial })
	return slices.Compact(modules)
}

// dropUnused finds the older pieces that no name leads to any more.
func (c *Change) dropUnused() {
	l := c.linking
	for _, m := range c.affected() {
		// A run that has stopped in the latest cell may still be inspected.
		stays := c.module == nil && slices.Contains(l.latest, m)
		needed := l.needed(m, func(*label) bool { return true })
		for _, p := range m.pieces {
			if l.replaced[p] || !needed[p] && !stays {
				c.dropped = append(c.dropped, p)
			}
		}
	}
}

// needed returns the pieces of a module that those of its chosen labels which
// remain in force lead to.
func (l *linking) needed(m *module, chosen func(*label) bool) map[*piece]bool {
	needed := map[*piece]bool{}
	var work []*piece
	for _, own := range m.exports {
		if chosen(own) && l.newest(own.name()) == own {
			work = append(work, own.piece)
		}
	}
	for len(work) > 0 {
		p := work[len(work)-1]
		if work = work[:len(work)-1]; !needed[p] {
			needed[p] = true
			work = append(work, p.pins...)
		}
	}
	return needed
}

// repoint re-encodes the older pieces that use a name which has changed.
func (c *Change) repoint() {
	l := c.linking
	for _, p := range c.users() {
		fail := func(d *diagnostic.Diagnostic) {
			if p.kind != topLevelPiece && d.Severity == diagnostic.Error {
				l.fail(d.Advisef("That line must follow this cell's definitions, and cannot. Change it to load the address into a register, and run its cell again."))
			}
		}
		c.repointed = append(c.repointed, repointing{p, l.fillIn(p, slices.Clone(p.bytes), fail)})
		for _, wait := range l.waitsOf(p) {
			if _, already := l.stubs.byName[wait.Name]; !already {
				c.waits = append(c.waits, wait)
			}
		}
	}
}

// users lists by address the pieces that remain and use a name which has changed.
func (c *Change) users() (users []*piece) {
	l := c.linking
	seen := make(map[*piece]bool, len(c.dropped))
	for _, p := range c.dropped {
		seen[p] = true
	}
	for _, key := range l.changed {
		if l.families[key] == nil {
			continue
		}
		for p := range l.families[key].users {
			if !seen[p] {
				seen[p], users = true, append(users, p)
			}
		}
	}
	slices.SortFunc(users, byAddress)
	return users
}
