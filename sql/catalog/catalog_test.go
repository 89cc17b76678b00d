package catalog

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

func sample() (*Catalog, *Table) {
	c := new(Catalog)
	for _, o := range Bootstrap() {
		c = c.With(o)
	}
	table := &Table{
		Header:  Header{OID: FirstUserOID, Database: BootstrapDatabase, Schema: BootstrapSchema, Name: "t"},
		Columns: []Column{{ID: 1, Name: "a", Type: types.T{Def: types.Varchar.Def, Mod: 9}, Missing: new(types.TextValue("x"))}},
	}
	index := &Index{Header: Header{OID: table.OID + 1, Schema: BootstrapSchema, Name: "i"}, Table: table.OID}
	return c.With(table).With(index), table
}

func TestEditsLeaveTheOriginal(t *testing.T) {
	before, table := sample()
	renamed := Clone(table)
	renamed.Name, renamed.Columns[0].Name = "u", "b"
	after := before.With(renamed).Without(table.OID + 1)

	if before.Relation(BootstrapSchema, "t") != Object(table) || table.Columns[0].Name != "a" ||
		len(Dependents[*Index](before, table.OID)) != 1 {
		t.Error("the original changed")
	}
	if after.Relation(BootstrapSchema, "t") != nil || after.Relation(BootstrapSchema, "u") != Object(renamed) ||
		len(Dependents[*Index](after, table.OID)) != 0 {
		t.Error("the edits are missing")
	}
}

func TestStoredForm(t *testing.T) {
	c, table := sample()
	var encoded [][]byte
	for _, o := range All[Object](c) {
		data, err := Encode(o)
		if err != nil {
			t.Fatal(err)
		}
		encoded = append(encoded, data)
	}
	decoded, err := Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	if got := decoded.Table(table.OID); !reflect.DeepEqual(got, table) {
		t.Errorf("got %+v, want %+v", got, table)
	}
}

func TestTableKindsInStoredRecords(t *testing.T) {
	for data, want := range map[string]TableKind{
		`{"kind":"table","object":{"oid":1}}`:                                OrdinaryTable,
		`{"kind":"materialized view","object":{"oid":1}}`:                    MaterializedView,
		`{"kind":"materialized view","object":{"oid":1,"incremental":true}}`: IncrementalView,
	} {
		encoded := []byte(data)
		for range 2 { // as a release wrote it, and as Encode does
			o, err := decodeObject(encoded)
			if err != nil {
				t.Fatal(err)
			}
			if got := o.(*Table).TableKind; got != want {
				t.Errorf("%s has kind %d, want %d", encoded, got, want)
			}
			if encoded, err = Encode(o); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestStoredFieldsHaveTags(t *testing.T) {
	for _, kind := range kinds {
		if fields := stored.Untagged(reflect.TypeOf(kind.zero())); fields != nil {
			t.Errorf("%v need json tags", fields)
		}
	}
}

// New constants go at the end of their lists.
func TestStoredConstantsKeepTheirNumbers(t *testing.T) {
	for got, want := range map[string]string{
		fmt.Sprintf("%d", []Namespace{Databases, Roles, Schemas, Relations, Types, Constraints, Functions}):                   "[0 1 2 3 4 5 6]",
		fmt.Sprintf("%d %d", []DistributionKind{Hashed, Random, Replicated}, []OnCommit{PreserveRows, DeleteRows, DropTable}): "[0 1 2] [0 1 2]",
		fmt.Sprintf("%d", []function.Volatility{function.Immutable, function.Stable, function.Volatile}):                      "[0 1 2]",
		fmt.Sprintf("%d", []ColumnID{RowID, CommitTime, CommitSeqno, RecordKey, PartitionPath, FileName}):                     "[-1 -10 -11 -12 -13 -14]",
		fmt.Sprintf("%d", []Privilege{
			PrivInsert, PrivSelect, PrivUpdate, PrivDelete, PrivTruncate, PrivReferences, PrivTrigger,
			PrivExecute, PrivUsage, PrivCreate, PrivTemporary, PrivConnect, PrivMaintain,
		}): "[1 2 4 8 16 32 64 128 256 512 1024 2048 4096]",
	} {
		if got != want {
			t.Errorf("got %s, and data directories have %s", got, want)
		}
	}
}
