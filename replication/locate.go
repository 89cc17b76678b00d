package replication

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
)

// storedRow names a row, and the table that holds it.
type storedRow struct{ id, leaf int64 }

// locate returns some changes with a stored row for each. A delete whose key is gone already
// is left out, since it has its effect. Any other missing row means that the tables differ.
func (t *target) locate(snapshot *storage.Snapshot, list []netChange) (kept []netChange, rows []storedRow, _ error) {
	if t.changes.identity == nil {
		return nil, nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `publisher did not send the replica identity of table "%s"`, t.table.Name)
	}
	columns, isKey := t.lookupColumns()
	was := sliceutil.Map(list, func(n netChange) int32 { return n.was })
	var ids []catalog.ColumnID
	var sought []*vector.Vector
	for _, column := range columns {
		values, err := t.values(was, column)
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, t.table.Columns[t.positions[column]].ID)
		sought = append(sought, values)
	}
	key := index.ColumnKey(t.table, ids...)
	key.NullsEqual = len(ids)
	found, err := findRows(snapshot, t.table, key, sought, !isKey)
	if err != nil {
		return nil, nil, err
	}
	for i, n := range list {
		switch {
		case found[i] != storedRow{}:
			kept = append(kept, n)
			rows = append(rows, found[i])
		case n.now != none || !isKey:
			return nil, nil, t.errMissing(n, columns)
		}
	}
	return kept, rows, nil
}

// lookupColumns returns the relation's columns by which to look rows up, and whether those are a key at the source.
// They are the table's own key if the identity has it, since that has an index.
func (t *target) lookupColumns() (columns []int, isKey bool) {
	isFull := publisher.HasFullIdentity(t.relation)
	for _, key := range t.uniqueKeys() {
		columns = sliceutil.Map(key, func(id catalog.ColumnID) int { return slices.Index(t.positions, t.table.Position(id)) })
		isOutsideIdentity := func(column int) bool { return !slices.Contains(t.changes.identity, column) }
		if !slices.ContainsFunc(columns, isOutsideIdentity) {
			return columns, true
		}
	}
	return t.changes.identity, !isFull
}

// uniqueKeys returns the lists of columns that no two of the table's rows share at any moment.
func (t *target) uniqueKeys() (keys [][]catalog.ColumnID) {
	if k := t.table.Keyed; k != nil && k.KeyColumns() != nil {
		keys = append(keys, k.KeyColumns())
	}
	c := t.frame.Txn().Catalog()
	constraints := catalog.Dependents[*catalog.Constraint](c, t.table.OID)
	for _, x := range catalog.IndexesOf(c, t.table.OID) {
		mayBeNull := slices.ContainsFunc(x.Columns(), func(id catalog.ColumnID) bool { return !t.table.Column(id).NotNull })
		isDeferrable := slices.ContainsFunc(constraints, func(k *catalog.Constraint) bool { return k.Index == x.OID && k.Deferrable })
		if x.Unique && x.Columns() != nil && !x.Incomplete && !mayBeNull && !isDeferrable {
			keys = append(keys, x.Columns())
		}
	}
	return keys
}

// findRows returns a row of its own for each row of some values of a key, or the zero storedRow if there are too few.
// With bySpelling it tells 1.0 from 1.00 where it has the choice, as the source may have both.
func findRows(snapshot *storage.Snapshot, table *catalog.Table, key *index.Key, sought []*vector.Vector, bySpelling bool) ([]storedRow, error) {
	probe := index.NewProbe(key, sought, nil)
	// Equal values are looked up once, under the first of them.
	first := vector.Sequence(nil, sought[0].Len())
	for row, earlier := range probe.Repeats() {
		if earlier >= 0 {
			first[row] = first[earlier]
		}
	}
	matches, err := snapshot.Lookup(table, probe.Among(slices.Compact(slices.Sorted(slices.Values(first)))))
	if err != nil {
		return nil, err
	}
	reads := []catalog.ColumnID{catalog.RowID, catalog.TableOID}
	var spelled []*vector.Vector
	for i, id := range key.Reads {
		if bySpelling && !vector.HasOneSpelling(key.Types[i].Underlying()) {
			reads = append(reads, id)
			spelled = append(spelled, sought[i])
		}
	}
	stored, err := matches.Read(reads...)
	if err != nil {
		return nil, err
	}
	found := make([]storedRow, len(first))
	isTaken := make([]bool, stored.Rows)
	// pair gives the rows that have none yet the stored ones that are spelled alike in some columns.
	pair := func(soughtColumns, storedColumns []*vector.Vector) {
		candidates := map[spelling][]int32{}
		for at, row := range matches.Probes {
			if !isTaken[at] {
				s := spellingOf(row, storedColumns, at)
				candidates[s] = append(candidates[s], int32(at))
			}
		}
		for row := range found {
			s := spellingOf(first[row], soughtColumns, row)
			if list := candidates[s]; len(list) > 0 && found[row] == (storedRow{}) {
				found[row] = storedRow{id: stored.Columns[0].Words[list[0]], leaf: stored.Columns[1].Words[list[0]]}
				isTaken[list[0]] = true
				candidates[s] = list[1:]
			}
		}
	}
	if spelled != nil {
		pair(spelled, stored.Columns[2:])
	}
	pair(nil, nil)
	return found, nil
}

// spelling tells apart the rows that equal one sought row.
type spelling struct {
	sought int32
	bytes  string
}

func spellingOf(sought int32, columns []*vector.Vector, row int) spelling {
	var text []byte
	for _, v := range columns {
		if value := v.Value(row, nil); v.Kind == vector.Word && !value.Null {
			text = binary.AppendVarint(text, value.Word)
		} else {
			text = append(binary.AppendVarint(text, int64(len(value.Bytes))), value.Bytes...)
		}
	}
	return spelling{sought, string(text)}
}

func (t *target) errMissing(n netChange, columns []int) error {
	const maxShown = 64
	var names, values []string
	for _, column := range columns {
		value := "null"
		if ref := t.changes.row(n.was)[column]; ref >= 0 {
			value = types.Clip(string(t.changes.data.Text(ref)), maxShown)
		}
		names = append(names, t.relation.Columns[column].Name)
		values = append(values, value)
	}
	conflict := "update_missing"
	if n.command() == logical.Delete {
		conflict = "delete_missing"
	}
	return pgerr.New(pgerr.NoDataFound, `conflict detected on relation "%s": conflict=%s`, t.table.Name, conflict).
		Detail("There is no row with (%s)=(%s).", strings.Join(names, ", "), strings.Join(values, ", "))
}
