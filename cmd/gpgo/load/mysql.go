package load

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// The driver's own decimals panic when they are long, and a load needs only their text.
func init() { ast.NewDecimal = func(text string) (any, error) { return text, nil } }

// dump is the loading of one MySQL dump.
type dump struct {
	*loader
	file   string
	parser *parser.Parser
	tables map[string]*table
	isBits map[string]bool // by table.column
	// What follows the rows.
	later       []string
	foreignKeys []foreignKey
	counters    []counter
	nextIDs     map[string]uint64
}

type foreignKey struct{ parent, sql string }

type counter struct{ table, column string }

func (l *loader) loadDump(in *input) error {
	r, _, err := in.bytes(l.progress(in))
	if err != nil {
		return err
	}
	w, err := decode(r, l.Encoding)
	if err != nil {
		return err
	}
	d := &dump{loader: l, file: in.name, parser: parser.New(), tables: map[string]*table{}, isBits: map[string]bool{}, nextIDs: map[string]uint64{}}
	// mysqldump writes its TIMESTAMP values in UTC.
	err = l.exec("SET LOCAL TimeZone = 'UTC'; SET LOCAL IntervalStyle = postgres")
	for script := (&dumpScript{window: w, delimiter: []byte(";")}); err == nil; {
		var statement string
		var line int
		if statement, line, err = script.next(); errors.Is(err, io.EOF) {
			return d.finish()
		} else if err == nil {
			err = d.run(statement, line)
		}
	}
	return err
}

var (
	versionMarks = regexp.MustCompile(`/\*M?!\d*|\*/`)
	// housekeeping is the statements that change no data or object that is loaded.
	housekeeping = regexp.MustCompile(`(?i)^\s*($|(SET|USE|LOCK|UNLOCK|DROP|START|BEGIN|COMMIT|(CREATE|ALTER) (DATABASE|SCHEMA))\b)`)
	// invisibility hides a column or an index from queries. The parser does not know it for columns.
	invisibility = regexp.MustCompile(`/\*!\d+ INVISIBLE \*/`)
	ansiTable    = regexp.MustCompile(`^\s*(CREATE TABLE( IF NOT EXISTS)?|INSERT( IGNORE)? INTO) "`)
	otherObject  = regexp.MustCompile("(?is)^\\s*CREATE\\b[^(]*?\\b(VIEW|TRIGGER|PROCEDURE|FUNCTION|EVENT|SEQUENCE)\\s+[`\"]?([^`\"\\s(]+)")
)

func (d *dump) run(statement string, line int) error {
	start := versionMarks.ReplaceAllString(statement[:min(len(statement), 500)], "")
	if m := otherObject.FindStringSubmatch(start); m != nil && !strings.HasPrefix(strings.ToUpper(start), "CREATE TABLE") {
		if object := strings.ToLower(m[1]) + " " + m[2]; !slices.Contains(d.summary.Skipped, object) {
			d.skip("%s", object)
		}
		return nil
	} else if housekeeping.MatchString(start) {
		return nil
	}
	if strings.HasPrefix(start, "CREATE TABLE") {
		statement = invisibility.ReplaceAllString(statement, "")
	}
	if ansiTable.MatchString(start) {
		d.parser.SetSQLMode(mysql.ModeANSIQuotes)
	}
	parsed, err := d.parser.ParseOneStmt(statement, "", "")
	switch s := parsed.(type) {
	case nil:
	case *ast.InsertStmt:
		return d.insert(s, statement, line)
	case *ast.CreateTableStmt:
		err = d.createTable(s)
	case *ast.AlterTableStmt:
		d.alterTable(s)
	default:
		err = fmt.Errorf("cannot load a statement such as %.40q", start)
	}
	if err != nil {
		return fmt.Errorf("the statement at line %d: %.300s", line, strings.Join(strings.Fields(err.Error()), " "))
	}
	return nil
}

