package kernel

import (
	"encoding/binary"
	"strconv"
)

// The debugger's protocol speaks of files. JupyterLab and the kernel each work a
// cell's path out from its text, so no file need exist.
const (
	// JupyterLab shows "Cell [3]" in place of a path only if the path holds "ipykernel_".
	pathPrefix = "/asmbook/like_ipykernel_"
	pathSuffix = ".s"
	hashSeed   = 0x41534d
)

func cellPath(code string) string {
	return pathPrefix + strconv.FormatUint(uint64(murmur2([]byte(code), hashSeed)), 10) + pathSuffix
}

// murmur2 is the 32-bit MurmurHash2, the only hash that JupyterLab offers.
func murmur2(data []byte, seed uint32) uint32 {
	const mix = 0x5bd1e995
	hash := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		word := binary.LittleEndian.Uint32(data) * mix
		hash = hash*mix ^ (word^word>>24)*mix
	}
	if len(data) > 0 {
		var tail [4]byte
		copy(tail[:], data)
		hash = (hash ^ binary.LittleEndian.Uint32(tail[:])) * mix
	}
	hash = (hash ^ hash>>13) * mix
	return hash ^ hash>>15
}
