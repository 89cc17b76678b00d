package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// table is where some files go.
type table struct {
	name    string // as SQL spells it
	exists  bool
	columns []*column
	// surveyed is set once all values have been seen, so that no more can change a column.
	surveyed bool
	// decimalCommas is set if the files come from a locale that writes 1.234 for a whole number.
	decimalCommas bool
	notices       []string
}

type column struct {
	name string
	// declared is the type that the table or a Parquet file gives it, as SQL spells it.
	declared string
	// t checks values for an existing column, if its type is built in.
	t       types.T
	notNull bool
	// isBits marks what was a BIT column in a MySQL dump.
	isBits   bool
	evidence evidence
	reading  readings
}

func (l *loader) findTable(ctx context.Context, name string) (*table, error) {
	result := l.conn.ExecParams(ctx, `
		SELECT attname, atttypid, atttypmod, attnotnull FROM pg_catalog.pg_attribute
		WHERE attrelid = pg_catalog.to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
		[][]byte{[]byte(name)}, nil, nil, nil).Read()
	t := &table{name: name, exists: len(result.Rows) > 0}
	for _, row := range result.Rows {
		oid, _ := strconv.Atoi(string(row[1]))
		mod, _ := strconv.Atoi(string(row[2]))
		c := &column{name: string(row[0]), notNull: string(row[3]) == "t", evidence: evidence{keepOne: true}}
		if builtin, ok := types.ByOID(types.OID(oid)); ok && !builtin.IsObjectName() {
			c.t = types.T{Def: builtin.Def, Mod: int32(mod)}
			c.evidence.possible = l.allowed() & map[types.Category]readings{types.CategoryNumeric: asNumber, types.CategoryDateTime: asMoment}[c.t.Category]
		}
		t.columns = append(t.columns, c)
	}
	return t, result.Err
}

// allowed returns the readings that the options leave.
func (l *loader) allowed() readings {
	return asAnything &^ map[string]readings{".": withComma, ",": withPoint}[l.Decimal] &^
		map[string]readings{"dmy": asMonthFirst, "mdy": asDayFirst}[l.DateOrder]
}

// fold returns the name of the column that a header makes.
func fold(header string, position int) string {
	if header = strings.TrimSpace(header); header == "" {
		return fmt.Sprint("column", position+1)
	}
	name, _ := types.Name.Parse(nil, []byte(strings.ToLower(header)), nil)
	return string(name.Bytes)
}

// errRevise means that a value contradicts what a file's first rows showed.
var errRevise = errors.New("the first rows misled")

// match extends matched to all of a source's columns. With add, a new table gains those that it lacks.
func (l *loader) match(t *table, source []sourceColumn, matched []*column, add bool) ([]*column, error) {
	for i := len(matched); i < len(source); i++ {
		name := fold(source[i].name, i)
		at := slices.IndexFunc(t.columns, func(c *column) bool { return c.name == source[i].name })
		if at < 0 {
			at = slices.IndexFunc(t.columns, func(c *column) bool { return strings.EqualFold(c.name, name) })
		}
		switch {
		case t.exists && l.Header == "no" && i < len(t.columns):
			at = i
		case at >= 0:
		case t.exists:
			return nil, fmt.Errorf("table %s has no column %q", t.name, name)
		case !add:
			return nil, errRevise
		default:
			at, t.columns = len(t.columns), append(t.columns, &column{name: name, declared: source[i].sqlType, evidence: evidence{possible: l.allowed()}})
		}
		if other := slices.Index(matched, t.columns[at]); other >= 0 {
			return nil, fmt.Errorf("the headers %q and %q both name column %q", source[other].name, source[i].name, t.columns[at].name)
		}
		if c := t.columns[at]; !t.exists && c.declared != source[i].sqlType {
			return nil, fmt.Errorf("the files disagree on the type of column %q; create the table first", c.name)
		}
		matched = append(matched, t.columns[at])
	}
	return matched, nil
}

// survey looks at up to limit rows of a file, and reports whether that was all.
func (l *loader) survey(t *table, in *input, limit int) (whole bool, err error) {
	rows, err := l.open(in)
	if err != nil {
		return false, err
	}
	if d, ok := rows.(*delimited); ok {
		t.decimalCommas = t.decimalCommas || d.delimiter == ';'
		for _, line := range d.doubtfulTitles {
			t.notices = append(t.notices, fmt.Sprintf("%s: line %d was taken for a title; if it is the header, use --header-line %[2]d", in.name, line))
		}
	}
	matched, err := l.match(t, rows.columns(), nil, true)
	if _, typed := rows.(*parquetRows); typed {
		return true, err
	}
	for ; err == nil && limit > 0; limit-- {
		var r *record
		if r, err = rows.next(); errors.Is(err, io.EOF) {
			return true, nil
		} else if err == nil && len(r.fields) > len(matched) {
			matched, err = l.match(t, rows.columns(), matched, true)
		}
		for i := 0; err == nil && !r.short && i < len(r.fields); i++ {
			matched[i].evidence.observe(r.fields[i], r.line)
		}
		if err == nil {
			err = l.ctx.Err()
		}
	}
	return false, err
}

// decide chooses each column's reading, and reports whether the evidence so far was enough.
func (t *table) decide() (enough bool, err error) {
	enough = true
	t.decimalCommas = t.decimalCommas || slices.ContainsFunc(t.columns, func(c *column) bool { return c.evidence.hasDecimalCommas() })
	for _, c := range t.columns {
		if c.reading, err = c.evidence.decide(c.name, t.decimalCommas); err != nil {
			return false, err
		}
		if notice := c.evidence.surprise(c.name); notice != "" {
			t.notices = append(t.notices, notice)
		}
		enough = enough && (c.evidence.seen || t.exists || c.declared != "")
	}
	return enough, nil
}

func (t *table) createStatement() string {
	lines := make([]string, len(t.columns))
	for i, c := range t.columns {
		sqlType := c.declared
		if c.reading != 0 {
			sqlType = c.reading.first().sqlType
		} else if sqlType == "" {
			sqlType = "text"
		}
		lines[i] = "    " + parse.Quote(c.name) + " " + sqlType
	}
	return fmt.Sprintf("CREATE TABLE %s (\n%s\n);", t.name, strings.Join(lines, ",\n"))
}
