package machine

import "slices"

// History is checkpoints and replay. Checkpoints start this much work apart,
// which replays in a few milliseconds. When they outgrow their room, every
// other one goes and the spacing doubles.
const (
	firstSpacing = 2 << 20
	historyRoom  = 96 << 20

	// What things take up, roughly, in bytes.
	pageCost       = 6 << 10
	frameCost      = 200
	checkpointCost = 4 << 10
)

type history struct {
	checkpoints []checkpoint
	thinnings   int
	size        int64
}

type checkpoint struct {
	*Snapshot
	effort int64
}

func (r *Run) checkpoint() {
	m := r.m
	r.checkpoints = append(r.checkpoints, checkpoint{m.Snapshot(), m.effort})
	r.size += m.copied + checkpointCost + frameCost*int64(len(m.frames))
	m.copied = 0
}

func (r *Run) checkpointIfDue() {
	m, last := r.m, r.checkpoints[len(r.checkpoints)-1]
	if m.Count()-last.count+m.effort-last.effort < firstSpacing<<r.thinnings {
		return
	}
	r.checkpoint()
	for r.size > historyRoom && len(r.checkpoints) > 1 {
		r.thin()
	}
}

func (r *Run) thin() {
	kept := r.checkpoints[:1]
	r.size = 0
	for i := 2; i < len(r.checkpoints); i += 2 {
		c := r.checkpoints[i]
		r.size += pageCost*c.memory.replaced(&kept[len(kept)-1].memory) + checkpointCost + frameCost*int64(len(c.frames))
		kept = append(kept, c)
	}
	clear(r.checkpoints[len(kept):])
	r.checkpoints = kept
	r.thinnings = min(r.thinnings+1, 30)
}

// replay brings the machine to a moment no later than the frontier. Unless told
// to start afresh, it goes on from the present moment where that is quicker.
func (r *Run) replay(moment int64, afresh bool) {
	m := r.m
	after, _ := slices.BinarySearchFunc(r.checkpoints, moment+1, func(c checkpoint, count int64) int { return int(min(max(c.count-count, -1), 1)) })
	if c := r.checkpoints[after-1]; afresh || m.run != r || m.Count() > moment || m.Count() < c.count {
		m.Restore(c.Snapshot)
	}
	ctx := r.ctx
	m.run, r.ctx = r, nil
	// These instructions have all run before, so only the last can stop the executor, by being an exit.
	for m.Count() < moment && m.advance(moment, maxSlice) == nil {
	}
	r.ctx = ctx
}
