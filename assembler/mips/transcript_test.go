package mips_test

import (
	"flag"
	"testing"

	"asmbook/kernel/workspace/workspacetest"
)

var update = flag.Bool("update", false, "rewrite the transcripts' output")

func TestTranscripts(t *testing.T) { workspacetest.Run(t, "testdata/*.txtar", *update) }
