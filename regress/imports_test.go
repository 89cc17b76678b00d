package regress

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the top folders. Each imports only itself and those after it; "" is package gpgo.
var layers = []string{"cmd", "regress", "", "wire", "session", "executor", "optimizer", "storage", "distribution", "sql", "internal"}

func TestImportOrder(t *testing.T) {
	root, checked := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && len(path) > 1 && path[0] == '.' {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		folder, _, nested := strings.Cut(path, "/")
		if !nested {
			folder = ""
		}
		if !slices.Contains(layers, folder) {
			t.Errorf("%s is in no layer", path)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if rest, ours := strings.CutPrefix(imported+"/", "github.com/gpgo/gpgo/"); ours {
				checked++
				if top, _, _ := strings.Cut(rest, "/"); slices.Index(layers, top) < slices.Index(layers, folder) {
					t.Errorf("%s imports %s, which is above it", path, imported)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
