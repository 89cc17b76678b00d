package regress

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/gpgo/gpgo/client/pgregress"
)

var rewrite = flag.Bool("rewrite", false, "write expected output and the function reference, rather than fail")

func TestRegressionFiles(t *testing.T) {
	for _, segments := range []int{1, 3} {
		t.Run(fmt.Sprint(segments, "-segments"), func(t *testing.T) { checkFiles(t, pgregress.Scratch(segments)) })
	}
}

func TestSegmentsThatShareGoroutines(t *testing.T) {
	checkFiles(t, pgregress.Scratch(48), "many_keys_sorted_and_grouped", "update_of_distribution_key", "subplans_run_whole_on_each_segment")
}

// checkFiles runs the named files, or else all.
func checkFiles(t *testing.T, target pgregress.Target, names ...string) {
	files, err := pgregress.Files(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if !f.Suits(target) || names != nil && !slices.Contains(names, f.Name) {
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

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
