package libc

import (
	"bytes"

	"asmbook/machine/diagnostic"
)

func stdioFunctions() []Function {
	return []Function{
		{"printf iprintf", "format, ...", "prints values as the format says, and returns how many bytes that was", 1, printf},
		{"fprintf", "stream, format, ...", "is printf to stdout or stderr", 1, fprintf},
		{"sprintf", "buffer, format, ...", "is printf into a buffer", 1, func(c *Call) { c.printInto(c.Word(), unlimited, c.format()) }},
		{"snprintf", "buffer, size, format, ...", "is sprintf, storing at most size bytes", 1, func(c *Call) { c.printInto(c.Word(), c.Word(), c.format()) }},
		{"vprintf", "format, list", "is printf with a va_list", 1, func(c *Call) { c.printCounted(c.formatList()) }},
		{"vfprintf", "stream, format, list", "is fprintf with a va_list", 1, func(c *Call) { c.stream(); c.printCounted(c.formatList()) }},
		{"vsprintf", "buffer, format, list", "is sprintf with a va_list", 1, func(c *Call) { c.printInto(c.Word(), unlimited, c.formatList()) }},
		{"vsnprintf", "buffer, size, format, list", "is snprintf with a va_list", 1, func(c *Call) { c.printInto(c.Word(), c.Word(), c.formatList()) }},
		{"__printf_chk", "flag, format, ...", "is printf", 1, func(c *Call) { c.skip(1); printf(c) }},
		{"__fprintf_chk", "stream, flag, format, ...", "is fprintf", 1, func(c *Call) { c.stream(); c.skip(1); printf(c) }},
		{"__sprintf_chk", "buffer, flag, room, format, ...", "is sprintf", 1, func(c *Call) { c.printInto(c.Word(), unlimited, c.unfortified().format()) }},
		{"__snprintf_chk", "buffer, size, flag, room, format, ...", "is snprintf", 1, func(c *Call) { c.printInto(c.Word(), c.Word(), c.unfortified().format()) }},
		{"__vfprintf_chk", "stream, flag, format, list", "is vfprintf", 1, func(c *Call) { c.stream(); c.skip(1); c.printCounted(c.formatList()) }},
		{"__vsprintf_chk", "buffer, flag, room, format, list", "is vsprintf", 1, func(c *Call) { c.printInto(c.Word(), unlimited, c.unfortified().formatList()) }},
		{"__vsnprintf_chk", "buffer, size, flag, room, format, list", "is vsnprintf", 1, func(c *Call) { c.printInto(c.Word(), c.Word(), c.unfortified().formatList()) }},
		{"puts", "string", "prints a string and a newline", 1, func(c *Call) { c.printCounted(append(c.String(c.Word()), '\n')) }},
		{"fputs", "string, stream", "prints a string", 1, fputs},
		{"putchar", "c", "prints a character", 1, func(c *Call) { c.putCharacter(c.Word()) }},
		{"fputc putc _IO_putc", "c, stream", "prints a character", 1, func(c *Call) { b := c.Word(); c.stream(); c.putCharacter(b) }},
		{"fwrite", "data, size, count, stream", "prints size × count bytes", 1, fwrite},
		{"perror", "string", "prints a string and the reason for the last failure", 0, perror},
		{"write", "descriptor, data, size", "prints bytes", 1, func(c *Call) { c.returnCount(c.WriteFile(c.Word(), c.Word(), c.Word())) }},

		{"scanf __isoc99_scanf __isoc23_scanf", "format, ...", "reads values into the addresses given, and returns how many, or -1 at the end of input", 1, scanf},
		{"fscanf __isoc99_fscanf __isoc23_fscanf", "stream, format, ...", "is scanf from stdin", 1, func(c *Call) { c.stream(); scanf(c) }},
		{"sscanf __isoc99_sscanf __isoc23_sscanf", "string, format, ...", "is scanf from a string", 1, func(c *Call) { c.Return(c.scan(&cursor{&c.Guest, c.Word()})) }},
		{"getchar", "", "reads a character, or returns -1 at the end of input", 1, getchar},
		{"fgetc getc _IO_getc", "stream", "is getchar", 1, func(c *Call) { c.stream(); getchar(c) }},
		{"ungetc", "c, stream", "puts back the character just read", 1, ungetc},
		{"fgets", "buffer, size, stream", "reads a line with its newline, or returns 0 at the end of input", 1, fgets},
		{"gets", "buffer", "reads a line without its newline, or returns 0 at the end of input", 1, gets},
		{"fread", "buffer, size, count, stream", "reads size × count bytes, and returns how many items it read", 1, fread},
		{"feof", "stream", "returns non-zero if no input is left", 1, func(c *Call) { c.stream(); c.ReturnBool(newScanner(keyboard{&c.Guest}).atEnd()) }},
		{"read", "descriptor, buffer, size", "reads at most a line, and returns its length", 1, func(c *Call) { c.returnCount(c.ReadFile(c.Word(), c.Word(), c.Word())) }},

		{"fflush setbuf setvbuf ferror", "stream", "returns 0, since nothing is buffered", 1, succeed},
		{"fclose close", "stream", "returns 0", 1, succeed},
		{"fopen", "name, mode", "returns 0, since the C library has no files", 1, func(c *Call) { c.setErrno(noSuchFile); c.Return(0) }},
		{"open", "name, flags", "returns -1, since the C library has no files", 1, func(c *Call) { c.setErrno(noSuchFile); c.Return(endOfFile) }},
	}
}

