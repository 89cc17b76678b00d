package regress

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/client/pgregress"
)

// example is a block of SQL in the docs, and the block of its output if one follows.
var example = regexp.MustCompile("(?ms)^```sql\n(.*?)^```\n(?:\n```output\n(.*?)^```\n)?")

// filesDir stands for an empty directory.
const filesDir = "/srv/files"

// TestDocs runs each page's examples in order, in one database on 3 segments. A
// statement may fail only if a comment on its line says "error".
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	top, _ := filepath.Glob("../*.md")
	for _, page := range append(pages, top...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			const endOfBlock = "\\echo\n"
			blocks := example.FindAllStringSubmatch(readFile(t, page), -1)
			dir := t.TempDir()
			var script strings.Builder
			for _, block := range blocks {
				script.WriteString(strings.ReplaceAll(block[1], filesDir, dir) + endOfBlock)
			}
			output := ""
			for _, s := range runExamples(t, script.String()) {
				if output += strings.ReplaceAll(s.Output, dir, filesDir); !strings.HasSuffix(s.Input, endOfBlock) {
					continue
				}
				if want := blocks[0][2]; want != "" && squeeze(output) != squeeze(want) {
					t.Errorf("%s\ngot\n%s\nwant\n%s", blocks[0][1], output, want)
				}
				output, blocks = "", blocks[1:]
			}
			if len(blocks) > 0 {
				t.Errorf("an example lacks its semicolon:\n%s", blocks[0][1])
			}
		})
	}
}

var rule = regexp.MustCompile(`-{2,}`)

// squeeze takes out what depends on the width of a column.
func squeeze(text string) string {
	return strings.Join(strings.Fields(rule.ReplaceAllString(text, "--")), " ")
}

func TestExampleScripts(t *testing.T) {
	scripts, _ := filepath.Glob("../examples/*.sql")
	if len(scripts) == 0 {
		t.Fatal("no examples")
	}
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) { runExamples(t, readFile(t, script)) })
	}
}

func runExamples(t *testing.T, script string) []pgregress.Step {
	steps, err := pgregress.Scratch(3).Run(t.Context(), script)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range steps {
		if s.Failed != strings.Contains(s.Input, "; -- error") {
			t.Errorf("%s%s", s.Input, s.Output)
		}
	}
	return steps
}
