package view

import (
	"strings"

	"asmbook/machine/diagnostic"
)

// maxSource is the most characters of a source line that are shown.
const maxSource = 72

// commentStart finds where a line's comment begins, in any dialect. It decides
// only what is drawn faint or left out, so a likely answer is enough.
func commentStart(text string) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'' && strings.Contains(rest[1:min(len(rest), 4)], "'"):
			quote = c
		case c == ';', c == '@', strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
			return i
		case c == '#' && !takesOperand(text[:i]):
			return i
		}
	}
	return len(text)
}

// takesOperand reports whether a # after this text would mark an immediate.
// No ARM operand has a dollar sign, and none follows another without a comma.
func takesOperand(before string) bool {
	before = strings.ToLower(strings.TrimSpace(before))
	if before == "" || strings.Contains(before, "$") || strings.HasSuffix(before, ":") {
		return false
	}
	last := before[strings.LastIndexAny(before, " \t,:")+1:]
	switch last {
	case "", "lsl", "lsr", "asr", "ror", "asl", "svc", "swi", "bkpt", "udf", "dmb", "dsb", "isb":
		return true
	}
	return strings.HasPrefix(last, "svc") || strings.HasPrefix(last, "swi")
}

// statement returns a line's code, without its indentation and comment.
func statement(place diagnostic.Place) string {
	code := strings.TrimSpace(place.Text[:commentStart(place.Text)])
	return clip(squeeze(code), maxSource)
}

// instruction returns the statement that starts at a place, and so no label before it.
func instruction(place diagnostic.Place) string {
	place.Text = place.Text[min(max(place.Column, 1)-1, len(place.Text)):]
	return statement(place)
}

// squeeze turns each run of blanks outside a string into one space.
func squeeze(text string) string {
	code, quoted, found := strings.Cut(text, `"`)
	if !found {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.TrimLeft(squeeze(code)+` "`, " ") + quoted
}

// excerpt returns lines as they were written, less the indentation that they
// share, with their comments faint.
func excerpt(places []diagnostic.Place) []Line {
	texts, indent := make([]string, len(places)), maxSource
	for i, place := range places {
		texts[i] = strings.TrimRight(expandTabs(clip(place.Text, MaxText)), " \r")
		if texts[i] != "" {
			indent = min(indent, len(texts[i])-len(strings.TrimLeft(texts[i], " ")))
		}
	}
	lines := make([]Line, len(places))
	for i, text := range texts {
		text = clip(text[min(indent, len(text)):], maxSource)
		comment := commentStart(text)
		lines[i] = Say(Code, text[:comment]).Add(Code|Faint, text[comment:])
	}
	return lines
}

// where names a line, or nothing if it is nowhere.
func where(place diagnostic.Place) Line {
	if !place.Known() {
		return nil
	}
	return Say(Faint, place.String())
}
