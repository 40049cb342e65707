//go:build unix

package endtoend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"asmbook/internal/testtool"
	"asmbook/notebooks"
)

func TestJupyterKernelTest(t *testing.T) {
	t.Parallel()
	python := testtool.Python(t, "jupyter_kernel_test")
	script, err := filepath.Abs("testdata/conformance.py")
	check(t, err)
	t.Log(newStudent(t).run(python, script, "-v"))
}

// nbconvert runs the first lecture with the kernels that this Python finds.
func (u user) nbconvert(python string) {
	u.t.Helper()
	u.run(python, "-m", "nbconvert", "--execute", "--to", "notebook", "--output", u.path("ran.ipynb"), notebooks.FirstLecture())
	u.expectLecture("ran.ipynb")
}

func TestNbconvert(t *testing.T) {
	t.Parallel()
	python, u := testtool.Python(t, "nbconvert"), newStudent(t)
	u.nbconvert(python)
	u.run(python, "-m", "nbconvert", "--to", "html", "ran.ipynb")
	page, err := os.ReadFile(u.path("ran.html"))
	check(t, err)
	if !strings.Contains(string(page), "<table") || strings.Contains(string(page), `<span class="err">`) {
		t.Error("nbconvert's page has no table, or marks good source as wrong")
	}
}

func TestPapermill(t *testing.T) {
	t.Parallel()
	python, u := testtool.Python(t, "papermill"), newStudent(t)
	u.run(python, "-m", "papermill", "--cwd", "lectures", notebooks.FirstLecture(), "ran.ipynb")
	u.expectLecture("ran.ipynb")
}

func TestJupytextRoundTripsThroughMyST(t *testing.T) {
	t.Parallel()
	python, u := testtool.Python(t, "jupytext"), newStudent(t)
	u.run(python, "-m", "jupytext", "--to", "md:myst", "--output", "lectures/text.md", notebooks.FirstLecture())
	u.run(python, "-m", "jupytext", "--to", "ipynb", "lectures/text.md")
	u.run(program, "run", "lectures/text.ipynb", "--output", "ran.ipynb")
	u.expectLecture("ran.ipynb")
}

func TestJupyterConsole(t *testing.T) {
	t.Parallel()
	python := testtool.Python(t, "jupyter_console", "pexpect")
	script, err := filepath.Abs("testdata/console.py")
	check(t, err)
	newStudent(t).run(python, script)
}
