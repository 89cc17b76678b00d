package regress

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/gpgo/gpgo/client/pgregress"
)

var rewrite = flag.Bool("rewrite", false, "write expected output and the function reference, rather than fail")

func TestRegressionFiles(t *testing.T) {
	for _, segments := range []int{1, 3} {
		t.Run(fmt.Sprint(segments, "-segments"), func(t *testing.T) { checkFiles(t, pgregress.Scratch(segments)) })
	}
}

func checkFiles(t *testing.T, target pgregress.Target) {
	files, err := pgregress.Files(".")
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

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
