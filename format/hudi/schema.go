package hudi

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// avroType is a name, an object, or a union, of which only the branch that is not null is kept.
type avroType struct {
	Type      string      `json:"type"`
	Name      string      `json:"name,omitempty"`
	Logical   string      `json:"logicalType,omitempty"`
	Size      int         `json:"size,omitempty"`
	Precision int         `json:"precision,omitempty"`
	Scale     *int        `json:"scale,omitempty"`
	Fields    []avroField `json:"fields,omitempty"`
	Items     *optional   `json:"items,omitempty"`
	Values    *optional   `json:"values,omitempty"`
}

type avroField struct {
	Name    string          `json:"name"`
	Type    optional        `json:"type"`
	Default json.RawMessage `json:"default,omitempty"`
}

// optional is written as a union with null.
type optional struct{ avroType }

func (o optional) MarshalJSON() ([]byte, error) {
	if o.Logical == "" && o.Items == nil {
		return json.Marshal([]string{"null", o.Type})
	}
	return json.Marshal([]any{"null", o.avroType})
}

func (o *optional) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &o.Type)
	case '{':
		return json.Unmarshal(data, &o.avroType)
	}
	var branches []optional
	err := json.Unmarshal(data, &branches)
	o.Type = "union"
	branches = slices.DeleteFunc(branches, func(b optional) bool { return b.Type == "null" })
	if len(branches) == 1 {
		*o = branches[0]
	}
	return err
}

// scalars has the types by their name and their logical type. Of several for one of gpgo's, the first is written.
var scalars = []struct {
	name, logical string
	t             types.T
}{
	{"boolean", "", types.Bool}, {"int", "", types.Int4}, {"long", "", types.Int8}, {"float", "", types.Float4}, {"double", "", types.Float8},
	{"string", "", types.Text}, {"bytes", "", types.Bytea}, {"int", "date", types.Date}, {"long", "time-micros", types.Time},
	{"long", "timestamp-micros", types.Timestamptz}, {"long", "local-timestamp-micros", types.Timestamp},
	{"long", "timestamp-millis", types.Timestamptz}, {"long", "local-timestamp-millis", types.Timestamp}, {"int", "time-millis", types.Time},
	{"string", "uuid", types.Text}, {"enum", "", types.Text}, {"null", "", types.Text}, {"fixed", "", types.Bytea},
}

// ParseSchema returns the columns of a table's Avro schema.
func ParseSchema(text string) ([]parquet.Declared, error) {
	var row avroType
	if err := json.Unmarshal([]byte(text), &row); err != nil {
		return nil, codec.Damaged(err)
	}
	declared, err := row.declare("", map[string]parquet.Declared{})
	return declared.Fields, err
}

// declare adds to the named types that have been defined, which later ones may refer to.
func (t *avroType) declare(name string, defined map[string]parquet.Declared) (d parquet.Declared, err error) {
	add := func(part *optional, name string) {
		declared, failure := part.declare(name, defined)
		d.Fields = append(d.Fields, declared)
		err = cmp.Or(err, failure)
	}
	for _, s := range scalars {
		if s.name == t.Type && s.logical == t.Logical {
			d.Scalar = s.t
		}
	}
	earlier, isDefined := defined[unqualified(t.Type)]
	switch {
	case d.Scalar.Def != nil:
	case t.Logical == "decimal":
		d.Scalar = parquet.Decimal(t.Precision, *cmp.Or(t.Scale, new(0)))
	case t.Type == "record":
		d.Shape = parquet.StructShape
		for _, f := range t.Fields {
			add(&f.Type, f.Name)
		}
	case t.Type == "array" && t.Items != nil:
		d.Shape = parquet.ListShape
		add(t.Items, name)
	case t.Type == "map" && t.Values != nil:
		d.Shape = parquet.MapShape
		add(&optional{avroType{Type: "string"}}, name)
		add(t.Values, name)
	case isDefined && t.Logical == "":
		d = earlier
	default:
		err = pgerr.Unsupported(`Avro's type %s, which column "%s" has,`, cmp.Or(t.Logical, t.Type), name)
	}
	d.Name, d.StoredNames = name, []string{name}
	if t.Name != "" && t.Name != "fixed" {
		defined[unqualified(t.Name)] = d
	}
	return d, err
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

var avroName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// CheckName refuses a column's name that Avro cannot have.
func CheckName(name string) error {
	if avroName.MatchString(name) {
		return nil
	}
	return pgerr.Unsupported(`publishing column "%s" to Hudi`, name).Detail("Its names have only ASCII letters, digits and underscores.")
}

// EncodeSchema returns the Avro schema for some columns, which have the Stored types of parquet.Output and no uuid.
func EncodeSchema(columns []types.Field) string {
	row := avroType{Type: "record", Name: "row"}
	for _, c := range columns {
		row.Fields = append(row.Fields, avroField{Name: c.Name, Type: optional{avroTypeOf(c.Type, c.Name)}, Default: json.RawMessage("null")})
	}
	return string(pgerr.Must(json.Marshal(row)))
}

func avroTypeOf(t types.T, column string) avroType {
	if t.IsArray() {
		return avroType{Type: "array", Items: &optional{avroTypeOf(t.Element(), column)}}
	}
	for _, s := range scalars {
		if s.t.Is(t) {
			return avroType{Type: s.name, Logical: s.logical}
		}
	}
	precision, scale, _ := t.Precision()
	return avroType{Type: "fixed", Name: column + "_decimal", Size: 16, Logical: "decimal", Precision: precision, Scale: &scale}
}
