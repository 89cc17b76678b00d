package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Metadata is a table's definition.
type Metadata struct {
	Format struct {
		Provider string `json:"provider"`
	} `json:"format"`
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

// dataType is a name, or an object whose Name is struct, array or map.
type dataType struct {
	Name   string `json:"type"`
	Fields []struct {
		Name     string   `json:"name"`
		Type     dataType `json:"type"`
		Metadata struct {
			ID           int32  `json:"delta.columnMapping.id"`
			PhysicalName string `json:"delta.columnMapping.physicalName"`
		} `json:"metadata"`
	} `json:"fields"`
	Element *dataType `json:"elementType"`
	Key     *dataType `json:"keyType"`
	Value   *dataType `json:"valueType"`
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Name)
	}
	type plain dataType
	return json.Unmarshal(data, (*plain)(t))
}

var primitives = map[string]types.T{
	"boolean": types.Bool, "byte": types.Int2, "short": types.Int2, "integer": types.Int4, "long": types.Int8, "float": types.Float4, "double": types.Float8,
	"string": types.Text, "void": types.Text, "binary": types.Bytea, "date": types.Date, "timestamp": types.Timestamptz, "timestamp_ntz": types.Timestamp,
}

// Columns returns the table's. The first of each one's StoredNames is that under which the log has its values.
func (m *Metadata) Columns() ([]parquet.Declared, error) {
	var row dataType
	if err := json.Unmarshal([]byte(m.Schema), &row); err != nil {
		return nil, codec.Damaged(err)
	}
	mode := cmp.Or(strings.ToLower(m.Configuration["delta.columnMapping.mode"]), "none")
	if !slices.Contains([]string{"none", "name", "id"}, mode) {
		return nil, pgerr.Unsupported("Delta Lake's column mapping by %s", mode)
	}
	declared, err := row.declare("", mode)
	return declared.Fields, err
}

func (t *dataType) declare(name, mapping string) (d parquet.Declared, err error) {
	d.Name = name
	add := func(part *dataType, name string) {
		declared, failure := part.declare(name, mapping)
		d.Fields = append(d.Fields, declared)
		err = cmp.Or(err, failure)
	}
	var precision, scale int
	_, decimalErr := fmt.Sscanf(strings.ReplaceAll(t.Name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	switch {
	case t.Name == "struct":
		d.Shape = parquet.StructShape
		for i, f := range t.Fields {
			add(&f.Type, f.Name)
			d.Fields[i].StoredNames = []string{f.Name}
			if mapping != "none" {
				d.Fields[i].StoredNames[0] = cmp.Or(f.Metadata.PhysicalName, f.Name)
			}
			if mapping == "id" {
				d.Fields[i].ID = f.Metadata.ID
			}
		}
	case t.Name == "array" && t.Element != nil:
		d.Shape = parquet.ListShape
		add(t.Element, name)
	case t.Name == "map" && t.Key != nil && t.Value != nil:
		d.Shape = parquet.MapShape
		add(t.Key, name)
		add(t.Value, name)
	case t.Name == "variant":
		d.Shape = parquet.VariantShape
	case decimalErr == nil:
		d.Scalar = parquet.Decimal(precision, scale)
	case primitives[t.Name].Def != nil:
		d.Scalar = primitives[t.Name]
	default:
		err = pgerr.Unsupported(`Delta Lake's type %s, which column "%s" has,`, t.Name, name)
	}
	return d, err
}
