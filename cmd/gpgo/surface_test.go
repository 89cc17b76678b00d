package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
)

var extend = flag.Bool("extend", false, "add what is new to the record of the public surface")

// TestPublicSurface holds gpgo to what it has promised. The record may only grow:
// a line that is gone would break a program that was written against a release.
func TestPublicSurface(t *testing.T) {
	const path = "testdata/surface.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	current := slices.Concat(goSurface(t), commandSurface(), sqlSurface())
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("promised, and gone: %s", line)
		}
	}
	for _, line := range current {
		if slices.Contains(recorded, line) {
			continue
		}
		if recorded = append(recorded, line); !*extend {
			t.Errorf("new: %s\nTo promise it, run go test ./cmd/gpgo -run PublicSurface -extend", line)
		}
	}
	if slices.Sort(recorded); *extend {
		if err := os.WriteFile(path, []byte(strings.Join(recorded, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// goSurface lists what package gpgo exports.
func goSurface(t *testing.T) (lines []string) {
	paths, _ := filepath.Glob("../../*.go")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(positions, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	exported, err := doc.NewFromFiles(positions, files, "gpgo")
	if err != nil {
		t.Fatal(err)
	}
	funcs, values := exported.Funcs, slices.Concat(exported.Consts, exported.Vars)
	for _, named := range exported.Types {
		funcs, values = slices.Concat(funcs, named.Funcs, named.Methods), slices.Concat(values, named.Consts, named.Vars)
		lines = append(lines, "go type "+named.Name)
		if fields, ok := named.Decl.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType); ok {
			for _, f := range fields.Fields.List {
				for _, name := range f.Names {
					lines = append(lines, fmt.Sprintf("go field %s.%s %s", named.Name, name, types.ExprString(f.Type)))
				}
			}
		}
	}
	for _, f := range funcs {
		name := strings.TrimPrefix(f.Recv+"."+f.Name, ".")
		lines = append(lines, fmt.Sprintf("go func %s(%s) (%s)", name, typeList(f.Decl.Type.Params), typeList(f.Decl.Type.Results)))
	}
	for _, group := range values {
		for _, name := range group.Names {
			lines = append(lines, fmt.Sprintf("go %s %s", group.Decl.Tok, name))
		}
	}
	return lines
}

func typeList(fields *ast.FieldList) string {
	var list []string
	for i := 0; fields != nil && i < len(fields.List); i++ {
		for range max(len(fields.List[i].Names), 1) {
			list = append(list, types.ExprString(fields.List[i].Type))
		}
	}
	return strings.Join(list, ", ")
}

func commandSurface() (lines []string) {
	for _, cmd := range rootCommand().Commands() {
		lines = append(lines, "command "+cmd.Name())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("command %s --%s %s, by default %q", cmd.Name(), f.Name, f.Value.Type(), f.DefValue))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("command %s -%s for --%s", cmd.Name(), f.Shorthand, f.Name))
			}
		})
	}
	return lines
}

// sqlSurface lists the settings, and the system catalogs with the OIDs by which users' views store them.
func sqlSurface() (lines []string) {
	for _, d := range settings.All() {
		lines = append(lines, fmt.Sprintf("setting %s %s", d.Name, d.Type))
	}
	builtin := system.Catalog()
	for _, view := range catalog.All[*catalog.View](builtin) {
		lines = append(lines, fmt.Sprintf("relation %s.%s %d", builtin.Object(view.Schema).Head().Name, view.Name, view.OID))
	}
	return lines
}