func (d *dump) insert(s *ast.InsertStmt, statement string, line int) (err error) {
	source, _ := s.Table.TableRefs.Left.(*ast.TableSource)
	name := quoteName(source.Source.(*ast.TableName).Name)
	if s.Select != nil || s.OnDuplicate != nil {
		return fmt.Errorf("line %d: cannot load an INSERT that has more than values", line)
	}
	if d.DryRun != nil {
		return nil
	}
	t := d.tables[name]
	if t == nil {
		if t, err = d.findTable(d.ctx, name); err != nil {
			return describe(err)
		} else if !t.exists {
			return fmt.Errorf("line %d: table %s does not exist", line, name)
		}
		t.surveyed, d.tables[name] = true, t
	}
	rows := &insertRows{dump: d, table: t, target: t.columns, lists: s.Lists, statement: statement, record: record{line: line}}
	if len(s.Columns) > 0 {
		names := make([]sourceColumn, len(s.Columns))
		for i, c := range s.Columns {
			names[i].name = c.Name.O
		}
		if rows.target, err = d.match(t, names, nil, false); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return d.copyRows(d.ctx, t, rows.target, d.file, rows)
}

// insertRows yields the values of one INSERT.
type insertRows struct {
	*dump
	table     *table
	target    []*column
	lists     [][]ast.ExprNode
	statement string
	offset    int // in statement, of the latest row
	record    record
}

func (*insertRows) columns() []sourceColumn { return nil }

func (r *insertRows) next() (*record, error) {
	if len(r.lists) == 0 {
		return nil, io.EOF
	}
	values := r.lists[0]
	if r.lists, r.record.fields = r.lists[1:], r.record.fields[:0]; len(values) != len(r.target) {
		return nil, fmt.Errorf("line %d: a row has %d values for %d columns", r.record.line, len(values), len(r.target))
	}
	if offset := values[0].OriginTextPosition(); offset > r.offset && offset <= len(r.statement) {
		r.record.line, r.offset = r.record.line+strings.Count(r.statement[r.offset:offset], "\n"), offset
	}
	for i, e := range values {
		f, err := literal(e)
		c := r.target[i]
		if err != nil {
			return nil, fmt.Errorf("line %d, column %q: %w", r.record.line, c.name, err)
		}
		r.record.fields = append(r.record.fields, asColumn(f, c.t.Def == types.Bytea.Def, c.t.Def != nil && c.t.Category == types.CategoryNumeric && r.isBits[r.table.name+"."+parse.Quote(c.name)]))
	}
	return &r.record, nil
}

// literal returns a constant's text, or its bytes if it is a string or is written in bits.
func literal(e ast.ExprNode) (field, error) {
	if signed, ok := e.(*ast.UnaryOperationExpr); ok && signed.Op == opcode.Minus {
		f, err := literal(signed.V)
		f.text = append([]byte("-"), f.text...)
		return f, err
	}
	constant, ok := e.(ast.ValueExpr)
	if !ok {
		return field{}, errors.New("cannot load a value that is not a constant")
	}
	switch v := constant.GetValue().(type) {
	case nil:
		return field{}, nil
	case string:
		return field{[]byte(v), exact}, nil
	case []byte:
		return field{v, exact}, nil
	case driver.BinaryLiteral:
		return field{v, exact}, nil
	default:
		return field{fmt.Append(nil, v), jsonValue}, nil
	}
}

// asColumn writes a constant's bytes as a bytea, or as the number of a BIT column.
func asColumn(f field, isBytea, isBits bool) field {
	switch {
	case f.kind == absent:
		return f
	case isBytea:
		return field{types.Bytea.Print(nil, types.Value{Bytes: f.text}, format), exact}
	case isBits && f.kind == exact:
		return field{[]byte(new(big.Int).SetBytes(f.text).String()), exact}
	}
	return field{f.text, exact}
}

// finish adds the keys, and makes each AUTO_INCREMENT column count on from its rows.
func (d *dump) finish() error {
	for _, key := range d.foreignKeys {
		if parent, err := d.findTable(d.ctx, key.parent); err == nil && !parent.exists && !slices.Contains(d.summary.Tables, key.parent) {
			d.skip("a foreign key to the missing table %s", key.parent)
		} else {
			d.later = append(d.later, key.sql)
		}
	}
	for _, c := range d.counters {
		sequence := parse.Quote(fold(strings.ReplaceAll(c.table+"_"+c.column+"_seq", `"`, ""), 0))
		d.later = append(d.later,
			fmt.Sprintf("CREATE SEQUENCE %s OWNED BY %s.%s;", sequence, c.table, c.column),
			fmt.Sprintf("ALTER TABLE %s ALTER %s SET DEFAULT nextval(%s);", c.table, c.column, parse.QuoteLiteral(sequence)),
			fmt.Sprintf("SELECT setval(%s, least(greatest(max(%s)::numeric + 1, %d, 1), 9223372036854775807)::bigint, false) FROM %s;",
				parse.QuoteLiteral(sequence), c.column, d.nextIDs[c.table], c.table))
	}
	for _, sql := range d.later {
		if err := d.define(sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}
