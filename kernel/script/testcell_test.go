package script

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"asmbook/machine/diagnostic"
)

func runTest(ctx context.Context, source string) Report {
	return Test{Source: source, Output: io.Discard}.Run(ctx, toy{})
}

func TestMeteringKeepsAScriptsMeaning(t *testing.T) {
	report := runTest(t.Context(), `
def factorial(n, start=1 + 0, *rest, **named):
    return start if n < 2 else n * factorial(n - 1, *[start], **{"unused": n})
expect(factorial(5), 120)

shared = [1]
alias = shared
alias += [2]
alias[0] *= 7
alias[1] %= 2
expect(shared, [7, 0])

table = {k: "%d:%s" % (k, "x" * k) for k in range(3)} | {9: "{}".format(9)}
table[9] *= 2
expect(sorted(table.values(), key=lambda s: -len(s))[:2], ["2:xx", "1:x"])
expect(",".join([table[9][1:], "a-b".replace("-", "+")]), "9,a+b")
expect([sum(range(5)), signed(1 << 31), 3 * 2.0 == 6], [10, -2147483648, True])
expect([hex(-255), str(unsigned(-1))], ["-0xff", "4294967295"])
expect(asm.add(0x7FFFFFFF, 1), 1 << 31 | 1 << 70)
`)
	if report.Passed != 7 || report.Failed != 0 || report.Error != nil {
		t.Errorf("%+v, %v", report, report.Error)
	}
}

func TestScriptsThatGrowAreStopped(t *testing.T) {
	for _, source := range []string{
		"x = [0]\nwhile True: x += x",
		"x = [0]\nwhile True: x.extend(x)",
		"x = 'ab'\nwhile True: x *= 1000",
		"x = 3\nwhile True: x = x * x",
		"x = 'a' * 1000\nwhile True: x = x.replace('a', x)",
		"x = 'a' * 1000\nwhile True: x = x.join(list(x.elems()))",
		"x = '{0}' * 1000\nwhile True: x = x.format(x)",
		"x = 'a'\nwhile True: x = '%s%s' % (x, x)",
		"x = []\nfor _ in range(30): x = [x, x, x, x]\nprint(x)",
		"x = {}\nx[0] = x\nexpect(x, x)",
		"x, kept = [0] * 1000000, []\nwhile True: kept.append(x[1:])",
		"kept = []\nwhile True: kept.append({})",
		"x = []\nwhile True: x = [x" + strings.Repeat(", x", 50) + "]",
		"x = {}\nwhile True: x[0] = 0",
		"x = 0\nwhile True:\n  def f(a=x): pass\n  x = f",
		"random_words(1 << 30)",
		"[0 for _ in range(1 << 40)]",
	} {
		if err := runTest(t.Context(), source).Error; err == nil || err.Name != diagnostic.TooLarge {
			t.Errorf("%q gave %v", source, err)
		}
	}
}

func TestAScriptThatNeverEndsFails(t *testing.T) {
	for source, want := range map[string]string{
		"expect(1, 1)\nwhile True:\n  pass": "50 million steps",
		"def f():\n  f()\nf()":              "stack overflow",
		strings.Repeat("[", 100_000):        "nesting",
	} {
		if err := runTest(t.Context(), source).Error; err == nil || err.Name != diagnostic.TestFailed || !strings.Contains(err.Message, want) || !err.Place.Known() {
			t.Errorf("%.40q gave %+v", source, err)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := runTest(ctx, "while True: pass").Error; err == nil || err.Name != diagnostic.Interrupted {
		t.Errorf("an interrupt gave %v", err)
	}
}

func TestManyFailuresAreCountedButNotKept(t *testing.T) {
	report := runTest(t.Context(), "for n in range(5000): expect(asm.add(n), 0)")
	if report.Passed != 1 || report.Failed != 4999 || len(report.Failures) != MaxFailures || report.Repeat != "%call add(1, junk=True)" {
		t.Errorf("%d passed, %d failed, %d kept; repeat with %s", report.Passed, report.Failed, len(report.Failures), report.Repeat)
	}
}

func TestOnlyTheSeedChangesRandomWords(t *testing.T) {
	var draws []string
	for _, seed := range []uint64{0, 0, 1} {
		var printed strings.Builder
		Test{Source: "print(random_words(4))\nprint(random_words(4))", Seed: seed, Output: &printed}.Run(t.Context(), toy{})
		draws = append(draws, strings.Split(printed.String(), "\n")[:2]...)
	}
	if !slices.Equal(draws[:2], draws[2:4]) || draws[0] == draws[1] || draws[0] == draws[4] {
		t.Errorf("drew %q", draws)
	}
}

func FuzzTestCell(f *testing.F) {
	f.Add("for n in random_words(3):\n  expect(asm.add(n, 1), n + 1)")
	f.Add("b = new_array([1], size=1)\nexpect(call(asm.add, b, stack=[b], input='x').stack, b.value[::-1], 'why')")
	f.Fuzz(func(t *testing.T, source string) {
		if report := runTest(t.Context(), source); len(report.Failures) != min(report.Failed, MaxFailures) {
			t.Errorf("%d failures are listed of %d", len(report.Failures), report.Failed)
		}
	})
}
