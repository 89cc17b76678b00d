package regress

import (
	"flag"
	"fmt"
	"os"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write expected output and the function reference, rather than fail")

func TestRegressionFiles(t *testing.T) {
	for _, segments := range []int{1, 3} {
		t.Run(fmt.Sprint(segments, "-segments"), func(t *testing.T) { checkFiles(t, Scratch(segments)) })
	}
}

func checkFiles(t *testing.T, target Target) {
	files, err := Files(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if !f.Suits(target) {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			if diff, err := f.Check(t.Context(), target, *rewrite); err != nil {
				t.Fatal(err)
			} else if diff != "" && !*rewrite {
				t.Errorf("- expected, + got\n%s", diff)
			}
		})
	}
}

func TestCompare(t *testing.T) {
	steps := []step{
		{input: "SELECT a;\n", output: "1\n2\n", unordered: true},
		{input: "SELECT a ORDER BY a;\n", output: "1\n2\n"},
		{input: "-- start_ignore\nSELECT now();\n", output: "today\n", ignored: true},
	}
	const ordered, ignored = "SELECT a ORDER BY a;\n", "-- start_ignore\nSELECT now();\nyesterday\n"
	for expected, want := range map[string]string{
		"SELECT a;\n2\n1\n" + ordered + "1\n2\n" + ignored: "",
		"SELECT a;\n2\n1\n" + ordered + "2\n1\n" + ignored: ordered + "- 2\n- 1\n+ 1\n+ 2\n\n",
		"SELECT a;\n1\n" + ordered + "1\n2\n" + ignored:    "SELECT a;\n+ 2\n\n",
		"SELECT a;\n1\n2\n" + ignored:                      ordered + "+ 1\n+ 2\n\n",
	} {
		diff, updated := compare(steps, expected)
		if again, _ := compare(steps, updated); diff != want || again != "" {
			t.Errorf("against %q: got %q, want %q; after rewriting, %q", expected, diff, want, again)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
