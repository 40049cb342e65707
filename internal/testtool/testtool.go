// Package testtool finds and runs the outside programs that tests use as oracles
// and clients. A test whose program is missing is skipped, or fails when
// ASMBOOK_REQUIRE_TOOLS=1, so that a full check cannot pass by skipping.
package testtool

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Program returns the path of the first of these programs that is on PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, strings.Join(names, " or "))
	return ""
}

// Python returns the path of a Python that can import all the modules. A
// distribution's packages and an environment's belong to different Pythons, so
// it tries each one on PATH, and the system's.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	const probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin") {
		path, err := exec.LookPath(filepath.Join(dir, "python3"))
		if err == nil && exec.Command(path, append([]string{"-c", probe}, modules...)...).Run() == nil {
			return path
		}
	}
	missing(t, "a python3 with "+strings.Join(modules, ", "))
	return ""
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("ASMBOOK_REQUIRE_TOOLS") == "1" {
		t.Fatalf("this test needs %s, and ASMBOOK_REQUIRE_TOOLS=1 forbids skipping it", what)
	}
	t.Skipf("this test needs %s", what)
}
