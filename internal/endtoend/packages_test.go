//go:build unix

package endtoend

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"asmbook/internal/testtool"
)

func TestTheWheelIsAWholeInstallation(t *testing.T) {
	t.Parallel()
	python, u := testtool.Python(t, "nbconvert", "pip", "jupyterlab"), newUser(t)
	packages := strings.Fields(output(t, exec.Command("go", "run", "asmbook/cmd/release", "1.2.3",
		"--platform", runtime.GOOS+"-"+runtime.GOARCH, "--output", t.TempDir())))
	archive, wheel := packages[len(packages)-2], packages[len(packages)-1]

	// The new environment borrows Jupyter and pip, and has nothing else.
	u.run(python, "-m", "venv", "--system-site-packages", "--without-pip", "env")
	python = u.path("env/bin/python")
	u.run(python, "-m", "pip", "install", "--no-index", "--disable-pip-version-check", wheel)
	u.run(u.path("env/bin/asmbook"), "examples", ".")
	u.nbconvert(python)
	if _, err := os.Stat(u.path("env/share/jupyter/labextensions/asmbook/package.json")); err != nil {
		t.Error(err)
	}

	u.run("tar", "xf", archive)
	if got := u.run(u.path("asmbook"), "--version"); got != "asmbook 1.2.3\n" {
		t.Errorf("the archive's program says %q", got)
	}
}

func TestKernelsOutliveTheCloneAndTheProgram(t *testing.T) {
	t.Parallel()
	python, git, u := testtool.Python(t, "nbconvert"), testtool.Program(t, "git"), newUser(t)
	repository, err := filepath.Abs(root)
	check(t, err)
	if _, err := os.Stat(filepath.Join(repository, ".git")); err != nil {
		t.Skip("this test needs a checkout")
	}
	output(t, exec.Command(git, "clone", "--depth=1", "file://"+repository, u.path("clone")))
	build := exec.Command("go", "install", "./cmd/asmbook")
	build.Dir, build.Env = u.path("clone"), append(os.Environ(), "GOBIN="+u.path("bin"))
	output(t, build)
	check(t, os.RemoveAll(u.path("clone")))
	u.run(u.path("bin/asmbook"), "install")
	u.run(u.path("bin/asmbook"), "examples", ".")
	check(t, os.RemoveAll(u.path("bin")))
	u.nbconvert(python)
}
