package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// column is one of a table's, and how it is published.
type column struct {
	id catalog.ColumnID
	// stored is the type of its values in the table.
	stored types.T
	output *parquet.Output
	// fixed, if set, is published in place of each value.
	fixed *types.Value

	converted vector.Vector
}

// textFormat prints the same in every session.
var textFormat = types.DefaultFormat()

// convert returns values as the output takes them. They last until the next call.
func (c *column) convert(v *vector.Vector) *vector.Vector {
	switch {
	case c.fixed != nil:
		c.converted.Fill(c.output.Type, *c.fixed, v.Len())
	case c.output.Type.Is(c.stored):
		return v
	default:
		var buffer [32]byte
		c.converted.Reset(vector.Bytes, v.Len())
		for row := range v.Len() {
			if value := v.Value(row, buffer[:]); value.Null {
				c.converted.SetNull(row)
			} else {
				c.converted.SetAppended(row, c.stored.Print(c.converted.Heap(), value, textFormat))
			}
		}
	}
	return &c.converted
}

// contents is what a mirror notes of the table that its files were written from. It tells when they no longer say what that does.
type contents struct {
	Lineage string           `json:"lineage"`
	Table   catalog.OID      `json:"table"`
	Columns []columnContents `json:"columns"`
	// Partitions has the ids of the columns in those where they are not the table's.
	Partitions map[catalog.OID]catalog.ColumnMap `json:"partitions,omitempty"`
}

type columnContents struct {
	ID   catalog.ColumnID `json:"id"`
	Name string           `json:"name"`
	// Type is the published one, and Scale that of a numeric.
	Type  string `json:"type"`
	Scale int    `json:"scale,omitempty"`
	// AsText says that its usual type could not hold some value.
	AsText bool `json:"as_text,omitempty"`
	// Spelling has all that the text of its values depends on, and that can change while they do not.
	Spelling []string `json:"spelling,omitempty"`
	// Field is Iceberg's id for it.
	Field int32 `json:"field,omitempty"`
}

// contentsKey is the property, or the key in a commit, under which a mirror has its contents.
const contentsKey = "gpgo.contents"

// parseContents returns those of no table if it cannot read a text, so that everything is written again.
func parseContents(text string) (c contents) {
	if json.Unmarshal([]byte(text), &c) != nil {
		return contents{}
	}
	return c
}

func (c contents) String() string { return string(pgerr.Must(json.Marshal(c))) }

func (c contents) column(id catalog.ColumnID) *columnContents {
	if at := slices.IndexFunc(c.Columns, func(column columnContents) bool { return column.ID == id }); at >= 0 {
		return &c.Columns[at]
	}
	return nil
}

func (c contents) asText() (names []string) {
	for _, column := range c.Columns {
		if column.AsText {
			names = append(names, column.Name)
		}
	}
	return names
}

func spellingOf(t types.T) (parts []string) {
	t = t.Underlying()
	for _, label := range t.Labels {
		parts = append(parts, fmt.Sprint(t.OID, " ", label.Word, " ", label.Text))
	}
	if t.IsRow() {
		parts = append(parts, fmt.Sprint(t.OID, " has ", len(t.Fields)))
	}
	for _, field := range t.Fields {
		parts = append(parts, spellingOf(field.Type)...)
	}
	switch {
	case t.IsArray():
		return spellingOf(t.Element())
	case t.IsRange() || t.IsMultirange():
		return spellingOf(t.Subtype)
	}
	return parts
}

// mirrored has, by a fragment's id, how many of its rows a mirror has dealt with.
type mirrored map[uint64]int

// ownContents returns a mirror's if they are of the edition's table, and otherwise none.
func (e *edition) ownContents(c contents) contents {
	if c.Lineage != e.location.claim.Lineage || c.Table != e.table.OID {
		return contents{}
	}
	return c
}

// chooseColumns decides how the edition's columns are published, given what the mirror has. It deletes
// from has each fragment whose files must go: because it has, or because they would now be misread.
func (e *edition) chooseColumns(ctx context.Context, old contents, has mirrored) ([]*column, contents, error) {
	isKept := map[uint64]bool{}
	isSound := map[*catalog.Table]bool{}
	for _, each := range e.tree {
		isSound[each] = e.canKeepFiles(old, each)
	}
	for _, f := range e.fragments {
		isKept[f.id()] = isSound[f.Table]
	}
	maps.DeleteFunc(has, func(id uint64, _ int) bool { return !isKept[id] })

	for {
		columns, err := e.survey(ctx, old, has)
		if err != nil {
			return nil, contents{}, err
		}
		now := e.describe(columns)
		isRetyped := func(c columnContents) bool { return old.column(c.ID) != nil && old.column(c.ID).Type != c.Type }
		if len(has) == 0 || !slices.ContainsFunc(now.Columns, isRetyped) {
			return columns, now, nil
		}
		clear(has)
	}
}

// canKeepFiles reports whether the files that were written for one of the tree's tables still have its values.
func (e *edition) canKeepFiles(old contents, stored *catalog.Table) bool {
	ids := catalog.MapColumns(e.table, stored)
	for _, c := range e.table.Columns {
		was := old.column(c.ID)
		if was == nil {
			// Readers take a column that a file lacks as NULL.
			if stored.Column(ids.Of(c.ID)).Missing != nil {
				return false
			}
			continue
		}
		spelling := spellingOf(c.Type)
		isRespelt := slices.ContainsFunc(was.Spelling, func(part string) bool { return !slices.Contains(spelling, part) })
		if isRespelt || old.Partitions[stored.OID].Of(c.ID) != ids.Of(c.ID) {
			return false
		}
	}
	return old.Table != 0
}

// survey returns columns that can hold the rows which the mirror has, and those which it lacks.
func (e *edition) survey(ctx context.Context, old contents, has mirrored) ([]*column, error) {
	var columns, doubtful []*column
	for _, c := range e.table.Columns {
		was := cmp.Or(old.column(c.ID), &columnContents{})
		stored := c.Type.Underlying()
		published := stored
		// Avro's uuid is text.
		if e.settings.Format == catalog.Hudi && (stored.Is(types.UUID) || stored.Def == types.UUID.Array) {
			published = types.Text
		}
		each := &column{id: c.ID, stored: stored, output: parquet.NewTableOutput(c.Name, published, was.Scale)}
		columns = append(columns, each)
		if was.AsText && len(has) > 0 {
			each.output.Misfit = "an earlier value"
		} else if each.output.NeedsSurvey() {
			doubtful = append(doubtful, each)
		}
	}
	for i := 0; i < len(e.fragments) && doubtful != nil; i++ {
		f := e.fragments[i]
		err := f.read(ctx, doubtful, f.liveFrom(has[f.id()]), func(b *vector.Batch) error {
			for i, c := range doubtful {
				c.output.Survey(b.Columns[i])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, c := range columns {
		c.output.Settle()
	}
	return columns, nil
}

func (e *edition) describe(columns []*column) contents {
	now := contents{Lineage: e.location.claim.Lineage, Table: e.table.OID}
	for _, c := range columns {
		o := c.output
		described := columnContents{ID: c.id, Name: o.Name, Type: o.Stored().String(), AsText: o.Misfit != "", Spelling: spellingOf(c.stored)}
		if !described.AsText {
			_, described.Scale = o.Decimal()
		}
		now.Columns = append(now.Columns, described)
	}
	for _, each := range e.tree {
		if ids := catalog.MapColumns(e.table, each); ids != nil {
			lazymap.Set(&now.Partitions, each.OID, ids)
		}
	}
	return now
}
