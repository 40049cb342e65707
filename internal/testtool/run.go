package testtool

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

// Run runs a program in a folder, or in the test's own if that is "", and
// returns what it prints.
func Run(t testing.TB, folder, program string, arguments ...string) string {
	t.Helper()
	return Feed(t, "", folder, program, arguments...)
}

// Feed is Run with text for the program to read. The test fails if the program does.
func Feed(t testing.TB, input, folder, program string, arguments ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), Program(t, program), arguments...)
	command.Dir, command.Stdin, command.Stderr = folder, strings.NewReader(input), &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s\n%.2000s\n%.2000s", command, err, &complaints, printed, input)
	}
	return string(printed)
}

// Unicorn gives a job to a Python script that drives the Unicorn emulator, and
// returns its reply. Both travel as JSON.
func Unicorn[Reply any](t testing.TB, script string, job any) (reply Reply) {
	t.Helper()
	request, err := json.Marshal(job)
	if err == nil {
		err = json.Unmarshal([]byte(Feed(t, string(request), "", Python(t, "unicorn"), script)), &reply)
	}
	if err != nil {
		t.Fatal(err)
	}
	return reply
}
