package assembler_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"asmbook/assembler"
	"asmbook/assembler/arm"
	"asmbook/assembler/link"
	"asmbook/internal/testtool"
	"asmbook/machine"
)

const codeStart, dataStart = 0x10000, 0x20000

// TestAgainstGNUAs reads testdata/oracle. A section "MACHINE: title" holds a
// source, which must give the bytes that GNU as gives for it, or for the
// section "as GNU would write it" if one follows. Its export must give them too.
// Other sections are files to include.
func TestAgainstGNUAs(t *testing.T) {
	for path, archive := range archives(t, "oracle") {
		eachCase(t, path, archive, func(t *testing.T, language *assembler.Language, i int) {
			t.Parallel()
			source := string(archive.Files[i].Data)
			gnu := source
			if i+1 < len(archive.Files) && archive.Files[i+1].Name == "as GNU would write it" {
				gnu = string(archive.Files[i+1].Data)
			}
			unit := mustParse(t, language, source, includes(archive))
			want := gnuCode(t, language, gnu, includes(archive))
			sameCode(t, "asmbook", linked(t, unit), want)
			sameCode(t, "the export\n"+exported(unit), gnuCode(t, language, exported(unit), nil), want)
		})
	}
}

// eachCase runs a test with the index of each section whose title names a machine.
func eachCase(t *testing.T, path string, archive *txtar.Archive, test func(*testing.T, *assembler.Language, int)) {
	for i, section := range archive.Files {
		if language, ok := languageOf(section.Name); ok {
			t.Run(filepath.Base(path)+"/"+section.Name, func(t *testing.T) { test(t, language, i) })
		}
	}
}

func archives(t testing.TB, folder string) map[string]*txtar.Archive {
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.txtar"))
	found := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found[path] = archive
	}
	if len(found) == 0 {
		t.Fatalf("testdata/%s is empty", folder)
	}
	return found
}

func mustParse(t testing.TB, language *assembler.Language, text string, files fs.FS) *assembler.Unit {
	t.Helper()
	unit, diagnostics := assembler.Parse(language, assembler.Source{Text: text}, assembler.Options{Files: files})
	if len(diagnostics) > 0 {
		t.Fatal(rendered(diagnostics))
	}
	return unit
}

func linked(t testing.TB, unit *assembler.Unit) []byte {
	t.Helper()
	program, diagnostics := link.Files([]*assembler.Unit{unit}, targetOf(unit.Language), link.FileOptions{Exact: true})
	if program == nil {
		t.Fatal(rendered(diagnostics))
	}
	return program.Code()
}

func targetOf(language *assembler.Language) link.Target {
	return link.Target{Language: language, ISA: &machine.ISA{}, Map: &machine.Map{Code: codeStart, Data: dataStart, Library: 0x8000_0000}}
}

// sameCode allows for the padding that GNU as adds at the end of a section.
func sameCode(t *testing.T, who string, got, want []byte) {
	t.Helper()
	const mostPadding = 15
	shared := min(len(got), len(want))
	if shared == 0 || max(len(got), len(want))-shared > mostPadding || !bytes.Equal(got[:shared], want[:shared]) ||
		!isPadding(got[shared:]) || !isPadding(want[shared:]) {
		t.Errorf("%s gives\n% x\nbut GNU as gives\n% x", who, got, want)
	}
}

func isPadding(tail []byte) bool {
	for _, nop := range []string{"\x00\xf0\x20\xe3", "\xaf\xf3\x00\x80", "\x00\xbf", "\x00"} {
		tail = bytes.ReplaceAll(tail, []byte(nop), nil)
	}
	return len(tail) == 0
}

func exported(unit *assembler.Unit) string {
	var lines []string
	for i := range unit.Items {
		item := &unit.Items[i]
		if i == 0 || item.Section != unit.Items[i-1].Section {
			lines = append(lines, [...]string{".text", ".data", ".section .rodata", ".bss"}[item.Section.Kind])
		}
		if i == 0 || item.Mode != unit.Items[i-1].Mode {
			lines = append(lines, unit.Language.ModeDirective(item.Mode))
		}
		if item.Kind == assembler.LabelItem && item.Label.Function {
			lines = append(lines, ".type "+item.Label.Name+", %function")
		}
		lines = append(lines, unit.Language.Export(item, func(name string) string { return name })...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func gnuCode(t *testing.T, language *assembler.Language, source string, files fs.FS) []byte {
	t.Helper()
	folder := t.TempDir()
	if files != nil {
		if err := os.CopyFS(folder, files); err != nil {
			t.Fatal(err)
		}
	}
	runGNUAs(t, language, source, folder)
	testtool.Run(t, folder, "arm-none-eabi-ld", "-e0", fmt.Sprintf("-Ttext=%x", codeStart), fmt.Sprintf("-Tdata=%x", dataStart), "a.out", "-o", "linked")
	file, err := elf.Open(filepath.Join(folder, "linked"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	code, err := file.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func runGNUAs(t testing.TB, language *assembler.Language, source, folder string) {
	t.Helper()
	preamble := strings.Join(language.Preamble, "\n") + "\n" + language.ModeDirective(language.Mode) + "\n"
	testtool.Feed(t, preamble+source, folder, "arm-none-eabi-as")
}

// longProgram returns some 100,000 lines of Thumb, in subroutines of 20.
func longProgram() string {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, `@ Returns R0: a checksum
sum%[1]d:
	push {r4-r6, lr}
	movs r4, #%[2]d
	movw r5, #%[1]d
again%[1]d:
	ldrb r6, [r0], #1       @ the next byte
	adds r4, r4, r6
	eor  r4, r4, r4, lsl #3
	cmp  r4, #200
	it   hi
	subhi r4, r4, #100
	str  r4, [sp, #8]
	subs r5, r5, #1
	bne  again%[1]d
	mul  r0, r4, r6
	bl   sum%[3]d
	and  r0, r0, #0xff00
	ldr  r1, [r2, r3, lsl #2]
	pop  {r4-r6, pc}
`, i, i%200, i/2)
	}
	return text.String()
}

// BenchmarkAssemble compares parsing and linking with a run of GNU as.
func BenchmarkAssemble(b *testing.B) {
	source := longProgram()
	measure := func(name string, assemble func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				assemble(b)
			}
			b.ReportMetric(float64(b.N*strings.Count(source, "\n"))/b.Elapsed().Seconds(), "lines/s")
		})
	}
	folder := b.TempDir()
	measure("parse", func(b *testing.B) { mustParse(b, arm.CortexM(), source, nil) })
	measure("parse+link", func(b *testing.B) { linked(b, mustParse(b, arm.CortexM(), source, nil)) })
	measure("gnu", func(b *testing.B) { runGNUAs(b, arm.CortexM(), source, folder) })
}
