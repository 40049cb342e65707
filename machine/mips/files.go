package mips

import (
	"io"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"asmbook/machine"
	"asmbook/machine/diagnostic"
)

// Limits of the file calls.
const (
	MaxOpenFiles  = 32 // counting the console's three, as in MARS
	MaxFiles      = 256
	MaxFolderSize = 16 << 20 // of all the files that are read, and of all that are written
)

const (
	consoleFiles = 3
	failed       = math.MaxUint32
)

// A folder is the files that a program has written, laid over those that it may only read.
type folder struct {
	beneath       fs.FS
	written       map[string][]byte
	sought        map[string]bool // the names looked for beneath
	size, fetched int             // bytes written, and found beneath
	open          [MaxOpenFiles]openFile
}

// An openFile with no name is a free descriptor.
type openFile struct {
	name   string
	writes bool
	unread []byte
}

// Clone shares the files' bytes. They only ever grow, and a clipped slice grows into a copy.
func (f *folder) Clone() *folder {
	clone := *f
	clone.written, clone.sought = maps.Clone(f.written), maps.Clone(f.sought)
	for name, data := range clone.written {
		clone.written[name] = slices.Clip(data)
	}
	return &clone
}

// Mount lets a machine's programs read files. Nothing is ever written to them.
func Mount(m *machine.Machine, files fs.FS) { machine.StateOf[folder](m).beneath = files }

func (r *request) open() {
	const accessMode, marsAppend, unixAppend = 3, 8, 0x400
	name, flags := path.Clean(strings.ReplaceAll(string(r.String(r.m.Use(A0))), `\`, "/")), r.m.Use(A1)
	f := machine.StateOf[folder](r.m)
	r.m.Set(V0, failed)
	free := slices.IndexFunc(f.open[consoleFiles:], func(file openFile) bool { return file.name == "" })
	if free < 0 || name == "." || len(name) > maxNameSize {
		return
	}
	file, found := openFile{name: name, writes: flags&accessMode != 0}, false
	if !file.writes || flags&(marsAppend|unixAppend) != 0 {
		file.unread, found = r.contents(f, name)
	}
	if file.writes {
		r.replace(f, name, file.unread)
	} else if !found {
		return
	}
	f.open[consoleFiles+free] = file
	r.m.Set(V0, uint32(consoleFiles+free))
}

// maxNameSize is the longest path that Linux opens.
const maxNameSize = 4096

func (r *request) contents(f *folder, name string) (data []byte, found bool) {
	if data, found = f.written[name]; found || f.beneath == nil {
		return slices.Clip(data), found
	}
	data, err := r.m.Recall(name, func() ([]byte, error) { return readStart(f.beneath, name) })
	if f.sought == nil {
		f.sought = map[string]bool{}
	}
	if !f.sought[name] {
		f.sought[name], f.fetched = true, f.fetched+len(data)
	}
	if f.fetched > MaxFolderSize || len(f.sought) > MaxFiles {
		r.Fail(tooManyFiles("read").Advisef("Give the program fewer or smaller files."))
	}
	return slices.Clip(data), err == nil
}

// readStart reads enough of a file to tell whether it is too large. It leaves
// alone pipes and devices, which could keep a run waiting.
func readStart(files fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, MaxFolderSize+1))
}

func (r *request) replace(f *folder, name string, data []byte) {
	if f.written == nil {
		f.written = map[string][]byte{}
	}
	f.size += len(data) - len(f.written[name])
	f.written[name] = data
	if f.size > MaxFolderSize || len(f.written) > MaxFiles {
		r.Fail(tooManyFiles("write").Advisef("Check the count in $a2, and that the loop around this call ends."))
	}
}

func tooManyFiles(verb string) *diagnostic.Diagnostic {
	return diagnostic.Errorf(diagnostic.TooLarge, "a program may %s at most %d files, of %d MiB in all", verb, MaxFiles, MaxFolderSize>>20)
}

// file returns the open file that a descriptor stands for, or nil.
func (r *request) file(descriptor uint32) *openFile {
	if descriptor >= MaxOpenFiles {
		return nil
	}
	if file := &machine.StateOf[folder](r.m).open[descriptor]; file.name != "" {
		return file
	}
	return nil
}

func (r *request) read() {
	descriptor, buffer, size := r.m.Use(A0), r.m.Use(A1), r.m.Use(A2)
	count, console := r.ReadFile(descriptor, buffer, size)
	if !console {
		count = failed
		if file := r.file(descriptor); file != nil && !file.writes {
			count = min(size, uint32(len(file.unread)))
			r.Write(buffer, file.unread[:count])
			file.unread = file.unread[count:]
		}
	}
	r.m.Set(V0, count)
}

func (r *request) write() {
	descriptor, buffer, size := r.m.Use(A0), r.m.Use(A1), r.m.Use(A2)
	count, console := r.WriteFile(descriptor, buffer, size)
	if !console {
		count = failed
		if file := r.file(descriptor); file != nil && file.writes {
			f := machine.StateOf[folder](r.m)
			r.replace(f, file.name, append(f.written[file.name], r.Read(buffer, size)...))
			count = size
		}
	}
	r.m.Set(V0, count)
}

func (r *request) close() {
	if file := r.file(r.m.Use(A0)); file != nil {
		*file = openFile{}
	}
}
