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
		parquet.PrintValues(&c.converted, v, c.stored, textFormat)
	}
	return &c.converted
}

// provenance is what a mirror notes of the table that its files were written from. It tells when those files no longer match the table.
type provenance struct {
	Lineage string             `json:"lineage"`
	Table   catalog.OID        `json:"table"`
	Columns []columnProvenance `json:"columns"`
	// Partitions has the ids of the columns in those where they are not the table's.
	Partitions map[catalog.OID]catalog.ColumnMap `json:"partitions,omitempty"`
}

type columnProvenance struct {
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

// provenanceKey is the property, or the key in a commit, under which a mirror has its provenance.
const provenanceKey = "gpgo.contents"

// parseProvenance returns that of no table if it cannot read a text, so that everything is written again.
func parseProvenance(text string) (c provenance) {
	if json.Unmarshal([]byte(text), &c) != nil {
		return provenance{}
	}
	return c
}

func (c provenance) String() string { return string(pgerr.Must(json.Marshal(c))) }

func (c provenance) column(id catalog.ColumnID) *columnProvenance {
	if at := slices.IndexFunc(c.Columns, func(column columnProvenance) bool { return column.ID == id }); at >= 0 {
		return &c.Columns[at]
	}
	return nil
}

func (c provenance) asText() (names []string) {
	for _, column := range c.Columns {
		if column.AsText {
			names = append(names, column.Name)
		}
	}
	return names
}

// spellingOf lists what the text of a type's values depends on: enum labels, and the widths of row types.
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

// mirroredRows has, by a fragment's id, how many of its rows a mirror has dealt with.
type mirroredRows map[uint64]int

// ownProvenance returns a mirror's provenance if it is of the export's table, and otherwise the zero one.
func (e *export) ownProvenance(c provenance) provenance {
	if c.Lineage != e.location.claim.Lineage || c.Table != e.table.OID {
		return provenance{}
	}
	return c
}

// chooseColumns decides how the export's columns are published, given what the mirror has. It removes from kept
// the fragments whose files must go: those that no longer exist, and those whose files would now be misread.
func (e *export) chooseColumns(ctx context.Context, old provenance, kept mirroredRows) ([]*column, provenance, error) {
	isKept := map[uint64]bool{}
	filesAreValid := map[*catalog.Table]bool{}
	for _, each := range e.tree {
		filesAreValid[each] = e.canKeepFiles(old, each)
	}
	for _, f := range e.fragments {
		isKept[f.id()] = filesAreValid[f.Table]
	}
	maps.DeleteFunc(kept, func(id uint64, _ int) bool { return !isKept[id] })

	for {
		columns, err := e.survey(ctx, old, kept)
		if err != nil {
			return nil, provenance{}, err
		}
		now := e.describe(columns)
		isRetyped := func(c columnProvenance) bool { return old.column(c.ID) != nil && old.column(c.ID).Type != c.Type }
		if len(kept) == 0 || !slices.ContainsFunc(now.Columns, isRetyped) {
			return columns, now, nil
		}
		clear(kept)
	}
}

// canKeepFiles reports whether the files that were written for one of the tree's tables still have its values.
func (e *export) canKeepFiles(old provenance, stored *catalog.Table) bool {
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
		printsDifferently := slices.ContainsFunc(was.Spelling, func(part string) bool { return !slices.Contains(spelling, part) })
		if printsDifferently || old.Partitions[stored.OID].Of(c.ID) != ids.Of(c.ID) {
			return false
		}
	}
	return old.Table != 0
}

// survey returns columns that can hold the rows which the mirror has, and those which it lacks.
func (e *export) survey(ctx context.Context, old provenance, kept mirroredRows) ([]*column, error) {
	var columns, surveyed []*column
	for _, c := range e.table.Columns {
		was := cmp.Or(old.column(c.ID), &columnProvenance{})
		stored := c.Type.Underlying()
		published := stored
		// Avro's uuid is text.
		if e.settings.Format == catalog.Hudi && (stored.Is(types.UUID) || stored.Def == types.UUID.Array) {
			published = types.Text
		}
		each := &column{id: c.ID, stored: stored, output: parquet.NewTableOutput(c.Name, published, was.Scale)}
		columns = append(columns, each)
		if was.AsText && len(kept) > 0 {
			each.output.Misfit = "an earlier value"
		} else if each.output.NeedsSurvey() {
			surveyed = append(surveyed, each)
		}
	}
	for _, f := range e.fragments {
		if surveyed == nil {
			break
		}
		err := f.read(ctx, surveyed, f.liveFrom(kept[f.id()]), func(b *vector.Batch) error {
			for i, c := range surveyed {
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

func (e *export) describe(columns []*column) provenance {
	now := provenance{Lineage: e.location.claim.Lineage, Table: e.table.OID}
	for _, c := range columns {
		o := c.output
		described := columnProvenance{ID: c.id, Name: o.Name, Type: o.Stored().String(), AsText: o.Misfit != "", Spelling: spellingOf(c.stored)}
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
