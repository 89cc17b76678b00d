package files

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/source/opentable"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// tableFormats has the functions that read a table with metadata of its own.
var tableFormats = map[string]func(context.Context, opentable.Request) (*dataset.Table, error){
	"read_iceberg": opentable.Iceberg, "read_delta": opentable.Delta, "read_hudi": opentable.Hudi,
}

func (e *Env) surveyTable(call bind.FileCall, locations []string) (surveyed, error) {
	snapshot, asOf := call.Options["snapshot"], call.Options["as_of"]
	switch {
	case len(locations) > 1:
		return surveyed{}, pgerr.New(pgerr.InvalidParameterValue, "%s takes the location of one table", call.Function)
	case snapshot != nil && asOf != nil:
		return surveyed{}, pgerr.New(pgerr.InvalidParameterValue, "options snapshot and as_of exclude each other")
	}
	request := opentable.Request{Access: e.access(call.Role), Location: locations[0]}
	if snapshot != nil {
		request.Snapshot = string(e.evaluate(call, snapshot).Bytes)
		if request.Snapshot == "" {
			return surveyed{}, pgerr.New(pgerr.InvalidParameterValue, "option snapshot must not be empty")
		}
	}
	if asOf != nil {
		at, err := types.Timestamptz.Input(nil, e.evaluate(call, asOf).Bytes, e.Format)
		if err != nil {
			return surveyed{}, err
		}
		// No table is older than 1970, and Hudi's instants have years of four digits.
		const year9999 = 7999 * 365 * datetime.Day
		const year1970 = -datetime.UnixEpoch * datetime.Second
		clamped := min(max(at.Word, year1970), year9999)
		request.AsOf = time.UnixMicro(clamped - year1970)
	}
	table, err := tableFormats[call.Function](e.Eval.Ctx, request)
	if err != nil {
		return surveyed{}, err
	}
	layout, inputs, err := table.Layout(e.datasetOptions(tabular.Parquet, call.Columns))
	return surveyed{layout, inputs}, err
}
