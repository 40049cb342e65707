package inspect

import (
	"maps"
	"slices"

	"asmbook/kernel/view"
	"asmbook/machine"
)

const (
	// recentSteps is how far a table looks back or ahead in a run to explain a value.
	recentSteps = 300
	// pushReach is how far below the stack pointer a store counts as a push.
	pushReach = 128
)

// A budget bounds the size of a stack table.
type budget struct {
	words  uint32 // a stack of no more is shown whole
	frames int    // else, the frames shown at each end
	slots  uint32 // and the slots shown at each end of a frame
}

var (
	tableBudget   = budget{words: 32, frames: 2, slots: 5}
	pictureBudget = budget{words: 16, frames: 2, slots: 3}
)

// A tracker follows steps, to tell what a frame stored from what earlier calls left behind.
type tracker struct {
	stored  map[uint32]bool // words stored since they were last freed
	highest uint32          // every word below this has been free
}

func (in Inspector) newTracker() *tracker {
	return &tracker{stored: map[uint32]bool{}, highest: in.sp()}
}

// follow notes a step, and returns the words of the stack that it stored.
func (in Inspector) follow(t *tracker, step *machine.Step) (stored []uint32) {
	sp := in.sp()
	if sp > step.Before[in.isa().SP] || step.Returned {
		t.highest = max(t.highest, sp)
		maps.DeleteFunc(t.stored, func(at uint32, _ bool) bool { return at < sp })
	}
	for _, access := range step.Accesses {
		if at := access.Address &^ 3; access.Store && in.nearStack(at) && !slices.Contains(stored, at) {
			t.stored[at], stored = true, append(stored, at)
		}
	}
	return stored
}

func (in Inspector) nearStack(address uint32) bool {
	return address < in.Machine.StackBase() && uint64(address)+pushReach >= uint64(in.sp())
}

// leftOver reports whether a word holds only what was there before it was claimed.
func (t *tracker) leftOver(address uint32) bool { return address < t.highest && !t.stored[address] }

// bottom returns the lowest word in use, counting a push that has not yet moved the pointer.
func (t *tracker) bottom(sp uint32) uint32 {
	bottom := sp &^ 3
	for at := bottom - 4; sp-at <= pushReach; at -= 4 {
		if t.stored[at] {
			bottom = at
		}
	}
	return bottom
}

// trackTo moves to a moment, by way of the steps just before it.
func (in Inspector) trackTo(moment int64) *tracker {
	in.Run.MoveTo(moment - recentSteps)
	t := in.newTracker()
	in.track(t, moment)
	return t
}

func (in Inspector) track(t *tracker, until int64) {
	in.replay(until, func(step *machine.Step) bool {
		in.follow(t, step)
		return true
	})
}

// Stack returns the stack as it is now.
func (in Inspector) Stack() view.Stack {
	if in.Run == nil || in.sp() == in.Machine.StackBase() && in.ended() {
		return in.stack(&tracker{}, tableBudget)
	}
	restore := in.bookmark()
	t := in.trackTo(in.Run.Count())
	restore()
	if in.ended() {
		maps.DeleteFunc(t.stored, func(at uint32, _ bool) bool { return at < in.sp() })
	}
	return in.stack(t, tableBudget)
}

func (in Inspector) ended() bool { return in.Run.Last().Over() && in.Run.Count() == in.Run.Frontier() }

func unlessEmpty(stack view.Stack) view.Block {
	if len(stack.Frames) == 0 {
		return nil
	}
	return stack
}

// usedStack returns the stack at its deepest, and now if the run left it changed.
func (in Inspector) usedStack() view.Block {
	deepest := in.deepestStack()
	if len(deepest.Frames) == 0 && in.sp() == in.Run.Before().Registers[in.isa().SP] {
		return nil
	}
	now := in.Stack()
	if in.ended() {
		now.When = view.End
	}
	if in.onlyArgumentsLeft() && now.Size < deepest.Size {
		return deepest
	}
	if now.Size >= deepest.Size || !in.ended() && now.Size > 4*tableBudget.words {
		return unlessEmpty(now)
	}
	return view.Blocks{deepest, unlessEmpty(now)}
}

// onlyArgumentsLeft reports whether a %call has ended with the stack that it began with.
func (in Inspector) onlyArgumentsLeft() bool {
	passed := in.Run.Before().Memory().Read(in.Stacked.Start, in.Stacked.Size)
	return in.ended() && in.Claimed.Size > 0 && in.sp() == in.Claimed.Start &&
		slices.Equal(passed, in.Machine.Memory().Read(in.Stacked.Start, in.Stacked.Size))
}

// deepestStack returns the stack at its lowest, once the space there has been filled.
func (in Inspector) deepestStack() view.Stack {
	_, lowest := in.Run.Deepest()
	if lowest == 0 && !in.Machine.Memory().TagAt(in.sp()-4).IsSet() {
		return view.Stack{}
	}
	defer in.bookmark()()
	end := in.Run.Count()
	t := in.trackTo(lowest)
	filled := in.lastFill(t, min(end, lowest+recentSteps))
	if filled == 0 {
		return view.Stack{}
	}
	in.track(t, filled)
	stack := in.stack(t, tableBudget)
	stack.When = view.Deepest
	return stack
}

