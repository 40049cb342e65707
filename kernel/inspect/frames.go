package inspect

import (
	"slices"

	"asmbook/kernel/view"
	"asmbook/machine"
)

const (
	// A picture of more than maxSnapshots events shows only its first and last ones.
	maxSnapshots, firstSnapshots, lastSnapshots = 40, 12, 4
	// maxStale is the most freed slots that a snapshot shows.
	maxStale = 8
)

// An action is what an event does to the stack.
type action uint8

const (
	calls action = iota + 1
	returns
	pushes
	pops
	stores
)

// An event is a call, a return, or the few instructions that make up one push or pop.
type event struct {
	action
	first, end int64  // the moments before and after it
	pc         uint32 // of its first instruction
	moved      bool   // the stack pointer has
	stored     []uint32
}

// Frames returns the stack after each call, push, pop and return of the run.
func (in Inspector) Frames() view.Block {
	defer in.bookmark()()
	frames := view.Frames{Link: in.isa().Name(in.isa().Link)}
	end := in.Run.Count()
	in.Run.MoveTo(0)
	if in.Machine.Depth() > 0 {
		frames.Snapshots = append(frames.Snapshots, in.snapshot(event{action: calls, pc: in.Machine.Map.End}, in.newTracker(), nil))
	}
	head := in.events(min(end, maxScanned), maxSnapshots+1)
	var tail []event
	if len(head) > maxSnapshots || end > maxScanned {
		head = head[:min(len(head), firstSnapshots)]
		tail = in.lastEvents(endOf(head), end)
	}
	frames.Snapshots = append(frames.Snapshots, in.snapshots(head)...)
	if later := in.snapshots(tail); len(later) > 0 {
		later[0].Skipped = uint64(tail[0].first - endOf(head))
		frames.Snapshots = append(frames.Snapshots, later...)
	} else if end > maxScanned {
		frames.Unseen = uint64(end - maxScanned)
	}
	return frames
}

func endOf(events []event) int64 {
	if len(events) == 0 {
		return 0
	}
	return events[len(events)-1].end
}

func (in Inspector) lastEvents(from, end int64) []event {
	in.Run.MoveTo(max(from, end-lastWindow))
	events := in.events(end, lastWindow)
	return events[max(len(events)-lastSnapshots, 0):]
}

// events steps on to a moment, or until it has found enough.
func (in Inspector) events(until int64, enough int) (events []event) {
	t := in.newTracker()
	in.replay(until, func(step *machine.Step) bool {
		e := in.eventOf(step, in.follow(t, step))
		switch last := len(events) - 1; {
		case last >= 0 && in.continues(events[last], e, step):
			events[last].end, events[last].moved = e.end, events[last].moved || e.moved
			events[last].stored = append(events[last].stored, e.stored...)
		case e.action != 0:
			events = append(events, e)
		}
		return len(events) < enough
	})
	return events
}

func (in Inspector) eventOf(step *machine.Step, stored []uint32) event {
	was, sp := step.Before[in.isa().SP], in.sp()
	e := event{first: step.At, end: step.At + 1, pc: step.PC, moved: sp != was, stored: stored}
	switch {
	case step.Called:
		e.action = calls
	case step.Returned:
		e.action = returns
	case sp > was:
		e.action = pops
	case sp < was, len(stored) > 0 && stored[0] < sp:
		e.action = pushes
	case len(stored) > 0:
		e.action = stores
	}
	return e
}

// continues reports whether a step is more of the last event. Where pushing
// takes several instructions, the stores may come before the pointer moves or
// after, and so may a pop's loads.
func (in Inspector) continues(last, e event, step *machine.Step) bool {
	const nearby = 4
	if e.first-last.end > nearby || slices.ContainsFunc(e.stored, func(at uint32) bool { return slices.Contains(last.stored, at) }) {
		return false
	}
	switch last.action {
	case pushes:
		return e.action == stores || e.action == pushes && !last.moved
	case stores:
		return e.action == stores
	case pops:
		return e.action == 0 && slices.ContainsFunc(step.Accesses, func(a machine.Access) bool { return a.Address < in.sp() && in.nearStack(a.Address) })
	}
	return false
}

func (in Inspector) snapshots(events []event) (snapshots []view.Snapshot) {
	if len(events) == 0 {
		return nil
	}
	t := in.trackTo(events[0].first)
	seen := slotsOf(in.stack(t, pictureBudget), nil)
	for _, e := range events {
		in.track(t, e.first)
		link := in.Machine.R[in.isa().Link]
		in.track(t, e.end)
		snapshot := in.snapshot(e, t, seen)
		snapshot.Relink = snapshot.Relink || link != in.Machine.R[in.isa().Link]
		snapshots, seen = append(snapshots, snapshot), slotsOf(snapshot.Stack, seen)
	}
	return snapshots
}

// slotsOf adds a stack's slots to those seen before, by address.
func slotsOf(stack view.Stack, seen map[uint32]view.Slot) map[uint32]view.Slot {
	if seen == nil {
		seen = map[uint32]view.Slot{}
	}
	for _, frame := range stack.Frames {
		for _, slot := range frame.Slots {
			if slot.Omitted == 0 && !slot.Unset {
				seen[slot.Address] = slot
			}
		}
	}
	return seen
}

func (in Inspector) snapshot(e event, t *tracker, seen map[uint32]view.Slot) view.Snapshot {
	snapshot := view.Snapshot{
		Event: in.title(e), Place: in.Program.PlaceAt(e.pc), Several: e.end-e.first > 1,
		Relink: e.action == calls, Stack: in.stack(t, pictureBudget), Stored: e.stored,
	}
	snapshot.Link = in.valueIn(in.isa().Link, in.Machine.R[in.isa().Link]).String()
	for i := range uint32(maxStale) {
		at := t.bottom(in.sp()) - 4 - 4*i
		if slot, ok := seen[at]; ok && uint32(slot.Value.Bits) == in.Machine.Memory().Peek(at, 4) {
			snapshot.Stale = append(snapshot.Stale, slot)
		}
	}
	return snapshot
}

func (in Inspector) title(e event) string {
	running := in.frameName(len(in.Machine.Frames()) - 1)
	switch e.action {
	case calls:
		return "call " + running
	case returns:
		return "return to " + running
	}
	verb := [...]string{pushes: "push", pops: "pop", stores: "store"}[e.action]
	if running == topLevel {
		return verb
	}
	return verb + " in " + running
}
