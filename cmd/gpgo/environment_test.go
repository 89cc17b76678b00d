package main

import (
	"strings"
	"testing"
)

func TestCommandLineBeatsEnvironment(t *testing.T) {
	t.Setenv("GPGO_SEGMENTS", "5")
	t.Setenv("GPGO_TUPLES_ONLY", "true")
	var out strings.Builder
	mustSucceed(t, runCommand(t.Context(), &out, "sql", "--data", t.TempDir(), "--segments", "4", "-Ac", "show gpgo.segments"))
	if out.String() != "4\n" {
		t.Errorf("got %q", &out)
	}
}