func succeed(c *Call) { c.Return(0) }

// stream takes an argument that must be stdin, stdout or stderr. All three are the console.
func (c *Call) stream() {
	file := c.Word()
	offset := file - c.library.Data
	if offset-filesOffset < 4*streams {
		return
	}
	advice := "Pass the word that is stored at stdin, stdout or stderr. The C library has no files, so fopen returns 0."
	if offset-pointersOffset < 4*streams {
		advice = "That is the address of the variable that holds the stream. Load the word at that address, and pass that."
	}
	c.Fail(diagnostic.Errorf(diagnostic.BadAddress, "%s needs a stream, and 0x%08X is not one", c.name, file).Advisef("%s", advice))
}

func (c *Call) returnCount(count uint32, ok bool) {
	if !ok {
		c.setErrno(badFile)
		count = endOfFile
	}
	c.Return(count)
}

func printf(c *Call) { c.printCounted(c.format()) }

func fprintf(c *Call) {
	c.stream()
	printf(c)
}

// formatList is format with its values in a va_list, which points at the next of them.
func (c *Call) formatList() []byte {
	format := c.String(c.Word())
	c.stack = c.Word()
	c.registers = nil
	return c.formatWith(string(format))
}

// unfortified passes over the two arguments that _FORTIFY_SOURCE adds before a format.
func (c *Call) unfortified() *Call {
	c.skip(2)
	return c
}

func (c *Call) printCounted(text []byte) {
	c.Print(text)
	c.Return(uint32(len(text)))
}

func (c *Call) printInto(buffer, size uint32, text []byte) {
	if size > 0 {
		c.WriteString(buffer, text[:min(uint32(len(text)), size-1)])
	}
	c.Return(uint32(len(text)))
}

func (c *Call) putCharacter(character uint32) {
	c.Print([]byte{byte(character)})
	c.Return(character & 0xFF)
}

func fputs(c *Call) {
	text := c.String(c.Word())
	c.stream()
	c.Print(text)
	c.Return(1)
}

// product multiplies sizes without wrapping round.
func product(size, count uint32) uint32 { return uint32(min(uint64(size)*uint64(count), unlimited)) }

func fwrite(c *Call) {
	data, size, count := c.Word(), c.Word(), c.Word()
	c.stream()
	c.Print(c.Read(data, product(size, count)))
	c.Return(product(size, count) / max(size, 1))
}

func perror(c *Call) {
	if label := c.Word(); label != 0 && c.Byte(label) != 0 {
		c.Print(append(c.String(label), ": "...))
	}
	reasons := map[uint32]string{
		0: "Success", noSuchFile: "No such file or directory", badFile: "Bad file descriptor",
		noMemory: "Cannot allocate memory", outOfRange: "Numerical result out of range",
	}
	reason, known := reasons[c.Load(c.library.Data+errnoOffset)]
	if !known {
		reason = "Unknown error"
	}
	c.Print([]byte(reason + "\n"))
}

func scanf(c *Call) { c.Return(c.scan(keyboard{&c.Guest})) }

func getchar(c *Call) { c.Return(c.InputCharacter()) }

func ungetc(c *Call) {
	character := c.Word()
	c.stream()
	c.Return(character)
	if character == endOfFile {
		return
	}
	c.Fail(c.Machine.UnreadByte())
	if b, ok := (keyboard{&c.Guest}).peek(); !ok || b != byte(character) {
		c.Fail(diagnostic.Errorf(diagnostic.NotEmulated, "ungetc can only put back the character that was just read"))
	}
}

func fgets(c *Call) {
	buffer, size := c.Word(), int32(c.Word())
	c.stream()
	line := c.InputLine(uint32(max(size, 1) - 1))
	c.returnLine(buffer, line, len(line) > 0 || size == 1)
}

func gets(c *Call) {
	line := c.InputLine(unlimited)
	c.returnLine(c.Word(), bytes.TrimSuffix(line, []byte("\n")), len(line) > 0)
}

func (c *Call) returnLine(buffer uint32, line []byte, ok bool) {
	if !ok {
		c.Return(0)
		return
	}
	c.WriteString(buffer, line)
	c.Return(buffer)
}

func fread(c *Call) {
	buffer, size, count := c.Word(), c.Word(), c.Word()
	c.stream()
	s := newScanner(keyboard{&c.Guest})
	s.limit = int(min(product(size, count), MaxTransfer))
	data := s.acceptRun(anyByte)
	c.Write(buffer, data)
	c.Return(uint32(len(data)) / max(size, 1))
}
