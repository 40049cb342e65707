package machine

import "hash/maphash"

// A slice is how many instructions run between two looks at the context and the loop finder.
const (
	minSlice = 128
	maxSlice = 16 << 10
)

// A loopFinder proves loops endless. It samples the registers at irregular
// moments: in a loop of n states two samples agree after about √n of them. The
// gap between those is a guess at the period, and the guess is proved if the
// whole state is the same once more that much later.
type loopFinder struct {
	seed      maphash.Seed
	samples   map[uint64]int64
	candidate *Snapshot
	period    int64
	restUntil int64
}

const maxSamples = 1 << 14

// sample is all of the state but memory that decides what a program does next.
type sample struct {
	registers   Registers
	at          location
	sideEffects int64
	taken       int
}

func sampleOf(registers *Registers, s *state) sample {
	return sample{*registers, s.at, s.sideEffects, s.taken}
}

func (l *loopFinder) sliceLength(count int64) int64 {
	length := min(max(count/16, minSlice), maxSlice)
	return length + int64(uint64(count)*0x9E3779B97F4A7C15>>40)%length
}

// nextLook returns the moment, no later than until, that a run must not pass without a look.
func (l *loopFinder) nextLook(until int64) int64 {
	if l.candidate != nil {
		return min(until, l.candidate.count+l.period)
	}
	return until
}

func (l *loopFinder) look(m *Machine) error {
	count, now := m.Count(), sampleOf(m.Registers(), &m.state)
	if c := l.candidate; c != nil {
		if count < c.count+l.period {
			return nil
		}
		l.candidate, l.restUntil = nil, count+count/4
		if now == sampleOf(&c.Registers, &c.state) && m.memory.equal(&c.memory) {
			return errEndless
		}
	}
	if l.samples == nil || len(l.samples) == maxSamples {
		l.seed, l.samples = maphash.MakeSeed(), map[uint64]int64{}
	}
	hash := maphash.Comparable(l.seed, now)
	if earlier, ok := l.samples[hash]; ok && earlier < count && count >= l.restUntil {
		l.candidate, l.period = m.Snapshot(), count-earlier
	}
	l.samples[hash] = count
	return nil
}
