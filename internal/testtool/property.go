package testtool

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on the same few cases every time, unless rapid's own flags ask for others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue && f.Value.Set(value) != nil {
			t.Fatalf("cannot set %s", name)
		}
	}
	rapid.Check(t, property)
}
