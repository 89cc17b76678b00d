package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/history"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/table"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// The tests' tables have an integer key and a text value.
const keyColumn, valueColumn catalog.ColumnID = 1, 2

var ctx = context.Background()

// smallOptions makes a few rows go through every form that many would.
func smallOptions(fs vfs.FS, segments int) Options {
	return Options{
		FS: fs, Segments: segments, Memory: 32 << 20, Logger: slog.New(slog.DiscardHandler),
		limits: table.Limits{FileRows: 40, IndexedRows: 8, BulkRows: 12, TailRows: 20}, viewBatchBytes: 2000, noBackground: true,
	}
}

func createTable(txn *Txn, name string, kind catalog.DistributionKind) (*catalog.Table, error) {
	def := defineTable(txn, name, kind)
	return def, txn.Put(ctx, def)
}

func defineTable(txn *Txn, name string, kind catalog.DistributionKind) *catalog.Table {
	return &catalog.Table{
		Header:       catalog.Header{OID: txn.store.NewOID(), Database: catalog.BootstrapDatabase, Schema: catalog.BootstrapSchema, Name: name},
		Columns:      []catalog.Column{{ID: keyColumn, Name: "k", Type: types.Int8}, {ID: valueColumn, Name: "v", Type: types.Text}},
		Distribution: catalog.Distribution{Kind: kind, Keys: []catalog.ColumnID{keyColumn}},
	}
}

// contents is a table's values by key; the empty value is NULL.
type contents map[int64]string

func (c contents) batch(keys []int64) *vector.Batch {
	b := &vector.Batch{Rows: len(keys), Columns: []*vector.Vector{{Words: keys}, vector.New(types.Text)}}
	for _, k := range keys {
		b.Columns[1].AppendValue(types.Value{Bytes: []byte(c[k]), Null: c[k] == ""})
	}
	return b
}

// model is the tables by name.
type model map[string]contents

func (m model) clone() model {
	clone := model{}
	for name, rows := range m {
		clone[name] = maps.Clone(rows)
	}
	return clone
}

func (m model) equal(other model) bool { return maps.EqualFunc(m, other, maps.Equal) }

// scanTable reads a table as the executor does: each segment takes its own rows from its blocks.
func scanTable(s *Snapshot, def *catalog.Table) (contents, error) {
	rows, segments := contents{}, s.txn.store.Segments
	if def.Distribution.Kind == catalog.Replicated {
		segments = 1
	}
	for segment := range segments {
		blocks, err := s.Blocks(def, distribution.SegmentRange(segment, segments))
		if err != nil {
			return nil, err
		}
		for _, b := range blocks {
			var columns [3]vector.Vector
			for i, id := range []catalog.ColumnID{keyColumn, valueColumn, catalog.KeyGroup} {
				packed, err := b.Column(id)
				if err != nil {
					return nil, err
				}
				packed.Unpack(&columns[i], 0, b.Rows())
			}
			for i, k := range columns[0].Words {
				if table.Bitmap(b.Deleted()).Has(int32(i)) || distribution.Group(columns[2].Words[i]).Segment(segments) != segment {
					continue
				}
				if _, twice := rows[k]; twice {
					return nil, fmt.Errorf("%w: key %d appears twice", errWrong, k)
				}
				rows[k] = string(columns[1].Value(i, nil).Bytes)
			}
		}
	}
	return rows, nil
}

