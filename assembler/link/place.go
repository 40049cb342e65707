package link

import (
	"cmp"
	"slices"

	"asmbook/assembler"
	"asmbook/machine/diagnostic"
)

// nearLimit is the most data that is kept beside a cell's code. More would only
// put later code out of its callers' reach.
const nearLimit = 64 << 10

func byAddress(a, b *piece) int { return cmp.Compare(a.address, b.address) }

// place chooses the address of each of a cell's pieces.
func (c *Change) place(a *arrangement) {
	l := c.linking
	for _, p := range a.pieces {
		if p.fixed {
			c.placeFixed(p)
		}
	}
	code := &group{base: l.target.Map.Code, pieces: a.code()}
	if a.near != nil && !c.takeOver(a.near) {
		if a.near.size <= nearLimit {
			code.pieces = append(code.pieces, a.near)
		} else {
			c.placeData(a.near)
		}
	}
	if a.far != nil && !c.takeOver(a.far) {
		c.placeData(a.far)
	}
	c.placeCode(code)
	c.checkSize()
}

func (c *Change) placeData(block *piece) {
	g := &group{pieces: []*piece{block}}
	c.findRoom(g, c.linking.target.dataStart(), alignUp(g.place(), word))
	g.place()
	block.capacity = alignUp(block.capacity, word)
	c.aside = append(c.aside, block.span())
}

// placeCode lays the code out again wherever it finds room, since its size can
// depend on its address.
func (c *Change) placeCode(g *group) {
	l := c.linking
	size := g.place()
	for room := int64(-1); size > room && !l.failed(); {
		room = size
		c.findRoom(g, l.target.Map.Code, room)
		l.relax(c.module.pieces, func() {
			size = g.place()
			for _, p := range c.module.pieces {
				if p.fixed {
					p.placeAt(p.address)
				}
			}
		})
		if at, ok := l.free.find(g.base, size, 1, c.aside); ok && at == g.base {
			return
		}
	}
}

func (c *Change) findRoom(g *group, from uint32, size int64) {
	base, ok := c.linking.free.find(from, size, g.alignment(), c.aside)
	if g.base = base; !ok || size > MaxSize {
		c.linking.fail(tooLarge(g.pieces))
	}
}

func (p *piece) placeAt(address uint32) { (&group{base: address, pieces: []*piece{p}}).place() }

// takeOver puts a block of data in the place of an older one, if it can.
func (c *Change) takeOver(block *piece) bool {
	l := c.linking
	block.placeAt(0)
	for _, older := range l.namesakes(block) {
		if l.replaced[older] || block.size > older.capacity || older.address%block.alignment != 0 || l.inUse(older) || l.protectsData(older) {
			continue
		}
		block.placeAt(older.address)
		block.capacity, l.replaced[older] = older.capacity, true
		return true
	}
	return false
}

// namesakes returns the older blocks that have the same labels as a new one.
func (l *linking) namesakes(block *piece) (blocks []*piece) {
	names := block.dataNames()
	var candidates []*piece
	for _, name := range names {
		if older := l.Program.newest(name); older != nil && older.piece.kind == dataPiece {
			candidates = append(candidates, older.piece)
		}
	}
	if len(names) == 0 && len(l.latest) > 0 {
		candidates = slices.Clone(l.latest[0].pieces)
	}
	slices.SortFunc(candidates, byAddress)
	return slices.DeleteFunc(slices.Compact(candidates), func(older *piece) bool {
		return older.kind != dataPiece || !slices.Equal(older.dataNames(), names) ||
			len(names) == 0 && older.slots[0].item.Section.Kind != block.slots[0].item.Section.Kind
	})
}

func (p *piece) dataNames() (names []string) {
	for _, own := range p.labels {
		if own.public() {
			names = append(names, own.name())
		}
	}
	slices.Sort(names)
	return names
}

// inUse reports whether a subroutine that remains from a block's own cell uses it.
func (l *linking) inUse(block *piece) bool {
	return l.needed(block.module, func(own *label) bool { return own.kind == SubroutineSymbol })[block]
}

// placeFixed puts a section where its source says. Older data that lies there
// is overwritten, as it would be by loading one program after another.
func (c *Change) placeFixed(p *piece) {
	l := c.linking
	p.placeAt(p.address)
	if slices.ContainsFunc(c.aside, p.span().overlaps) {
		l.fail(overlap(p))
	}
	for _, older := range l.atlas.overlapping(p.span()) {
		if !older.gone && (older.kind == subroutinePiece || older.kind == sectionPiece && !older.fixed || l.protectsData(older)) {
			l.fail(overlap(p))
			return
		}
		l.replaced[older] = true
		for _, own := range older.labels {
			if l.newest(own.name()) == own {
				l.define(own.name(), nil)
				c.withdrawn = append(c.withdrawn, own)
			}
		}
	}
	c.aside = append(c.aside, p.span())
}

func overlap(p *piece) *diagnostic.Diagnostic {
	return diagnostic.Errorf(diagnostic.BadAddress, "something else already lies where this would go, at 0x%08X", p.address).
		At(p.slots[0].place()).Advisef("Choose another address for its section, or leave the address out.")
}

func (s *slot) place() diagnostic.Place {
	if s.item == nil {
		return diagnostic.Place{}
	}
	return s.item.Place
}

func (c *Change) checkSize() {
	l := c.linking
	if l.failed() {
		return
	}
	size := l.size
	for _, p := range c.module.pieces {
		size += p.capacity
	}
	if size > MaxSize {
		c.dropUnused()
		for _, p := range c.dropped {
			size -= p.capacity
		}
		c.dropped = nil
	}
	if size > MaxSize {
		l.fail(tooLarge(c.module.pieces))
	}
}

// tooLarge points at the largest item among some pieces.
func tooLarge(pieces []*piece) *diagnostic.Diagnostic {
	largest := slot{item: &assembler.Item{}}
	for _, p := range pieces {
		for _, s := range p.slots {
			if s.kind == itemSlot && s.size > largest.size {
				largest = s
			}
		}
	}
	return diagnostic.Errorf(diagnostic.TooLarge, "the program's code and data need more than the machine's %d MiB of memory", MaxSize>>20).
		At(largest.place()).Advisef("Reserve less space.")
}
