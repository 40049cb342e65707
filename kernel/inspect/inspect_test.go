package inspect_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"asmbook/kernel/view"
	"asmbook/kernel/workspace"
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

// TestTranscripts plays each file under testdata on the machine that its folder names.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no transcripts:", err)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			want, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := txtar.Format(replayed(open(t, filepath.Base(filepath.Dir(path))), want))
			if *update {
				err = os.WriteFile(path, got, 0o644)
			} else if diff := cmp.Diff(string(txtar.Format(want)), string(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func replayed(n *notebook, transcript *txtar.Archive) *txtar.Archive {
	got := &txtar.Archive{Comment: transcript.Comment}
	for _, file := range transcript.Files {
		if file.Name == "cell" {
			got.Files = append(got.Files, file, txtar.File{Name: "shows", Data: []byte(view.Text(n.run(string(file.Data))))})
		}
	}
	return got
}
