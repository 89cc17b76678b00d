package frame

import (
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/history"
)

// PastRows implements keyed.Past.
func (e *Env) PastRows(call *function.Call, query *keyed.Query) function.RowGenerator {
	return &pastRows{Query: query, call: call, snapshot: e.snapshot}
}

// pastRows answers a query of a keyed table's past.
type pastRows struct {
	*keyed.Query
	call     *function.Call
	snapshot *storage.Snapshot
	// take returns up to limit more rows, and none at the end.
	take func(limit int) (*vector.Batch, error)
}

func (p *pastRows) Start(args []*vector.Vector, row int) error {
	past := p.snapshot.History(p.Table)
	moments := []history.Moment{history.Earliest, past.Newest()}
	for i, arg := range args {
		moment, err := p.moment(past, p.call.Args[i], arg.Value(row, nil))
		if err != nil {
			return err
		}
		moments[i] = moment
	}
	begin, end := moments[0], moments[1]
	switch p.Kind {
	case keyed.Timeline:
		p.take = listed(past.Timeline, p.timelineRow)
	case keyed.Files:
		p.take = listed(p.snapshot.Files(p.Table), fileRow)
	case keyed.AsOf:
		return p.startRows(past.Written(p.call.Ctx, history.Earliest, begin))
	case keyed.LatestState:
		return p.startRows(past.Written(p.call.Ctx, min(begin, end), end))
	case keyed.CDC:
		return p.startChanges(past.Changes(begin, max(begin, end), p.call.NewSorter))
	}
	return nil
}

func (p *pastRows) Next(out []*vector.Vector, limit int) (rows int, _ error) {
	for rows < limit {
		b, err := p.take(limit - rows)
		if err != nil || b == nil || b.Rows == 0 {
			return rows, err
		}
		for i, v := range out {
			v.Append(b.Columns[i], nil)
		}
		rows += b.Rows
	}
	return rows, nil
}

// moment reads an argument: a timestamp, or text that holds an instant, a timestamp or "earliest".
func (p *pastRows) moment(past *history.History, t types.T, value types.Value) (_ history.Moment, err error) {
	format := p.call.Env.Format()
	if value.Null {
		return 0, pgerr.New(pgerr.NullValueNotAllowed, "an instant must not be null")
	}
	if t.Is(types.Text) {
		text := string(value.Bytes)
		if strings.EqualFold(text, "earliest") {
			return history.Earliest, nil
		}
		if instant, ok := keyed.ParseInstant(text); ok {
			return past.AtInstant(instant)
		}
		// Digits alone are a mistyped instant, although they may read as a date.
		onlyDigits := strings.Trim(text, "0123456789") == ""
		value, err = types.Timestamptz.Parse(nil, value.Bytes, format)
		if err != nil || onlyDigits {
			return 0, pgerr.New(pgerr.InvalidParameterValue, `invalid instant "%s"`, text).
				Hint("An instant is 17 digits, yyyyMMddHHmmssSSS. A timestamp or 'earliest' works too.")
		}
	}
	return past.AtTime(datetime.ToTime(value.Word), format.Now.Truncate(time.Microsecond))
}

func (p *pastRows) startRows(rows *history.Rows, err error) error {
	p.take = func(limit int) (*vector.Batch, error) { return rows.Next(limit, p.Columns) }
	return err
}

func (p *pastRows) startChanges(feed *history.Feed, err error) error {
	p.take = func(limit int) (*vector.Batch, error) {
		changes, err := feed.Next(limit)
		if err != nil {
			return nil, err
		}
		b, err := listed(changes, changeHead)(limit)
		if b == nil {
			return nil, err
		}
		for _, after := range []bool{false, true} {
			side, err := history.ReadChanged(changes, after, p.Columns)
			if err != nil {
				return nil, err
			}
			b.Columns = append(b.Columns, side.Columns...)
		}
		return b, nil
	}
	return err
}

func changeHead(c history.Change) []types.Value {
	return []types.Value{{Bytes: []byte{c.Op()}}, types.TextValue(c.Instant.String())}
}

func (p *pastRows) timelineRow(e history.Entry) []types.Value {
	action := "deltacommit"
	if p.Table.Keyed.CopyOnWrite {
		action = "commit"
	}
	return []types.Value{
		types.TextValue(e.Instant.String()), types.TextValue(action),
		{Word: e.Inserted}, {Word: e.Updated}, {Word: e.Deleted},
	}
}

func fileRow(f storage.FileInfo) []types.Value {
	return []types.Value{
		types.TextValue(f.Name), {Bytes: []byte(f.Partition), Null: !f.InFile},
		{Word: f.Bytes}, {Word: f.Rows}, {Word: f.LiveRows},
	}
}

// listed returns a function that takes a list's rows, whose values are text if they have Bytes and else integers.
func listed[T any](list []T, row func(T) []types.Value) func(limit int) (*vector.Batch, error) {
	return func(limit int) (b *vector.Batch, _ error) {
		taken := list[:min(limit, len(list))]
		list = list[len(taken):]
		for _, item := range taken {
			values := row(item)
			if b == nil {
				b = vector.NewBatch(len(values))
			}
			for i, value := range values {
				if value.Bytes != nil {
					b.Columns[i].Kind = vector.Bytes
				}
				b.Columns[i].AppendValue(value)
			}
			b.Rows++
		}
		return b, nil
	}
}
