package libc

import (
	"io"
	"io/fs"
	"maps"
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
	data   []byte // what is left to read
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

// A Mode says what a file is opened for.
type Mode int

// The modes. Writing empties a file first.
const (
	Reading Mode = iota
	Writing
	Appending
)

// Open opens the file whose name lies at an address, and returns its descriptor.
func (g *Guest) Open(address uint32, mode Mode) (descriptor uint32, ok bool) {
	name := path.Clean(strings.ReplaceAll(string(g.String(address)), `\`, "/"))
	f := machine.StateOf[folder](g.Machine)
	free := slices.IndexFunc(f.open[streams:], func(file openFile) bool { return file.name == "" })
	if free < 0 || name == "." || len(name) > maxNameSize {
		return 0, false
	}
	file, found := openFile{name: name, writes: mode != Reading}, false
	if mode != Writing {
		file.data, found = g.contents(f, name)
	}
	if file.writes {
		g.replace(f, name, file.data)
	} else if !found {
		return 0, false
	}
	f.open[streams+free] = file
	return uint32(streams + free), true
}

// maxNameSize is the longest path that Linux opens.
const maxNameSize = 4096

func (g *Guest) contents(f *folder, name string) (data []byte, found bool) {
	if data, found = f.written[name]; found || f.beneath == nil {
		return slices.Clip(data), found
	}
	data, err := g.Machine.Recall(name, func() ([]byte, error) { return readStart(f.beneath, name) })
	if f.sought == nil {
		f.sought = map[string]bool{}
	}
	if !f.sought[name] {
		f.sought[name], f.fetched = true, f.fetched+len(data)
	}
	if f.fetched > MaxFolderSize || len(f.sought) > MaxFiles {
		g.Fail(tooManyFiles("read").Advisef("Give the program fewer or smaller files."))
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

func (g *Guest) replace(f *folder, name string, data []byte) {
	if f.written == nil {
		f.written = map[string][]byte{}
	}
	f.size += len(data) - len(f.written[name])
	f.written[name] = data
	if f.size > MaxFolderSize || len(f.written) > MaxFiles {
		g.Fail(tooManyFiles("write").Advisef("Check how much this call writes, and that the loop around this call ends."))
	}
}

func tooManyFiles(verb string) *diagnostic.Diagnostic {
	return diagnostic.Errorf(diagnostic.TooLarge, "a program may %s at most %d files, of %d MiB in all", verb, MaxFiles, MaxFolderSize>>20)
}

// file returns the open file that a descriptor stands for, or nil.
func (g *Guest) file(descriptor uint32) *openFile {
	if descriptor < streams || descriptor >= MaxOpenFiles {
		return nil
	}
	if file := &machine.StateOf[folder](g.Machine).open[descriptor]; file.name != "" {
		return file
	}
	return nil
}

// Close frees a descriptor, and reports whether it was open. The console's stay open.
func (g *Guest) Close(descriptor uint32) bool {
	file := g.file(descriptor)
	if file != nil {
		*file = openFile{}
	}
	return file != nil || descriptor < streams
}

// Select points the rest of a call's input or output at a descriptor, and
// reports whether that is open for it. The console is open both ways.
func (g *Guest) Select(descriptor uint32, mode Mode) bool {
	if file := g.file(descriptor); file != nil && file.writes == (mode != Reading) {
		g.selected = file
	}
	return g.selected != nil || descriptor < streams
}

func (g *Guest) extend(file *openFile, text []byte) {
	f := machine.StateOf[folder](g.Machine)
	g.replace(f, file.name, append(f.written[file.name], text...))
}

func (file *openFile) peek() (b byte, ok bool) {
	if len(file.data) == 0 {
		return 0, false
	}
	return file.data[0], true
}

// take returns a file's next bytes, up to a limit.
func (file *openFile) take(limit uint32) []byte {
	data := file.data[:min(limit, uint32(len(file.data)))]
	file.data = file.data[len(data):]
	return data
}

// ReadFile is POSIX's read. The console gives a line at a time. It reports whether the descriptor is open.
func (g *Guest) ReadFile(descriptor, buffer, size uint32) (count uint32, ok bool) {
	if !g.Select(descriptor, Reading) {
		return 0, false
	}
	read := g.InputLine
	if g.selected != nil {
		read = g.selected.take
	}
	data := read(size)
	g.Write(buffer, data)
	return uint32(len(data)), true
}

// WriteFile is POSIX's write.
func (g *Guest) WriteFile(descriptor, buffer, size uint32) (count uint32, ok bool) {
	if !g.Select(descriptor, Writing) {
		return 0, false
	}
	g.Print(g.Read(buffer, size))
	return size, true
}
