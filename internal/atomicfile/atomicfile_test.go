package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestReplacesThroughALinkAndKeepsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := t.TempDir()
	file, link := filepath.Join(dir, "marks.csv"), filepath.Join(dir, "link")
	if err := errors.Join(Write(file, []byte("old"), 0o600), os.Symlink(file, link), Write(link, []byte("new"), 0o644)); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	entries, _ := os.ReadDir(dir)
	if string(data) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("the file holds %q with mode %v, among %v", data, info.Mode(), entries)
	}
}

func TestAnErrorNamesTheUsersFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "marks.csv")
	err := Write(path, nil, 0o644)
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}
