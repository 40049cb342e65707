package target

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// clues are the marks by which source text gives its machine away.
type clues struct {
	comment, armRegister, mipsRegister *regexp.Regexp
	waterloo, mars, onlyWords          *regexp.Regexp
	profileM, profileA, thumb          *regexp.Regexp
}

var patterns = sync.OnceValue(func() clues {
	return clues{
		comment:      regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|(?s:/\*.*?\*/)|(?m:(?:[;@]|//|^\s*#|#[\s#]).*)`),
		armRegister:  regexp.MustCompile(`[\s,\[{%](?:r\d\d?|lr|pc)\b`),
		mipsRegister: regexp.MustCompile(`\$(?:\d\d?|[atsvkf]\d\d?|zero|sp|ra|fp|gp)\b|\bsyscall\b`),
		waterloo:     regexp.MustCompile(`\blis\s+\$|\.import\b|\.export\b`),
		mars:         regexp.MustCompile(`\$[a-z]|\bsyscall\b|\.(?:text|data|globl)\b`),
		onlyWords:    regexp.MustCompile(`\A(?:\s*(?:\w+:\s*)*\.word[ \t]+-?\w+)+[\s\w:]*\z`),
		profileM:     regexp.MustCompile(`\.cpu\s+cortex-m|\.arch\s+armv\w+-m|\breset_handler\b|\b__main\b`),
		profileA:     regexp.MustCompile(`\.cpu\s+(?:cortex-a|arm)|\.arch\s+armv\w+-a|\.arm\b|\.code\s+32|\bcode32\b|(?m:^\s*arm\s*$)`),
		thumb:        regexp.MustCompile(`\.thumb|\.code\s+16|(?m:^\s*thumb\s*$)`),
	}
})

// How much of each text is searched for clues: at first, and if that leaves any doubt.
const (
	glanceSize = 2 << 10
	sampleSize = 32 << 10
)

// enoughRegisters is the lead that one family's registers need for a glance to settle it.
const enoughRegisters = 8

// Guess returns the machines that source texts may be meant for, the likeliest
// first. There are several only if it takes assembling the texts to tell.
func Guess(texts ...string) []*Target {
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > sampleSize }) {
		if s := sampleOf(texts, glanceSize); s.settles() {
			return s.targets()
		}
	}
	return sampleOf(texts, sampleSize).targets()
}

// A sample is the start of some texts, in lower case and without comments.
type sample struct {
	code      string
	mips, arm int // mentions of registers
}

func sampleOf(texts []string, size int) sample {
	var starts strings.Builder
	for _, text := range texts {
		starts.WriteString(text[:min(len(text), size)] + "\n")
	}
	p := patterns()
	code := p.comment.ReplaceAllString(strings.ToLower(strings.ReplaceAll(starts.String(), "\r", "\n")), "")
	count := func(clue *regexp.Regexp) int { return len(clue.FindAllStringIndex(code, -1)) }
	return sample{code, count(p.mipsRegister), count(p.armRegister)}
}

// settles reports whether the sample shows both a family and which of its machines.
func (s sample) settles() bool {
	p := patterns()
	if s.mips >= s.arm+enoughRegisters {
		return p.waterloo.MatchString(s.code) || p.mars.MatchString(s.code)
	}
	return s.arm >= s.mips+enoughRegisters && (p.profileA.MatchString(s.code) || p.profileM.MatchString(s.code) || p.thumb.MatchString(s.code))
}

func (s sample) targets() []*Target {
	switch p, code, mips, arm := patterns(), s.code, s.mips, s.arm; {
	case mips > arm && p.waterloo.MatchString(code):
		return only("cs241")
	case mips > arm && p.mars.MatchString(code):
		return only("mips")
	case mips > arm:
		return only("cs241", "mips")
	case arm == 0 && p.onlyWords.MatchString(code): // the course's first programs are written in machine code
		return only("cs241", "arm")
	case p.profileA.MatchString(code):
		return only("arm")
	case p.profileM.MatchString(code) || p.thumb.MatchString(code):
		return only("cortex-m", "arm")
	case arm == 0:
		return only("arm", "cortex-m", "mips", "cs241")
	}
	return only("arm", "cortex-m")
}

func only(names ...string) (targets []*Target) {
	for _, name := range names {
		t, _ := Named(name)
		targets = append(targets, t)
	}
	return targets
}