func scanAll(s *Snapshot, c *catalog.Catalog) (_ model, err error) {
	m := model{}
	for _, def := range catalog.All[*catalog.Table](c) {
		if m[def.Name], err = scanTable(s, def); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func readStore(s *Store) (model, error) {
	txn := s.Begin()
	defer txn.Rollback()
	snapshot := txn.Snapshot()
	defer snapshot.Close()
	m, err := scanAll(snapshot, txn.Catalog())
	for _, def := range catalog.All[*catalog.Table](txn.Catalog()) {
		if err == nil && def.Keyed != nil {
			err = replayHistory(snapshot.History(def), m[def.Name])
		} else if err == nil && s.ViewInfo(def).Generation != 0 {
			err = compareMirror(txn.OpenViewState(def, 0, false), m[def.Name])
		}
	}
	return m, err
}

// mirror keeps a copy of each changed table that is not keyed as view state, as a view of it would.
func (w *workload) mirror(txn *Txn) error {
	for _, oid := range txn.ChangedTables() {
		def := txn.Catalog().Table(oid)
		if def == nil || def.Keyed != nil {
			continue
		}
		state, columns := txn.OpenViewState(def, 0, w.random.IntN(10) == 0), []catalog.ColumnID{keyColumn, valueColumn}
		cursor := state.NewCursor()
		apply := func(b *vector.Batch, weight int64) (err error) {
			for i, k := range b.Columns[0].Words {
				key, value := strconv.AppendInt(nil, k, 10), append([]byte("="), b.Columns[1].Value(i, nil).Bytes...)
				if weight < 0 {
					err = errors.Join(err, cursor.Replace(key, value, nil))
				} else {
					err = errors.Join(err, cursor.Replace(key, nil, value))
				}
			}
			return err
		}
		latest := txn.Latest()
		defer latest.Close()
		if state.Fresh() {
			return latest.Scan(def, columns, func(b *vector.Batch) error { return apply(b, 1) })
		}
		return txn.WrittenRows(def, columns, apply)
	}
	return nil
}

func compareMirror(state *viewstate.State, want contents) error {
	entries, err := state.NewCursor().Page(nil, nil, math.MaxInt)
	got, bytes := contents{}, 0
	for _, e := range entries {
		k, _ := strconv.ParseInt(string(e.Key), 10, 64)
		got[k], bytes = string(e.Value[1:]), bytes+len(e.Key)+len(e.Value)
	}
	if err == nil && (!maps.Equal(got, want) || int64(bytes) != state.Bytes) {
		return fmt.Errorf("%w: the state of %d bytes is %v, and the table is %v", errWrong, state.Bytes, got, want)
	}
	return err
}

func contentsOf(b *vector.Batch) contents {
	rows := contents{}
	for i, k := range b.Columns[0].Words {
		rows[k] = string(b.Columns[1].Value(i, nil).Bytes)
	}
	return rows
}

// replayHistory checks that each commit's changes lead from one past state to
// the next, as many as the timeline says, and that the last is the present.
func replayHistory(h *history.History, present contents) error {
	rows, previous, columns := contents{}, history.Earliest, []catalog.ColumnID{keyColumn, valueColumn}
	for i, entry := range h.Timeline {
		moment := history.Moment(table.CommitOf(entry.Instant))
		then, err := rowsAt(h, moment, columns)
		changes, changesErr := changesBetween(h, previous, moment)
		before, beforeErr := history.ReadChanged(changes, false, columns)
		after, afterErr := history.ReadChanged(changes, true, columns)
		if err := errors.Join(err, changesErr, beforeErr, afterErr); err != nil {
			return err
		}
		ops := map[byte]int64{}
		for c := range changes {
			if ops[changes[c].Op()]++; changes[c].Op() != 'i' {
				delete(rows, before.Columns[0].Words[c])
			}
			if changes[c].Op() != 'd' {
				rows[after.Columns[0].Words[c]] = string(after.Columns[1].Value(c, nil).Bytes)
			}
		}
		if i == 0 && h.Cleaned() {
			rows = contentsOf(then)
		}
		if then.Rows != len(rows) || !maps.Equal(contentsOf(then), rows) || entry.RowCounts != (history.RowCounts{Inserted: ops['i'], Updated: ops['u'], Deleted: ops['d']}) {
			return fmt.Errorf("%w: at %+v the changes %v give %v, and the table was %v", errWrong, entry, ops, rows, contentsOf(then))
		}
		previous = moment
	}
	if !maps.Equal(rows, present) {
		return fmt.Errorf("%w: history ends in %v, and the table is %v", errWrong, rows, present)
	}
	return nil
}

// errWrong marks a wrong answer, as opposed to an injected failure.
var errWrong = errors.New("wrong answer")

// workload makes random transactions, and checks what they read against a model.
type workload struct {
	random *rand.Rand
	serial int64
}

// transact runs statements in txn, and returns the model after them.
func (w *workload) transact(txn *Txn, m model) (_ model, err error) {
	m = m.clone()
	var savepoint Savepoint
	var saved model
	for range 1 + w.random.IntN(5) {
		switch n := w.random.IntN(12); {
		case n == 0:
			savepoint, saved = txn.Savepoint(), m.clone()
		case n == 1 && saved != nil:
			txn.RollbackTo(savepoint)
			m = saved.clone()
		case n == 2:
			err = w.compact(txn.store)
		default:
			err = w.statement(txn, m)
		}
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (w *workload) compact(s *Store) error {
	tables := catalog.All[*catalog.Table](s.Catalog())
	switch n := w.random.IntN(4); {
	case n == 0:
		return s.Checkpoint(ctx)
	case n == 1 && len(tables) > 0:
		return s.Vacuum(ctx, tables[w.random.IntN(len(tables))])
	}
	for _, def := range tables {
		if err := s.MaintainIndexes(ctx, def.OID, nil); err != nil {
			return err
		}
	}
	return s.backgroundRound(ctx)
}

func (w *workload) statement(txn *Txn, m model) error {
	snapshot := txn.Snapshot()
	defer snapshot.Close()
	before, seen, name := m.clone(), txn.Catalog(), "t"+strconv.Itoa(w.random.IntN(2))
	def, _ := seen.Relation(catalog.BootstrapSchema, name).(*catalog.Table)
	var err error
	switch n := w.random.IntN(40); {
	case def == nil:
		m[name] = contents{}
		if def = defineTable(txn, name, catalog.DistributionKind(w.random.IntN(3))); name == "t1" {
			def.Keyed = &catalog.Keyed{
				RecordKey: []catalog.ColumnID{keyColumn}, RetainCommits: 1 + w.random.IntN(8),
				CopyOnWrite: w.random.IntN(3) == 0, VirtualKeys: w.random.IntN(3) == 0,
				ClusterBy: [][]catalog.ColumnID{nil, {valueColumn}}[w.random.IntN(2)],
			}
		}
		err = txn.Put(ctx, def)
	case n == 0:
		delete(m, name)
		for _, index := range catalog.IndexesOf(seen, def.OID) {
			err = txn.Drop(ctx, index.OID)
		}
		err = errors.Join(err, txn.Drop(ctx, def.OID))
	case n == 1 && def.Keyed != nil:
		m[name], err = contents{}, txn.DeleteAll(ctx, def)
	case n == 1:
		truncated := catalog.Clone(def)
		truncated.Storage, m[name] = txn.store.NewOID(), contents{}
		err = txn.Put(ctx, truncated)
	case n == 2 && def.Distribution.Kind == catalog.Hashed:
		scattered := catalog.Clone(def)
		scattered.Distribution = catalog.Distribution{Kind: catalog.Random}
		err = txn.Put(ctx, scattered)
	case n == 3:
		err = toggleIndex(txn, def)
	case n == 4 || n == 5:
		err = w.scanRange(snapshot, def, m[name])
	case n < 9:
		err = w.insert(txn, def, m[name], 5+w.random.IntN(8), 15)
	case n < 20:
		err = w.insert(txn, def, m[name], 1, 1+w.random.IntN(6))
	default:
		err = w.change(snapshot, def, m[name], n < 32)
	}
	if err != nil {
		return err
	}
	// A statement does not see its own writes.
	got, err := scanAll(snapshot, seen)
	if err == nil && !got.equal(before) {
		err = fmt.Errorf("%w: read %v, want %v", errWrong, got, before)
	}
	return err
}

// toggleIndex creates an index of the key, or drops it.
func toggleIndex(txn *Txn, def *catalog.Table) error {
	if existing := catalog.IndexesOf(txn.Catalog(), def.OID); len(existing) > 0 {
		return txn.Drop(ctx, existing[0].OID)
	}
	header := def.Header
	header.OID = txn.store.NewOID()
	header.Name += "_k"
	if err := txn.Put(ctx, &catalog.Index{Header: header, Table: def.OID, Keys: []catalog.IndexKey{{Column: keyColumn}}}); err != nil {
		return err
	}
	return txn.BuildIndexes(ctx, def, nil)
}

// scanRange reads the keys above some value through an index, a few at a time and in either order.
func (w *workload) scanRange(snapshot *Snapshot, def *catalog.Table, rows contents) error {
	want := slices.Sorted(maps.Keys(rows))
	within := index.ColumnKey(def, keyColumn).Range(nil, 0)
	if len(want) > 0 {
		want = want[w.random.IntN(len(want)):]
		within.Above(&vector.Vector{Words: want[:1]}, true)
	}
	order := index.Order{Values: 1, Backward: w.random.IntN(2) == 0}
	scan, err := snapshot.ScanRange(def, within, order)
	if err != nil {
		return err
	}
	var got []int64
	for {
		step, err := scan.Next(1 + w.random.IntN(20))
		if err != nil {
			return err
		}
		if step == nil {
			break
		}
		found, err := step.Read(keyColumn)
		if err != nil {
			return err
		}
		keys := slices.Sorted(slices.Values(found.Columns[0].Words))
		if order.Backward {
			got = slices.Concat(keys, got)
		} else {
			got = slices.Concat(got, keys)
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("%w: a scan in order %v found %v, want %v", errWrong, order, got, want)
	}
	return nil
}

func (w *workload) value() string {
	return []string{"", "a", "b", "v" + strconv.Itoa(w.random.IntN(1000))}[w.random.IntN(4)]
}

func (w *workload) insert(txn *Txn, def *catalog.Table, rows contents, batches, size int) error {
	for range batches {
		keys := make([]int64, size)
		for i := range keys {
			w.serial++
			keys[i] = w.serial * int64(1-2*(size%2)) // some files are sorted by key, and some are not
			rows[keys[i]] = w.value()
		}
		if _, err := txn.Insert(ctx, def, rows.batch(keys), nil); err != nil {
			return err
		}
	}
	return txn.FinishWrites(def)
}

// change updates or deletes a random share of the rows, which it finds by key.
func (w *workload) change(snapshot *Snapshot, def *catalog.Table, rows contents, update bool) error {
	txn, share := snapshot.txn, []float64{0.02, 0.2, 0.9}[w.random.IntN(3)]
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(int64) bool { return w.random.Float64() > share })
	probed := &vector.Vector{Words: append(slices.Clone(keys), 0)}
	matches, err := snapshot.Lookup(def, index.NewProbe(index.ColumnKey(def, keyColumn), []*vector.Vector{probed}, nil))
	if err != nil {
		return err
	}
	found, err := matches.Read(catalog.RowID, keyColumn)
	if err != nil {
		return err
	}
	ids, foundKeys := found.Columns[0].Words, found.Columns[1].Words
	if !slices.Equal(slices.Sorted(slices.Values(foundKeys)), keys) {
		return fmt.Errorf("%w: looking up %v found %v", errWrong, keys, foundKeys)
	}
	if _, err := txn.LockRows(ctx, def, ids, lock.ForUpdate, lock.Wait); err != nil {
		return err
	}
	if err := txn.Delete(ctx, def, ids); err != nil {
		return err
	}
	for _, k := range keys {
		if delete(rows, k); update {
			rows[k] = w.value()
		}
	}
	if update {
		_, err = txn.Insert(ctx, def, rows.batch(foundKeys), ids)
	}
	return errors.Join(err, txn.FinishWrites(def))
}
