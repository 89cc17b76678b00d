package files

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var functionFormats = map[string]tabular.Format{
	"read_csv": tabular.Delimited, "read_json": tabular.JSON, "read_parquet": tabular.Parquet, "read_xlsx": tabular.Workbook,
}

// Types are inferred from all rows of files up to wholeBytes, and otherwise from the first sampleBytes.
const (
	wholeBytes  = 64 << 20
	sampleBytes = 8 << 20
)

// Read returns the rows of a table function, as in bind.Files. If the columns are given, it touches no file before the statement is authorized and planned.
func (e *Env) Read(call bind.FileCall) (_ logical.RowSource, fields []types.Field, _ error) {
	call.Role = cmp.Or(call.Role, e.Role)
	if err := checkOptionNames(call); err != nil {
		return nil, nil, err
	}
	if !call.Stored {
		if err := RequireRead(e.Catalog, call.Role); err != nil {
			return nil, nil, err
		}
	}
	survey := sync.OnceValues(func() (surveyed, error) { return e.surveyCall(call) })
	fields = call.Columns
	if fields == nil {
		found, err := survey()
		if err != nil {
			return nil, nil, err
		}
		for _, c := range found.layout.Columns {
			fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	source := e.newDataset(call.Function, len(fields), survey)
	source.Columns = append(source.Columns, dataset.FileName)
	return source, fields, nil
}

type surveyed struct {
	layout *dataset.Layout
	inputs []dataset.Input
}

// newDataset returns the source of a survey's first columns. The survey's notices are sent once it is planned.
func (e *Env) newDataset(title string, columns int, survey func() (surveyed, error)) *file.Dataset {
	told := sync.OnceValues(func() (surveyed, error) {
		found, err := survey()
		if err == nil {
			for _, notice := range found.layout.Notices {
				e.Notify(pgerr.New(pgerr.SuccessfulCompletion, "%s", notice))
			}
		}
		return found, err
	})
	source := &file.Dataset{Title: title, Format: e.Format, Memory: e.Memory, Survey: func() (*dataset.Layout, []dataset.Input, error) {
		found, err := told()
		return found.layout, found.inputs, err
	}}
	for column := range columns {
		source.Columns = append(source.Columns, column)
	}
	return source
}

func (e *Env) surveyCall(call bind.FileCall) (_ surveyed, err error) {
	defer pgerr.Catch(&err)
	pgerr.Check(RequireRead(e.Catalog, call.Role))
	locations := e.locations(call)
	if tableFormats[call.Function] != nil {
		return e.surveyTable(call, locations)
	}
	o := e.datasetOptions(functionFormats[call.Function], call.Columns)
	for _, name := range slices.Sorted(maps.Keys(call.Options)) {
		setOption(&o, name, string(e.evaluate(call, call.Options[name]).Bytes))
	}
	inputs := pgerr.Must(e.inputs(call.Role, locations))

	var bytes int64
	for _, in := range inputs {
		bytes += in.Size
	}
	isWhole := call.Columns == nil && (e.Thorough || bytes <= wholeBytes)
	if !isWhole && call.Options["sample_size"] == nil {
		o.SampleBytes = sampleBytes
	}
	return e.survey(inputs, o)
}

func (e *Env) datasetOptions(format tabular.Format, columns []types.Field) dataset.Options {
	o := dataset.Options{Columns: columns, AllowEmpty: columns != nil}
	o.Format = format
	o.Spell = spellOption
	o.TempDir = e.tempDir()
	return o
}

func (e *Env) survey(inputs []dataset.Input, o dataset.Options) (surveyed, error) {
	headroom := file.NewHeadroom(e.Eval.Ctx, e.Memory)
	defer headroom.Release()
	o.Reserve = headroom.Reserve
	layout, err := dataset.Survey(e.Eval.Ctx, inputs, o, e.Format)
	if err != nil {
		return surveyed{}, err
	}
	// JSON may leave out a key wherever it is null, and a table's other columns get their defaults.
	mayLackColumns := o.Format == tabular.JSON || o.Table != ""
	hasContent := slices.ContainsFunc(layout.Files, func(f *dataset.File) bool { return f.Format != "" })
	mustHaveAll := hasContent && !mayLackColumns
	for i, c := range o.Columns {
		if mustHaveAll && !slices.ContainsFunc(layout.Files, func(f *dataset.File) bool { return f.Has(i) }) {
			return surveyed{}, pgerr.New(pgerr.UndefinedColumn, `file "%s" has no column "%s"`, inputs[0].Name, c.Name).
				Hint("Columns are matched by name, and by position only if the files have no header.")
		}
	}
	return surveyed{layout, inputs}, nil
}

func (e *Env) locations(call bind.FileCall) (locations []string) {
	values := []types.Value{e.evaluate(call, call.Locations)}
	if t := call.Locations.Type(); t.IsArray() {
		values = types.DecodeArray(values[0].Bytes, t.Elem).Elems
	}
	for _, value := range values {
		if value.Null {
			panic(errNull(call))
		}
		locations = append(locations, string(value.Bytes))
	}
	if locations == nil {
		panic(pgerr.New(pgerr.InvalidParameterValue, "%s needs at least one location", call.Function))
	}
	return locations
}

func (e *Env) evaluate(call bind.FileCall, argument logical.Expr) types.Value {
	isUnknown := func(part logical.Expr) bool {
		param, isParam := part.(*logical.Param)
		return isParam && param.Index >= len(e.Eval.Params)
	}
	if logical.Contains(argument, isUnknown) {
		panic(pgerr.Unsupported("a parameter in %s without a column definition list", call.Function).
			Detail("Its arguments decide the columns, which must be known before the parameters are.").
			Hint("Add the columns, as in AS (id integer, item text)."))
	}
	value := pgerr.Must(eval.Value(e.Eval, argument))
	if value.Null {
		panic(errNull(call))
	}
	return value.Clone()
}

// TextArgument is evaluate for one of the type text.
func (e *Env) TextArgument(call bind.FileCall, argument logical.Expr) string {
	return string(e.evaluate(call, argument).Bytes)
}

func errNull(call bind.FileCall) *pgerr.Error {
	return pgerr.New(pgerr.NullValueNotAllowed, "an argument of %s must not be null", call.Function)
}
