package main

import (
	"os"
	"runtime/debug"
)

const (
	heapLimit         = 512 << 20 // past which the collector runs after all
	heapPerSourceByte = 28
)

// prepareHeap suits the heap to assembling some files, until restore is called.
// Nearly all that is allocated is needed to the end, so collecting is wasted work.
func prepareHeap(files []string) (restore func()) {
	limit, percent := debug.SetMemoryLimit(heapLimit), debug.SetGCPercent(-1)
	expected := int64(0)
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			expected += min(info.Size(), heapLimit) * heapPerSourceByte
		}
	}
	preferHugePages(min(expected, heapLimit/2))
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}
