//go:build unix

package endtoend

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"asmbook/internal/testtool"
	"asmbook/kernel/ipynb"
	"asmbook/kernel/target"
)

var theme = flag.String("theme", "JupyterLab Light", "JupyterLab's theme, for screenshots")

const (
	notebook = "jupyterapp.shell.currentWidget"
	twice    = `@ twice: doubles a number
@ Parameters: R0: the number
@ Return: R0: twice that
twice:
    PUSH {R4, LR}       ; keep the caller's R4
    MOVS R4, R0
    ADD  R0, R4, R4
    POP  {R4, PC}`
	useTwice = ".data\nname: .asciz \"@ #1\"\n.text\n    MOV  R0, #21\n    BL   twice\n    MOV  R1, R0"
)

func (u user) writeNotebook(name string, sources ...string) {
	var n ipynb.Notebook
	n.SetTarget(target.All()[0])
	for i, source := range sources {
		n.Cells = append(n.Cells, &ipynb.Cell{Type: ipynb.Code, ID: fmt.Sprint("cell-", i), Source: source})
	}
	check(u.t, n.WriteFile(u.path(name)))
}

func (u user) setLab(plugin, settings string) {
	dir := u.path(".jupyter/lab/user-settings/@jupyterlab/apputils-extension")
	check(u.t, os.MkdirAll(dir, 0o777))
	check(u.t, os.WriteFile(filepath.Join(dir, plugin+".jupyterlab-settings"), []byte(settings), 0o666))
}

func TestInTheBrowser(t *testing.T) {
	u := newUser(t)
	u.writeNotebook("twice.ipynb", twice, useTwice, "", "%%test\nfor x in [0, 1]:  # small ones\n    expect(asm.twice(x), 2 * x)")
	u.setLab("themes", fmt.Sprintf(`{"theme": %q}`, *theme))
	u.setLab("notification", `{"fetchNews": "false", "checkForUpdates": false}`)
	b := u.openLab(t)
	b.visit("/lab/tree/twice.ipynb")
	b.await("document.querySelector('.cm-line') && !document.querySelector('#jupyterlab-splash')")
	b.click(find(".cm-line", "twice:"))
	b.await(notebook + ".sessionContext.session.kernel.status == 'idle'")
	for _, step := range []struct {
		name string
		take func(browser)
	}{
		{"highlighting", browser.seeHighlighting},
		{"table", browser.runCells},
		{"completion", browser.acceptCompletion},
		{"help", browser.openHelp},
		{"comment", browser.toggleComment},
		{"debugger", browser.debug},
		{"run all", browser.runAllStopsAtAnError},
		{"notebook7", browser.visitNotebook7},
	} {
		if !t.Run(step.name, func(t *testing.T) { b.t = t; step.take(b) }) {
			break
		}
	}
}

// seeHighlighting compares tokens' colours with the theme's.
func (b browser) seeHighlighting() {
	for token, colour := range map[string]string{
		"PUSH": "keyword", "MOVS": "keyword", "R4": "variable-2", "twice": "def", ".asciz": "meta", "#21": "number", `"@ #1"`: "string",
		"@ twice: doubles a number": "comment", "; keep the caller's R4": "comment", "%%test": "operator", "# small ones": "comment",
	} {
		b.await(`[...document.querySelectorAll('.cm-line span')].some(e => {
			const probe = document.body.appendChild(document.createElement('i'));
			probe.style.color = 'var(--jp-mirror-editor-%s-color)';
			const want = getComputedStyle(probe).color;
			probe.remove();
			return e.textContent == %q && getComputedStyle(e).color == want;
		})`, colour, token)
	}
}

func cell(index int) string { return fmt.Sprintf("%s.content.widgets[%d].node", notebook, index) }

func (b browser) enter(index int) { b.click(cell(index) + ".querySelector('.cm-line')") }

func (b browser) runCells() {
	b.enter(0)
	b.press(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierShift))
	b.see(".jp-OutputArea", "Defined twice")
	b.enter(1)
	b.press(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierShift))
	b.see(".jp-OutputArea table", "0x0000002A")
	b.picture("table")
}

func (b browser) acceptCompletion() {
	b.enter(2)
	b.press("SMUL" + kb.Tab)
	b.see(".jp-Completer-item:has(.jp-Completer-type)", "SMULL")
	b.picture("completion")
	b.click(find(".jp-Completer-item", "SMULL"))
	b.await("%s.querySelector('.cm-line').textContent == 'SMULL'", cell(2))
}

func (b browser) openHelp() {
	b.press(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift))
	b.see(".jp-Tooltip", "SMULL")
	b.picture("help")
	b.press(kb.Escape)
}

func (b browser) toggleComment() {
	b.enter(2)
	for _, want := range []string{"@ SMULL", "SMULL"} {
		b.command("codemirror:toggle-comment", "{}")
		b.await("%s.querySelector('.cm-line').textContent == %q", cell(2), want)
	}
}

func (b browser) debug() {
	b.click("document.querySelector('.jp-DebuggerBugButton')")
	b.await("%s.querySelector('.cm-breakpoint-gutter')", cell(0))
	line := find(".cm-line", "ADD  R0")
	b.await("%s.scrollIntoView({block: 'center'}) || true", line)
	b.click(fmt.Sprintf(`{scrollIntoView() {}, getBoundingClientRect() {
		const gutter = %s.querySelector('.cm-breakpoint-gutter').getBoundingClientRect(), line = %s.getBoundingClientRect();
		return {x: gutter.x, width: gutter.width, y: line.y, height: line.height} }}`, cell(0), line))
	b.see(".jp-DebuggerBreakpoint", "7")
	b.enter(1)
	b.press(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierShift))
	b.see(".jp-DebuggerEditor-highlight", "ADD  R0")
	b.see(".jp-DebuggerCallstack", "twice")
	b.see(".jp-DebuggerCallstack", "Cell [1]")
	b.see(".jp-DebuggerVariables", "0x00000015")
	b.picture("debugger")
	b.command("debugger:stepOut", "{}")
	b.see(".jp-DebuggerEditor-highlight", "MOV  R1")
	b.command("debugger:continue", "{}")
	b.await("%s.querySelector('.jp-InputPrompt').textContent == '[3]:'", cell(1))
}

// runAllStopsAtAnError relies on the third cell, which is a bare mnemonic.
func (b browser) runAllStopsAtAnError() {
	b.click("document.querySelector('.jp-DebuggerBugButton')")
	b.await("!document.querySelector('.cm-breakpoint-gutter')")
	b.command("notebook:run-all-cells", "{}")
	b.see(".jp-OutputArea", "bad-operand")
	b.await("%s.content.widgets.every(cell => cell.model.executionState == 'idle')", notebook)
	b.await("%s.querySelector('.jp-InputPrompt').textContent == '[ ]:'", cell(3))
	b.picture("error")
	b.command("docmanager:save", "{}")
	b.await("!%s.context.model.dirty", notebook)
}

func (b browser) visitNotebook7() {
	testtool.Python(b.t, "notebook")
	b.visit("/notebooks/twice.ipynb")
	b.seeHighlighting()
	b.picture("notebook7")
}
