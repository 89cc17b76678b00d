package load

import (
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
	labels  []string // of an enum
	notNull bool
	// isBits marks what was a BIT column in a MySQL dump.
	isBits   bool
	evidence evidence
	reading  readings
}

// columnsQuery gives a domain's column the type beneath it, and an enum's a row for each label.
const columnsQuery = `
	WITH RECURSIVE columns (number, name, type, modifier, not_null) AS (
		SELECT attnum, attname, atttypid, atttypmod, attnotnull FROM pg_catalog.pg_attribute
		WHERE attrelid = pg_catalog.to_regclass($1) AND attnum > 0 AND NOT attisdropped
	UNION ALL
		SELECT number, name, typbasetype, typtypmod, not_null OR typnotnull
		FROM columns JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype = 'd')
	SELECT name, type, modifier, not_null, enumlabel
	FROM columns JOIN pg_catalog.pg_type t ON t.oid = type LEFT JOIN pg_catalog.pg_enum ON enumtypid = type
	WHERE typtype <> 'd' ORDER BY number`

func (l *loader) findTable(name string) (*table, error) {
	result := l.conn.ExecParams(l.ctx, columnsQuery, [][]byte{[]byte(name)}, nil, nil, nil).Read()
	t := &table{name: name, exists: len(result.Rows) > 0}
	var c *column
	for _, row := range result.Rows {
		if c == nil || c.name != string(row[0]) {
			oid, _ := strconv.Atoi(string(row[1]))
			mod, _ := strconv.Atoi(string(row[2]))
			c = l.existingColumn(string(row[0]), types.OID(oid), int32(mod))
			c.notNull, t.columns = string(row[3]) == "t", append(t.columns, c)
		}
		if label := row[4]; label != nil {
			c.labels = append(c.labels, string(label))
		}
	}
	return t, describe(result.Err)
}

func (l *loader) existingColumn(name string, oid types.OID, mod int32) *column {
	c := &column{name: name, evidence: evidence{keepOne: true}}
	builtin, ok := types.ByOID(oid)
	if !ok || builtin.IsObjectName() {
		return c
	}
	c.t = types.T{Def: builtin.Def, Mod: mod}
	switch c.t.Category {
	case types.CategoryNumeric:
		c.evidence.possible = l.allowed() & asNumber
	case types.CategoryDateTime:
		c.evidence.possible = l.allowed() & asMoment
	default:
	}
	return c
}

// The readings that a value of an option rules out.
var (
	ruledOutByDecimal   = map[string]readings{".": withComma, ",": withPoint}
	ruledOutByDateOrder = map[string]readings{"dmy": asMonthFirst, "mdy": asDayFirst}
)

// allowed returns the readings that the options leave.
func (l *loader) allowed() readings {
	return asAnything &^ ruledOutByDecimal[l.Decimal] &^ ruledOutByDateOrder[l.DateOrder]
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
		t.decimalCommas = t.decimalCommas || d.splitter.Delimiter == ';'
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
