package regress

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the top folders. Each imports only itself and those after it; "" is package gpgo.
// Tests may import any. As regress comes first, nothing else does, and the binary links none of it.
var layers = []string{"regress", "cmd", "client", "", "console", "load", "wire", "replication", "session", "lake", "source", "executor", "optimizer", "storage", "format", "distribution", "sql", "internal"}

// sources returns the package clause and imports of each Go file but the tests, by its path in the project.
func sources(t *testing.T) map[string]*ast.File {
	files := map[string]*ast.File{}
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (len(name) > 1 && name[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files[name], err = parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly|parser.ParseComments)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func TestImportOrder(t *testing.T) {
	for name, file := range sources(t) {
		folder, _, nested := strings.Cut(name, "/")
		if !nested {
			folder = ""
		}
		if !slices.Contains(layers, folder) {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			rest, ours := strings.CutPrefix(imported+"/", "github.com/gpgo/gpgo/")
			if top, _, _ := strings.Cut(rest, "/"); ours && slices.Index(layers, top) < slices.Index(layers, folder) {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	}
}

// Only package gpgo is promised to users, so every other that they could import must say that it is not.
func TestInsidePackagesSaySo(t *testing.T) {
	docs := map[string]string{}
	for name, file := range sources(t) {
		if file.Name.Name != "main" {
			docs[path.Dir(name)] += file.Doc.Text()
		}
	}
	for dir, doc := range docs {
		if !strings.Contains(doc, "the engine's inside") {
			t.Errorf("the doc of %s does not say that it is part of the engine's inside", dir)
		}
	}
}
