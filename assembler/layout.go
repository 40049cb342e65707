package assembler

import (
	"slices"
	"strings"

	"asmbook/machine/diagnostic"
)

// layout is the parser's knowledge of where items go.
type layout struct {
	section, previous *section
	sections          map[string]*section
	pushed            []*section
	fragments         int
	highestOrigin     int64
	mode              Mode
	encodings         stock[byte]
	references        stock[Reference]
	spare             Item             // takes what is added past MaxItems
	moreData          func(*Statement) // reads a line that carries on a list of data
	inArea            bool
	unaligned         bool // MARS's ".align 0" is in force
	fallsThrough      bool // the last item is an instruction that goes on to the next

	labelling
}

// A section is a Section being filled.
type section struct {
	*Section
	position
	// The fragment's start is a multiple of base where it stands, and of anchor
	// even if the linker moves it away from the code before it.
	base, anchor int64
	omitted      bool // it holds notes for debuggers or linkers
}

// A position is a place in a fragment: a run of data whose inner distances are
// known before linking. Any instruction ends a fragment, since its size may
// grow and the code around it may be moved.
type position struct {
	fragment int
	offset   int64
}

const codeSectionName = ".text"

func (p *parser) startLayout() {
	p.mode = p.language.Mode
	p.sections = map[string]*section{}
	p.numbers = map[string]int{}
	// Labels on the lines of instructions make somewhat more items than lines.
	expected := strings.Count(p.source.Text, "\n")
	p.unit.Items = make([]Item, 0, min(expected+expected/8+4, MaxItems/4))
	p.enter(codeSectionName, CodeSection)
}

// Section switches to the named section, which is made if it is new.
func (s *Statement) Section(name string, kind SectionKind) {
	if !s.Failed() {
		s.p.enter(name, kind)
	}
}

func (p *parser) enter(name string, kind SectionKind) {
	if p.sections[name] == nil {
		p.open(Section{Name: name, Kind: kind})
	}
	p.switchTo(p.sections[name])
}

// open makes a section, which takes over its name from any older one.
func (p *parser) open(fresh Section) {
	const sectionAlignment = 4
	s := &section{Section: &fresh, omitted: isOmitted(fresh.Name)}
	p.startFragment(s, sectionAlignment, 1)
	p.sections[fresh.Name] = s
	if !s.omitted {
		p.unit.Sections = append(p.unit.Sections, s.Section)
	}
}

func isOmitted(section string) bool {
	return slices.ContainsFunc([]string{".debug", ".note", ".comment", ".eh_frame", ".ARM.", ".mdebug", ".gnu.", ".GCC."},
		func(prefix string) bool { return strings.HasPrefix(section, prefix) })
}

func (p *parser) switchTo(s *section) {
	p.previous, p.section = p.section, s
	p.unaligned, p.fallsThrough = false, false
}

func (p *parser) startFragment(s *section, base, anchor int64) {
	p.fragments++
	s.position, s.base, s.anchor = position{fragment: p.fragments}, base, anchor
}

// add appends an item to the current section, for the caller to fill in.
func (p *parser) add(kind ItemKind, place diagnostic.Place) *Item {
	items := p.unit.Items
	if len(items) == MaxItems {
		p.exceed("Split the program into smaller parts.", "there are more than %d labels, instructions and lines of data", MaxItems)
		return &p.spare
	}
	items = slices.Grow(items, 1)[:len(items)+1]
	p.unit.Items = items
	item := &items[len(items)-1]
	item.Kind, item.Mode, item.Section, item.Place = kind, p.mode, p.section.Section, place
	return item
}

func (p *parser) addInstruction(place diagnostic.Place, flow Flow) *Item {
	const leaving = 1<<Branch | 1<<Return | 1<<IndirectJump | 1<<Exit | 1<<MayExit
	size := int64(4) >> p.mode
	if s := p.section; s.base < size || s.offset&(size-1) != 0 {
		p.alignWithLabels(size, place)
	}
	p.startFragment(p.section, size, 1)
	p.closeHeader()
	p.fallsThrough = flow.Conditional || leaving&(1<<flow.Kind) == 0
	item := p.add(InstructionItem, place)
	item.Flow = flow
	return item
}

// addData adds an item that takes a known number of bytes.
func (p *parser) addData(kind ItemKind, size int, place diagnostic.Place) *Item {
	p.section.offset += int64(size)
	p.closeHeader()
	p.fallsThrough = false
	item := p.add(kind, place)
	item.Size = size
	return item
}

