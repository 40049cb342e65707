package link

import (
	"slices"
	"sort"

	"asmbook/machine"
)

// A span is the addresses from start up to end.
type span struct{ start, end int64 }

func spanOf(start, size uint32) span { return span{int64(start), int64(start) + int64(size)} }

func (s span) overlaps(t span) bool { return s.start < t.end && t.start < s.end }

// space lists the addresses that no piece holds, in rising order.
type space []span

func newSpace(m *machine.Map) space {
	s := space{{0, 1 << 32}}
	s.claim(spanOf(m.Library, StubSpace))
	s.claim(span{int64(m.StackTop) - machine.StackSize, int64(m.StackTop) + 4096})
	if m.Heap != 0 {
		s.claim(spanOf(m.Heap, machine.MemoryLimit))
	}
	for _, device := range m.Devices {
		s.claim(spanOf(device.Start, device.Size))
	}
	return s
}

// after returns the index of the first free span that ends past an address.
func (s space) after(address int64) int {
	return sort.Search(len(s), func(i int) bool { return s[i].end > address })
}

// find returns the lowest address from a given one at which size bytes are
// free, and are not among those that a change has set aside.
func (s space) find(from uint32, size int64, alignment uint32, aside []span) (uint32, bool) {
	for _, free := range s[s.after(int64(from)):] {
		if free.end-free.start < size {
			continue // a long notebook leaves many slivers
		}
		at := alignUp(max(free.start, int64(from)), alignment)
		for i := 0; i < len(aside); i++ {
			if aside[i].overlaps(span{at, at + size}) {
				at, i = alignUp(aside[i].end, alignment), -1
			}
		}
		if at+size <= free.end {
			return uint32(at), true
		}
	}
	return 0, false
}

func (s *space) claim(taken span) {
	first := s.after(taken.start)
	end := first
	var rest []span
	for ; end < len(*s) && (*s)[end].start < taken.end; end++ {
		free := (*s)[end]
		if free.start < taken.start {
			rest = append(rest, span{free.start, taken.start})
		}
		if free.end > taken.end {
			rest = append(rest, span{taken.end, free.end})
		}
	}
	*s = slices.Replace(*s, first, end, rest...)
}

func (s *space) release(freed span) {
	first := s.after(freed.start - 1)
	end := first
	for ; end < len(*s) && (*s)[end].start <= freed.end; end++ {
		freed = span{min(freed.start, (*s)[end].start), max(freed.end, (*s)[end].end)}
	}
	*s = slices.Replace(*s, first, end, freed)
}

// alignUp rounds up to a power of two.
func alignUp(address int64, alignment uint32) int64 {
	if alignment <= 1 {
		return address
	}
	return (address + int64(alignment) - 1) &^ (int64(alignment) - 1)
}
