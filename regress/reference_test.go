package regress

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/sql/function"
)

func documented() []*function.Function {
	return slices.DeleteFunc(function.All(), func(fn *function.Function) bool { return fn.Topic == "" })
}

func TestFunctionExamples(t *testing.T) { checkFunctionExamples(t, pgregress.Scratch(3)) }

func checkFunctionExamples(t *testing.T, target pgregress.Target) {
	err := target.WithConnection(t.Context(), func(conn *pgconn.PgConn) error {
		for _, fn := range documented() {
			e := fn.Example
			results, err := conn.Exec(t.Context(), "BEGIN; "+e.Setup+"; SELECT "+e.SQL).ReadAll()
			if err != nil {
				t.Errorf("%s: %v", e.SQL, err)
			} else if got := joinRows(results[len(results)-1].Rows); got != e.Want {
				t.Errorf("%s: got %q, want %q", e.SQL, got, e.Want)
			}
			if err := conn.Exec(t.Context(), "ROLLBACK").Close(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func joinRows(rows [][][]byte) string {
	lines := make([][]byte, len(rows))
	for i, row := range rows {
		lines[i] = bytes.Join(row, []byte("|"))
	}
	return string(bytes.Join(lines, []byte("; ")))
}

const referenceHeader = `# Functions and operators

Generated from the registry by ` + "`go test ./regress -run Reference -rewrite`" + `. Each example follows SELECT, and is
tested on gpgo and on PostgreSQL; a semicolon separates the rows of its result. [Supported SQL](compatibility.md)
lists what differs from PostgreSQL.
`

func TestFunctionReference(t *testing.T) {
	const path = "../docs/functions.md"
	code := func(text string) string {
		if text == "" {
			return ""
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	topics := map[string]string{}
	for _, fn := range documented() {
		var names, signatures []string
		for _, name := range append([]string{fn.Name}, fn.Aliases...) {
			names = append(names, code(name))
		}
		for _, o := range fn.Overloads {
			signatures = append(signatures, signature(o))
		}
		topics[fn.Topic] += fmt.Sprintf("| %s | %s<br><sub>%s</sub> | %s | %s |\n",
			strings.Join(names, ", "), fn.Doc, strings.Join(signatures, "; "), code(fn.Example.SQL), code(fn.Example.Want))
	}
	page := referenceHeader
	for _, topic := range slices.Sorted(maps.Keys(topics)) {
		page += "\n## " + topic + "\n\n| Name | Meaning and types | Example | Result |\n|---|---|---|---|\n" + topics[topic]
	}
	if *rewrite {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readFile(t, path) != page {
		t.Error("docs/functions.md is out of date: run go test ./regress -run Reference -rewrite")
	}
}

func signature(o function.Overload) string {
	var args []string
	for _, t := range append(slices.Clone(o.Args), o.Result) {
		if name, isArray := strings.CutPrefix(t.Name, "_"); isArray {
			args = append(args, name+"[]")
		} else {
			args = append(args, name)
		}
	}
	result, args := args[len(o.Args)], args[:len(o.Args)]
	for i := range o.Defaults {
		args[len(args)-1-i] += "?"
	}
	if o.Variadic {
		args[len(args)-1] += "…"
	}
	if o.Rows != nil {
		result = "set of " + result
	}
	return "(" + strings.Join(args, ", ") + ") → " + result
}