// waitingLabels returns the labels that no item follows yet. It looks back only
// so far, so that a source of nothing but labels and alignments takes linear time.
func (p *parser) waitingLabels() []Item {
	items := p.unit.Items
	first := len(items)
	for first > max(len(items)-MaxNesting, 0) && items[first-1].Kind == LabelItem && items[first-1].Section == p.section.Section {
		first--
	}
	return items[first:]
}

func (p *parser) setMode(mode Mode) {
	if mode == p.mode {
		return
	}
	p.mode = mode
	waiting := p.waitingLabels()
	for i := range waiting {
		waiting[i].Mode = mode
	}
}

func (p *parser) align(size int64, place diagnostic.Place) *Item {
	if s := p.section; size <= s.anchor {
		s.offset += -s.offset & (size - 1)
	} else {
		p.startFragment(s, size, size)
	}
	item := p.add(AlignItem, place)
	item.Size = int(size)
	return item
}

// alignWithLabels aligns what comes next, together with the labels that it has
// been given.
func (p *parser) alignWithLabels(size int64, place diagnostic.Place) {
	waiting := len(p.waitingLabels())
	p.align(size, place).Filled = true
	if p.abandoned {
		return
	}
	moved := p.unit.Items[len(p.unit.Items)-1-waiting:]
	alignment := moved[waiting]
	copy(moved[1:], moved[:waiting])
	moved[0] = alignment
	for _, item := range moved[1:] {
		s := p.symbols.find(item.Label.Name)
		s.Item, s.position = s.Item+1, p.section.position
	}
}

// Align pads to a multiple of size, which is a power of two.
func (s *Statement) Align(size int64) {
	if !s.Failed() && size > 1 {
		s.p.align(size, s.Place())
	}
}

// AlignData pads to a multiple of size, and takes along the labels just before.
func (s *Statement) AlignData(size int64) {
	p := s.p
	carriesOn := len(p.waitingLabels()) == 0 && len(p.unit.Items) > 0 && p.unit.Items[len(p.unit.Items)-1].Section == p.section.Section
	aligned := p.section.base >= size && p.section.offset%size == 0
	if !s.Failed() && size > 1 && (!carriesOn || !aligned) {
		p.alignWithLabels(size, s.Place())
	}
}

// Boundary reads the number of bytes to align to.
func (s *Statement) Boundary() int64 {
	start := s.Mark()
	size := s.Within(0, MaxAlignment, "an alignment")
	if size&(size-1) != 0 {
		s.Failf("%d is not a power of two", size).At(s.Since(start)).Advisef("Align to 2, 4, 8 or 16 bytes.")
	}
	return size
}

// Space reserves bytes.
func (s *Statement) Space(size int64, fill byte) {
	if !s.Failed() && s.p.reserve(size, 1) {
		item := s.p.addData(SpaceItem, int(size), s.Place())
		item.Fill, item.Filled = fill, fill != 0
	}
}

// Pool places the literals that are waiting for a pool.
func (s *Statement) Pool() {
	p := s.p
	p.add(PoolItem, s.Place())
	// An empty pool is not aligned, so it promises no more than came before it.
	p.startFragment(p.section, lowestBit(p.section.base|p.section.offset|4), 1)
}

// EndArea ends one of Keil's areas, which keeps its literals to itself.
func (s *Statement) EndArea() {
	p := s.p
	if p.inArea && p.section.Kind == CodeSection {
		s.Pool()
	}
	p.inArea = true
}

// InArea reports whether the source has begun one of Keil's areas.
func (s *Statement) InArea() bool { return s.p.inArea }

func (s *Statement) origin(offset int64, fill byte) {
	p := s.p
	if !s.Failed() && p.reserve(max(offset-p.highestOrigin, 0), 1) {
		p.highestOrigin = max(p.highestOrigin, offset)
		item := p.add(OriginItem, s.Place())
		item.Size, item.Fill, item.Filled = int(offset), fill, true
		p.startFragment(p.section, lowestBit(offset|4), 1)
	}
}

func lowestBit(n int64) int64 { return n & -n }

func (p *parser) finishLayout() {
	p.unit.Keil = p.keil
	p.placeOffsetTable()
	p.applyDeclarations()
}
