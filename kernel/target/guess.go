package target

import (
	"regexp"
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

// sampleSize is how much of each text is searched for clues.
const sampleSize = 32 << 10

// Guess returns the machines that source texts may be meant for, the likeliest
// first. There are several only if it takes assembling the texts to tell.
func Guess(texts ...string) []*Target {
	var sample strings.Builder
	for _, text := range texts {
		sample.WriteString(text[:min(len(text), sampleSize)] + "\n")
	}
	p := patterns()
	code := p.comment.ReplaceAllString(strings.ToLower(strings.ReplaceAll(sample.String(), "\r", "\n")), "")
	count := func(clue *regexp.Regexp) int { return len(clue.FindAllStringIndex(code, -1)) }
	switch mips, arm := count(p.mipsRegister), count(p.armRegister); {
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
