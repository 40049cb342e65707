package arm_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"asmbook/assembler"
	source "asmbook/assembler/arm"
	"asmbook/assembler/link"
	"asmbook/internal/testtool"
	"asmbook/machine"
	"asmbook/machine/arm"
	"asmbook/machine/diagnostic"
)

// Each line gets this many bytes, so that a difference stays with its line.
const lineSize = 16

// A toolchain is one instruction set, as GNU's tools and ours are told of it.
type toolchain struct {
	set      *arm.Set
	language *assembler.Language
	isa      *machine.ISA
	mode     string
	cpu      []string
}

func toolchains() map[string]toolchain {
	a, m := []string{"-march=armv7ve", "-mfpu=vfpv4"}, []string{"-mcpu=cortex-m7", "-mfpu=fpv5-d16"}
	return map[string]toolchain{
		"A32":    {arm.A32, source.ARM(), arm.ARMv7A(arm.Calls{}), ".arm", a},
		"ThumbA": {arm.ThumbA, source.ARM(), arm.ARMv7A(arm.Calls{}), ".thumb", a},
		"ThumbM": {arm.ThumbM, source.CortexM(), arm.CortexM(arm.Calls{}), ".thumb", m},
	}
}

// file puts line i of lines on line 3 * (i + 1) of a file.
func (c toolchain) file(lines []string) string {
	var text strings.Builder
	text.WriteString(".syntax unified\n" + c.mode + "\n")
	for i, line := range lines {
		fmt.Fprintf(&text, " %s\n .org %d\nL%d:\n", line, (i+1)*lineSize, i)
	}
	return text.String()
}

var errorLine = regexp.MustCompile(`:(\d+): Error`)

// gnu assembles lines, first blanking those that GNU as refuses.
func (c toolchain) gnu(t *testing.T, lines []string) []byte {
	object := filepath.Join(t.TempDir(), "lines.o")
	for {
		as := exec.Command(testtool.Program(t, "arm-none-eabi-as"), append(c.cpu, "-W", "-mimplicit-it=always", "-o", object)...)
		as.Stdin = strings.NewReader(c.file(lines))
		output, err := as.CombinedOutput()
		if err == nil {
			break
		}
		before := slices.Clone(lines)
		for _, match := range errorLine.FindAllSubmatch(output, -1) {
			number, _ := strconv.Atoi(string(match[1]))
			lines[number/3-1] = ""
		}
		if slices.Equal(before, lines) {
			t.Fatalf("%v: %s", err, output)
		}
	}
	testtool.Run(t, "", "arm-none-eabi-objcopy", "-O", "binary", object)
	code, err := os.ReadFile(object)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func (c toolchain) ours(lines []string) (*link.Program, diagnostic.List) {
	unit, problems := assembler.Parse(c.language, assembler.Source{Text: strings.ReplaceAll(c.file(lines), "; nop", "\n nop"), File: "lines.s"}, assembler.Options{})
	if unit == nil {
		return nil, problems
	}
	target := link.Target{Language: c.language, ISA: c.isa, Map: &machine.Map{Library: 1 << 24}}
	return link.Files([]*assembler.Unit{unit}, target, link.FileOptions{Exact: true})
}

func (c toolchain) compare(t *testing.T, lines []string, want []byte) {
	program, problems := c.ours(lines)
	if program == nil {
		for _, d := range problems {
			t.Errorf("%s: %s", d.Place.Text, d.Message)
		}
		return
	}
	code := program.Code()
	for i, line := range lines {
		if got, want := code[i*lineSize:][:8], want[i*lineSize:][:8]; line != "" && !bytes.Equal(got, want) {
			t.Errorf("%s: got % x, want % x", line, got, want)
		}
	}
}

func (c toolchain) samples(t *testing.T) []arm.Sample {
	samples := arm.Samples(t, c.set, 16, false)
	if c.set.Thumb() {
		samples = append(samples, arm.Samples(t, c.set, 6, true)...)
	}
	return slices.DeleteFunc(samples, func(s arm.Sample) bool {
		// An added IT would move a branch from its ".", and GNU as adds none for NOP and UDF.
		if s.InBlock && (c.set.Lookup(s.Name).Takes(arm.Label) || s.Name == "nop" || s.Name == "udf") {
			return true
		}
		return c.set == arm.ThumbM && highDouble.MatchString(s.String())
	})
}

// In VMOV, GNU as overlooks that a Cortex-M stops at D15.
var highDouble = regexp.MustCompile(`^vmov.*\bd(1[6-9]|[23]\d)`)

// lines writes random instructions of every form: with their size left open,
// with it fixed, and in IT blocks that are left to the assembler.
func (c toolchain) lines(t *testing.T) (lines []string, forms []*arm.Form) {
	for i, s := range c.samples(t) {
		line := c.set.Source(&s.Instruction)
		switch {
		case s.Name == "it":
			line = s.Mnemonic() + " " + s.Operands[0].String()
			for it := arm.ITState(s.Operands[0].Value); it.Active(); it = it.Next() {
				line += "; nop" + it.Cond().String()
			}
		case i%2 == 0 && !strings.Contains(line, "#-0"):
			line = strings.Replace(line, ".w", "", 1)
		}
		lines, forms = append(lines, line), append(forms, s.Form)
	}
	return lines, forms
}

func TestEveryFormMatchesGNU(t *testing.T) {
	for name, c := range toolchains() {
		t.Run(name, func(t *testing.T) {
			lines, forms := c.lines(t)
			code, compared := c.gnu(t, lines), map[*arm.Form]bool{}
			c.compare(t, lines, code)
			for i, form := range forms {
				compared[form] = compared[form] || lines[i] != ""
			}
			for form, ok := range compared {
				if !ok {
					t.Errorf("GNU as accepted no %s %s", form.Name, form.Syntax)
				}
			}
		})
	}
}

var (
	dumpedLine = regexp.MustCompile(`(?m)^ *([0-9a-f]*0):\t[0-9a-f ]+\t(.*)$`)
	// objdump 2.40 prints these as other instructions.
	misdumped = regexp.MustCompile(`^rsbs.* r[0-7], r[0-7], #0$|^[su]sat.*asr #32|^(ldr|str)d.*#-?0\]?!?$|^msr [iex]a?psr_(nzcvq)?g|^ldr\w+ .*\[pc, #-3\d\d\d\]`)
	// For VMOV's constant, objdump prints the encoding, and the value only as a comment.
	dumpedReal = regexp.MustCompile(`#\d+\t[@;] 0x[0-9a-f]+ +(\S+)$`)
)

func TestObjdumpOutputAssemblesAgain(t *testing.T) {
	for name, c := range toolchains() {
		t.Run(name, func(t *testing.T) {
			var lines []string
			for _, s := range c.samples(t) {
				if s.Name != "it" && !s.InBlock && !misdumped.MatchString(s.String()) {
					lines = append(lines, c.set.Source(&s.Instruction))
				}
			}
			code := c.gnu(t, lines)
			for _, match := range dumpedLine.FindAllStringSubmatch(c.dump(t, code), -1) {
				if address, _ := strconv.ParseUint(match[1], 16, 32); lines[address/lineSize] != "" {
					lines[address/lineSize] = dumpedReal.ReplaceAllString(match[2], "#$1")
				}
			}
			c.compare(t, lines, code)
		})
	}
}

func (c toolchain) dump(t *testing.T, code []byte) string {
	path := filepath.Join(t.TempDir(), "lines.bin")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"-D", "-z", "-b", "binary", "-m", "arm", path}
	if c.set.Thumb() {
		args = append(args, "-M", "force-thumb")
	}
	return testtool.Run(t, "", "arm-none-eabi-objdump", args...)
}

