package assembler

import (
	"strings"
)

// editor returns the function that puts values in for parameters.
func (style macroStyle) editor(values map[string]string) func(string) string {
	find := [...]func(string) (int, int){gnuMacro: gnuParameter, keilMacro: keilParameter, marsMacro: marsParameter}[style]
	return func(text string) string {
		var edited strings.Builder
		for text != "" && edited.Len() <= MaxLineBytes {
			name, size := find(text)
			value, ok := values[text[:name]]
			if !ok && text[:size] != `\()` {
				value = text[:size]
			}
			edited.WriteString(value)
			text = text[size:]
		}
		return edited.String()
	}
}

// Each of these looks at the start of text. It returns the length of what may
// be a parameter's name, and the length of all that the value would replace.

func gnuParameter(text string) (name, size int) {
	switch {
	case text[0] != '\\':
		size = plainUntil(text, `\`)
	case strings.HasPrefix(text, `\()`):
		size = len(`\()`)
	case strings.HasPrefix(text, `\@`), strings.HasPrefix(text, `\\`):
		size = 2
	default:
		size = 1 + wordSize(text[1:], "")
	}
	return size, size
}

func keilParameter(text string) (name, size int) {
	if text[0] != '$' {
		size = plainUntil(text, "$")
		return size, size
	}
	name = 1 + wordSize(text[1:], "")
	if strings.HasPrefix(text[name:], ".") {
		return name, name + 1
	}
	return name, name
}

func marsParameter(text string) (name, size int) {
	switch text[0] {
	case '"':
		size = max(closingQuote(text, 1, `"`), 1)
	case '\'':
		size = min(len("'c'"), len(text))
	case '%':
		size = 1 + wordSize(text[1:], ".$")
	default:
		size = max(wordSize(text, ".$"), 1)
	}
	return size, size
}

func plainUntil(text, mark string) int {
	plain, _, _ := strings.Cut(text, mark)
	return len(plain)
}

// wordSize returns the length of the name that text starts with.
func wordSize(text, alsoAllowed string) int {
	for i, c := range []byte(text) {
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && (c < '0' || c > '9') && c != '_' && strings.IndexByte(alsoAllowed, c) < 0 {
			return i
		}
	}
	return len(text)
}
