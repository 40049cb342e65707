package ipynb

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"asmbook/internal/testtool"
	"asmbook/machine/diagnostic"
)

const awkward = `{"nbformat": 4, "nbformat_minor": 5,
"metadata": {"élan": {"big": 12345678901234567890, "points": 2.0, "none": null, "empty": [], "<&>": {}}},
"cells": [
 {"cell_type": "markdown", "id": "a", "metadata": {"tags": ["x", {}]}, "source": "one\r\ntwo\rthree\u2028\\u2028\f\b\u007f😀",
  "attachments": {"a.png": {"image/png": "AAAA\n"}, "b.svg": {"image/svg+xml": "<svg>\n</svg>"}}},
 {"cell_type": "raw", "id": "b", "metadata": {}, "source": []},
 {"cell_type": "code", "id": "c", "metadata": {"nbgrader": {"points": 1.5}}, "source": ["MOV ", "R0, #1\nBX LR\n"], "execution_count": 3,
  "outputs": [{"output_type": "stream", "name": "stdout", "text": "a\nb"},
   {"output_type": "display_data", "metadata": {}, "data": {"text/html": "<b>\n</b>", "application/json": ["not", "lines"]}},
   {"output_type": "error", "ename": "e", "evalue": "v", "traceback": ["one\ntwo", "three"]}]},
 {"cell_type": "code", "id": "d", "metadata": {}, "source": "", "execution_count": null, "outputs": [], "future": true}]}`

func rewrite(t *testing.T, file string) string {
	t.Helper()
	notebook, err := Read(strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	data, err := notebook.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestWritesWhatNbformatWrites(t *testing.T) {
	const script = "import sys, nbformat.v4 as v; sys.stdout.buffer.write(v.writes(v.reads(sys.stdin.buffer.read())).encode() + b'\\n')"
	want := testtool.Feed(t, awkward, "", testtool.Python(t, "nbformat"), "-c", script)
	if diff := cmp.Diff(want, rewrite(t, awkward)); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsEditorsSaveThemReadAlike(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(awkward)
	for _, file := range []string{"\ufeff" + awkward, strings.ReplaceAll(awkward, "\n", "\r\n"), wide} {
		if diff := cmp.Diff(rewrite(t, awkward), rewrite(t, file)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for _, c := range []struct {
		file, says string
		name       diagnostic.Name
	}{
		{"", "empty", diagnostic.BadFile},
		{"MOV R0, #1", "damaged", diagnostic.BadFile},
		{awkward[:200], "damaged", diagnostic.BadFile},
		{awkward + awkward, "after", diagnostic.BadFile},
		{`[]`, "version 4", diagnostic.BadFile},
		{`{"nbformat": 3}`, "version 4", diagnostic.BadFile},
		{`{"nbformat": 4, "cells": 7}`, `"cells"`, diagnostic.BadFile},
		{`{"nbformat": 4, "cells": [null]}`, "cell 1", diagnostic.BadFile},
		{"{\n\"cells\": [\n<<<<<<< HEAD\n", "line 3", diagnostic.BadFile},
		{`["\"", ` + strings.Repeat("0,", MaxValues) + "0]", "lines", diagnostic.TooLarge},
		{strings.Repeat(" ", MaxSize+1), "32 MiB", diagnostic.TooLarge},
		{`{"a":` + strings.Repeat("[", 2*MaxNesting) + strings.Repeat("]", 2*MaxNesting) + "}", "nested", diagnostic.TooLarge},
	} {
		_, err := Read(strings.NewReader(c.file))
		if d, ok := errors.AsType[*diagnostic.Diagnostic](err); !ok || d.Name != c.name || !strings.Contains(d.Message, c.says) {
			t.Errorf("%.40q gave %v, want %s and %q", c.file, err, c.name, c.says)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(awkward))
	f.Add([]byte(`{"nbformat":4,"cells":[{"cell_type":"code","source":"","outputs":[{"data":1}],"attachments":{"a":2}}]}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := Read(bytes.NewReader(file)); err != nil {
			return
		}
		if once := rewrite(t, string(file)); once != rewrite(t, once) {
			t.Errorf("writing again changes %s", once)
		}
	})
}