// vary changes one thing in a statement, as a programmer might: a register, a
// number, the S, or a first source that is left out.
func vary(s arm.Statement, random *rand.Rand) string {
	switch o := &s.Operands[random.IntN(max(s.Count, 1))]; {
	case random.IntN(6) == 0:
		s.SetFlags = !s.SetFlags
	case random.IntN(4) == 0 && s.Count >= 3 && s.Operands[1].Kind == s.Operands[0].Kind:
		s.Set(slices.Delete(s.Operands[:s.Count], 1, 2)...)
	case o.Kind == arm.Core || o.Kind == arm.Base:
		o.Register = []arm.Register{s.Operands[0].Register % 16, arm.SP, arm.Register(random.IntN(13))}[random.IntN(3)]
	case o.Kind == arm.Immediate || o.Kind == arm.Shifted:
		o.Value = int64(int32([]int64{-o.Value, ^o.Value, o.Value + 1, 0, random.Int64N(5000)}[random.IntN(5)]))
	}
	return s.String()
}

// gnuSlips matches what GNU as accepts although the manual forbids it, or encodes as another instruction.
var gnuSlips = regexp.MustCompile(`^(msr|pkh|[su]sat|\w+rexd)|#-0|^stm\w* sp!|^vmov.*sp|^(ls[lr]|asr)\w\w .*#0$|\bpc\b`)

func TestVariationsMatchGNU(t *testing.T) {
	for name, c := range toolchains() {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(5, 6))
			var lines []string
			for _, s := range c.samples(t) {
				if line := vary(s.Statement, random); s.Name != "it" && !c.set.Lookup(s.Name).Takes(arm.Label) && !gnuSlips.MatchString(line) {
					lines = append(lines, line)
				}
			}
			c.compare(t, lines, c.gnu(t, lines))
		})
	}
}
