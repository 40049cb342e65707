package inspect_test

import (
	"flag"
	"testing"

	"asmbook/kernel/view"
	"asmbook/kernel/workspace"
	"asmbook/kernel/workspace/workspacetest"
)

var update = flag.Bool("update", false, "rewrite what the transcripts show")

// A notebook runs cells, and returns what they show.
type notebook struct {
	testing.TB
	*workspace.Workspace
	count int
}

func open(t testing.TB, machine string) *notebook {
	t.Helper()
	w, err := workspace.New(workspace.Options{Machine: machine})
	if err != nil {
		t.Fatal(err)
	}
	return &notebook{TB: t, Workspace: w}
}

func (n *notebook) run(code string) view.Blocks {
	n.count++
	result := n.Execute(n.Context(), workspace.Request{Code: code, Count: n.count})
	return append(result.Blocks, view.Diagnostics(result.Errors))
}

func TestTranscripts(t *testing.T) { workspacetest.Run(t, "testdata/*.txtar", *update) }
