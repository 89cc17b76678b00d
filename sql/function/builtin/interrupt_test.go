package builtin_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpgo/gpgo/sql/function"
	_ "github.com/gpgo/gpgo/sql/function/builtin"
	_ "github.com/gpgo/gpgo/sql/function/textsearch"
	_ "github.com/gpgo/gpgo/sql/function/xml"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// variants is how many large values each type has. They come in pairs that are hard on each other.
const variants = 4

// largeTexts returns, by type, the text of values of about the given bytes.
func largeTexts(bytes int) map[string][variants]string {
	sequence := func(format string, from int) string {
		items := make([]string, bytes/8)
		for i := range items {
			items[i] = fmt.Sprintf(format, from+i)
		}
		return strings.Join(items, ",")
	}
	a := func(n int) string { return strings.Repeat("a", n) }
	texts := [variants]string{a(bytes), strings.Repeat("é", bytes/4) + "a", "%" + strings.Repeat("a_", bytes/8) + "b%", strings.Repeat("9 ", bytes/2)}
	arrays := [variants]string{
		"{" + sequence("%d", 0) + "}", "{" + sequence("%d", -bytes) + "}", "{" + strings.Repeat("0,", bytes/8) + "0}", "{" + sequence("%d", 1) + "}",
	}
	documents := [variants]string{
		"[" + sequence("%d", 0) + "]", "[" + sequence("%d", 0) + "]", "{" + sequence(`"%d":0`, 0) + "}", "{" + sequence(`"%d":0`, 0) + "}",
	}
	bits := [variants]string{strings.Repeat("0", bytes), strings.Repeat("0", bytes/2) + "1", strings.Repeat("1", bytes), "1"}
	integers := [variants]string{"30000", "1", fmt.Sprint(bytes), "-30000"}
	return map[string][variants]string{
		"text": texts, "bpchar": texts, "varchar": texts, "bytea": texts, "bit": bits, "varbit": bits,
		"_text": arrays, "_int4": arrays, "_int8": arrays, "_float8": arrays, "json": documents, "jsonb": documents,
		"int4": integers, "int8": integers, "int2": {"30000", "1", "2", "-30000"},
		"numeric":  {strings.Repeat("7", 130_000), "1." + strings.Repeat("3", 16_000), "3000.5", strings.Repeat("9", 65_000) + ".5"},
		"jsonpath": {"$[*] ? (@ == $[*] ? (@ < 0))", "$[*] == $[*]", "$.* ? (exists($.** ? (@ > 0)))", "$.keyvalue() ? (@.key == $.keyvalue().key)"},
		"float8":   {"0.5", "1", "2", "3"}, "bool": {"t", "f", "t", "f"}, "interval": {"1 us", "1 day", "1 s", "1 year"},
		"timestamp": {"2000-01-01", "9000-01-01", "1000-01-01", "2000-01-01"}, "timestamptz": {"2000-01-01", "9000-01-01", "1000-01-01", "2000-01-01"},
	}
}

// concrete stands in for a polymorphic type.
func concrete(t types.T) types.T {
	if t.Class != types.ClassPseudo || t.IsRow() {
		return t
	}
	name := "text"
	if strings.HasSuffix(t.Name, "array") && !strings.HasSuffix(t.Name, "nonarray") {
		name = "_text"
	}
	t, _ = types.ByName(name)
	return t
}

// timedContext ends by the clock, however late a timer would run.
type timedContext struct {
	context.Context
	end time.Time
}

func (c timedContext) Err() error {
	if time.Now().After(c.end) {
		return context.DeadlineExceeded
	}
	return nil
}

type env struct{}

func (env) Format() *types.Format { return types.DefaultFormat() }

// largeArguments makes batches in which every row has the same large value.
type largeArguments struct {
	texts   map[string][variants]string
	vectors map[string]*vector.Vector
}

// of returns nil for a type that has no large values.
func (l *largeArguments) of(t types.T, variant int) *vector.Vector {
	key := fmt.Sprint(t.Name, variant)
	if texts, ok := l.texts[t.Name]; ok && l.vectors[key] == nil {
		value, err := t.Parse(nil, []byte(texts[variant]), types.DefaultFormat())
		if err != nil {
			panic(err)
		}
		l.vectors[key] = new(vector.Vector)
		l.vectors[key].Fill(t, value, vector.BatchRows)
		l.vectors[key].Const = false
	}
	return l.vectors[key]
}

// run calls an overload until it is done or fails, as it may on such arguments.
func run(o *function.Overload, c *function.Call, args []*vector.Vector) {
	defer func() { _ = recover() }() // it may need a session
	out := vector.NewBatch(max(len(c.Result.Fields), 1)).Columns
	switch {
	case o.Kernel != nil:
		_ = o.Kernel(c, out[0], args)
	case o.Aggregate != nil:
		accumulator := o.Aggregate.New(c)
		accumulator.Resize(1)
		if accumulator.Add(make([]int32, c.Rows), args) == nil {
			_ = accumulator.Final(0, 1, out[0])
		}
	case o.Rows != nil:
		rows := o.Rows(c)
		for row := 0; row < c.Rows && rows.Start(args, row) == nil; row++ {
			for i, v := range out {
				v.Reset(vector.KindOf(c.Result), 0)
				if c.Result.IsRow() && i < len(c.Result.Fields) {
					v.Reset(vector.KindOf(c.Result.Fields[i].Type), 0)
				}
			}
			if _, err := rows.Next(out, vector.BatchRows); err != nil || c.Ctx.Err() != nil {
				return
			}
		}
	}
}

// processorTime returns what the process has used so far. Unlike the clock, it stands still while other programs run.
func processorTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// TestEveryFunctionCanBeStopped gives each a batch that would take it minutes, or a value that would if it is quadratic.
func TestEveryFunctionCanBeStopped(t *testing.T) {
	bytes, timeout, patience := 64<<10, 200*time.Microsecond, 5*time.Second
	if os.Getenv("GPGO_TEST_LONG") != "" {
		bytes, timeout, patience = 1<<20, 5*time.Millisecond, time.Second
	}
	large := &largeArguments{texts: largeTexts(bytes), vectors: map[string]*vector.Vector{}}
	calls := 0
	for _, fn := range function.All() {
		for _, o := range fn.Overloads {
			// One trusts its arguments, and the other waits for a context's channel.
			if function.IsInternal(fn.Name) || strings.HasPrefix(fn.Name, "pg_sleep") {
				continue
			}
			for _, chosen := range [][2]int{{0, 0}, {0, 1}, {0, 2}, {1, 2}, {2, 3}, {3, 3}} {
				c := &function.Call{Env: env{}, Result: concrete(o.Result), Rows: vector.BatchRows}
				var args []*vector.Vector
				for i, declared := range o.Args {
					c.Args = append(c.Args, concrete(declared))
					v := large.of(c.Args[i], chosen[min(i, 1)])
					if i > 1 && i >= len(o.Args)-len(o.Defaults) {
						v = new(vector.Vector)
						v.Fill(declared, o.Default(i), c.Rows)
					}
					args = append(args, v)
				}
				if slices.Contains(args, nil) {
					break
				}
				calls++
				c.Ctx = timedContext{Context: context.Background(), end: time.Now().Add(timeout)}
				before := processorTime(t)
				run(&o, c, args)
				if used := processorTime(t) - before; used > patience {
					t.Errorf("%s%v goes on for %v with the values %v", fn.Name, c.Args, used, chosen)
				}
			}
		}
	}
	if calls < 3000 {
		t.Errorf("made only %d calls", calls)
	}
}
