package marking

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asmbook/assembler"
	"asmbook/kernel/ipynb"
)

// A Submission is a file that was handed in.
type Submission struct {
	Path string
	Name string // the file's name, with as many of its folders as it takes to tell it from the others
}

// Find lists the files, and the notebooks and source files within the folders.
// It leaves out any that it comes upon at the path skip.
func Find(paths []string, skip string) ([]Submission, error) {
	var found []Submission
	skip, _ = filepath.Abs(skip) // if this fails, so does it below
	seen := map[string]bool{}
	for _, given := range paths {
		files, err := filesAt(given)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			absolute, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			if !seen[absolute] && (file == given || absolute != skip) {
				seen[absolute], found = true, append(found, Submission{Path: absolute})
			}
		}
	}
	if len(found) == 0 {
		return nil, errors.New("there is no .ipynb, .s or .asm file to mark in " + strings.Join(paths, ", "))
	}
	nameApart(found)
	return found, nil
}

func filesAt(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	// The separator makes WalkDir follow the path if it is itself a link.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			files = append(files, file) // so that it gets a row that says why
			return nil
		}
		switch litter := file != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX"); {
		case litter && entry.IsDir():
			return fs.SkipDir
		case !litter && !entry.IsDir() && slices.Contains([]string{".ipynb", ".s", ".asm"}, strings.ToLower(filepath.Ext(file))):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

// nameApart gives each submission the shortest ending of its path that is no other's.
func nameApart(submissions []Submission) {
	ending := func(s Submission, elements int) string {
		all := strings.Split(filepath.ToSlash(s.Path), "/")
		return strings.Join(all[max(len(all)-elements, 0):], "/")
	}
	for elements, unnamed := 1, len(submissions); unnamed > 0; elements++ {
		uses := map[string]int{}
		for _, s := range submissions {
			uses[ending(s, elements)]++
		}
		for i, s := range submissions {
			if name := ending(s, elements); s.Name == "" && uses[name] == 1 {
				submissions[i].Name = name
				unnamed--
			}
		}
	}
}

// work is what a student wrote.
type work struct {
	cells map[string]string // by grade_id; nil for a source file
	file  string
}

func (s Submission) read() (work, error) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(s.Path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return work{}, errors.New("it is not an ordinary file")
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return work{}, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	if !strings.EqualFold(filepath.Ext(s.Path), ".ipynb") {
		return readSource(file)
	}
	notebook, err := ipynb.Read(file)
	if err != nil {
		return work{}, err
	}
	return workIn(notebook), nil
}

func readSource(file io.Reader) (work, error) {
	data, err := io.ReadAll(io.LimitReader(file, assembler.MaxSourceBytes+1))
	text := assembler.Decode(data)
	switch {
	case err != nil:
		return work{}, errors.Unwrap(err)
	case len(data) > assembler.MaxSourceBytes:
		return work{}, fmt.Errorf("too-large: the file is larger than %d MiB", assembler.MaxSourceBytes>>20)
	case strings.TrimSpace(text) == "":
		return work{}, errors.New("the file is empty")
	}
	return work{file: text}, nil
}

// workIn takes the last of any cells that share a grade_id, as nbgrader does.
func workIn(notebook *ipynb.Notebook) work {
	cells := map[string]string{}
	for _, cell := range notebook.Cells {
		cells[roleOf(cell).id] = cell.Source
	}
	return work{cells: cells}
}