// lastFill looks ahead for the last new store before the stack shrinks.
func (in Inspector) lastFill(from *tracker, until int64) (moment int64) {
	defer in.bookmark()()
	t := &tracker{stored: maps.Clone(from.stored)}
	sp, depth := in.sp(), in.Machine.Depth()
	moment = in.Run.Count()
	in.replay(until, func(step *machine.Step) bool {
		known := len(t.stored)
		if in.follow(t, step); in.sp() > sp || in.Machine.Depth() < depth {
			return false
		}
		if len(t.stored) > known {
			moment = in.Run.Count()
		}
		return true
	})
	return moment
}

// An extent is the words from high down to low that one open frame owns.
type extent struct {
	frame, depth int
	low, high    uint32
}

func (in Inspector) extents(bottom uint32) (extents []extent) {
	frames, high, depth := in.Machine.Frames(), in.Machine.StackBase()&^3, 0
	for i, frame := range frames {
		low := bottom
		if i+1 < len(frames) {
			low = max(low, frames[i+1].Regs[in.isa().SP]&^3)
		}
		if low < high {
			extents, high = append(extents, extent{i, depth, low, high}), low
		}
		depth += max(frame.Forgotten, 1)
	}
	return extents
}

func (in Inspector) stack(t *tracker, limit budget) view.Stack {
	stack := view.Stack{Pointer: in.isa().Name(in.isa().SP), Top: in.sp()}
	bottom, base := t.bottom(in.sp()), in.Machine.StackBase()&^3
	if bottom >= base {
		return stack
	}
	stack.Size = base - bottom
	if stack.Size/4 <= limit.words {
		limit.frames, limit.slots = int(limit.words), limit.words
	}
	outer, inner := ends(in.extents(bottom), 2*limit.frames+1, limit.frames)
	for i, e := range slices.Concat(outer, inner) {
		if i == len(outer) {
			stack.Frames = append(stack.Frames, view.Frame{Omitted: e.depth - outer[i-1].depth - 1})
		}
		stack.Frames = append(stack.Frames, in.frame(t, e, limit.slots))
	}
	return stack
}

// frame returns the slots at each end of a frame. A run of words that are not
// set counts as one, so that a large empty buffer hides nothing.
func (in Inspector) frame(t *tracker, e extent, few uint32) view.Frame {
	top, left := in.walk(t, e, e.high-4, -4, few, e.high-e.low)
	bottom, left := in.walk(t, e, e.low, 4, few, left)
	if left > 0 {
		top = append(top, view.Slot{Omitted: int(left / 4)})
	}
	slices.Reverse(bottom)
	return view.Frame{Name: in.frameName(e.frame), Depth: e.depth, Slots: append(top, bottom...)}
}

// walk returns up to count slots from an address, and how much of its room it did not cover.
func (in Inspector) walk(t *tracker, e extent, at uint32, stride int32, count, room uint32) (slots []view.Slot, left uint32) {
	const shortestRun, longestRun = 3, 4096
	for room > 0 && uint32(len(slots)) < count {
		words := uint32(0)
		for next := at; words < min(room/4, longestRun) && next != e.low && next != e.high-4 && in.unset(t, next); next += uint32(stride) {
			words++
		}
		slot := view.Slot{Omitted: int(words), Unset: true}
		if words < shortestRun {
			slot, words = in.slot(t, e, at), 1
		}
		slots, at, room = append(slots, slot), at+words*uint32(stride), room-4*words
	}
	return slots, room
}

func (in Inspector) unset(t *tracker, address uint32) bool {
	padding := in.untouched(in.Claimed, address) && !in.untouched(in.Stacked, address)
	return !in.Machine.Memory().TagAt(address).IsSet() || t.leftOver(address) || padding
}

// untouched reports whether a word lies in a range, and is as the run found it.
func (in Inspector) untouched(within machine.Range, address uint32) bool {
	if address-within.Start >= within.Size {
		return false
	}
	old, now := in.Run.Before().Memory(), in.Machine.Memory()
	return old.TagAt(address) == now.TagAt(address) && old.Peek(address, 4) == now.Peek(address, 4)
}

func (in Inspector) slot(t *tracker, e extent, address uint32) view.Slot {
	memory := in.Machine.Memory()
	tag, word := memory.TagAt(address), memory.Peek(address, 4)
	slot := view.Slot{Address: address, Value: in.Value(word), Unset: in.unset(t, address)}
	if in.untouched(in.Stacked, address) {
		slot.Meaning = "argument"
	}
	reg, stored := tag.Register()
	if slot.Unset || !stored {
		return slot
	}
	frame := &in.Machine.Frames()[e.frame]
	if reg == in.isa().Link || e.depth > 0 && word == frame.Return && word >= smallestPointer {
		if back, ok := in.returnAddress(word); ok {
			slot.Value, slot.Meaning = back, back.Label+" (saved "+in.isa().Name(reg)+")"
			return slot
		}
	}
	switch name := in.isa().Name(reg); {
	case !in.isa().Tracked.Has(reg):
	case word == frame.Regs[reg] && (e.depth > 0 || in.Convention.Preserved.Has(reg)):
		slot.Meaning = "saved " + name
	default:
		slot.Meaning = "copy of " + name
	}
	return slot
}
