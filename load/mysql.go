package load

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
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

type foreignKey struct{ child, sql string }

type counter struct{ table, column string }

func (l *loader) loadDumps(inputs []dataset.Input) error {
	for _, in := range inputs {
		if err := l.loadDump(in); err != nil {
			return fmt.Errorf("%s: %w", in.Name, describe(err))
		}
	}
	return nil
}

// dumpProgress tells how much of a dump has been read.
type dumpProgress struct {
	*loader
	in   dataset.Input
	done int64
}

func (p *dumpProgress) Write(read []byte) (int, error) {
	p.done += int64(len(read))
	p.progress(p.in.Name, p.done, p.in.Size)
	return len(read), nil
}

func (l *loader) loadDump(in dataset.Input) error {
	file, err := in.Open(l.ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	l.step = "loading"
	r, err := codec.Decompress(io.TeeReader(file, &dumpProgress{loader: l, in: in}))
	if err != nil {
		return err
	}
	defer r.Close()
	text, err := tabular.NewText(r.Reader, l.tabular())
	if err != nil {
		return err
	}
	d := &dump{loader: l, file: in.Name, parser: parser.New(), tables: map[string]*table{}, isBits: map[string]bool{}, nextIDs: map[string]uint64{}}
	// mysqldump writes its TIMESTAMP values in UTC.
	err = l.exec("SET LOCAL TimeZone = 'UTC'; SET LOCAL IntervalStyle = postgres")
	for script := (&dumpScript{Text: text, delimiter: []byte(";")}); err == nil; {
		var statement string
		var line int64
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
	housekeeping = regexp.MustCompile(`(?i)^\s*($|(SET|DO SETVAL|USE|LOCK|UNLOCK|DROP|START|BEGIN|COMMIT|(CREATE|ALTER) (DATABASE|SCHEMA))\b)`)
	ansiTable    = regexp.MustCompile(`^\s*(CREATE TABLE( IF NOT EXISTS)?|INSERT( IGNORE)? INTO) "`)
	otherObject  = regexp.MustCompile("(?is)^\\s*CREATE\\b[^(]*?\\b(VIEW|TRIGGER|PROCEDURE|FUNCTION|EVENT|SEQUENCE)\\s+[`\"]?([^`\"\\s(]+)")
)

func (d *dump) run(statement string, line int64) error {
	start := versionMarks.ReplaceAllString(statement[:min(len(statement), 500)], "")
	if m := otherObject.FindStringSubmatch(start); m != nil && !strings.HasPrefix(strings.ToUpper(start), "CREATE TABLE") {
		if object := strings.ToLower(m[1]) + " " + m[2]; !slices.Contains(d.summary.Skipped, object) {
			d.skip("%s", object)
		}
		return nil
	} else if housekeeping.MatchString(start) {
		return nil
	}
	var replacedTypes map[string]string
	if strings.HasPrefix(start, "CREATE TABLE") {
		statement, replacedTypes = respell(statement)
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
		err = d.createTable(s, replacedTypes)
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

func (d *dump) insert(s *ast.InsertStmt, statement string, line int64) (err error) {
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
		if t, err = d.findTable(name); err != nil {
			return err
		} else if !t.exists {
			return fmt.Errorf("line %d: table %s does not exist", line, name)
		}
		d.tables[name] = t
		for _, c := range t.columns {
			c.isBits = d.isBits[name+"."+parse.Quote(c.name)]
		}
	}
	c := &copier{loader: d.loader, table: t, columns: t.columns, file: d.file}
	if len(s.Columns) > 0 {
		c.columns = nil
	}
	for _, named := range s.Columns {
		at := slices.IndexFunc(t.columns, func(c *column) bool { return strings.EqualFold(c.name, tabular.ColumnName(named.Name.O, 0)) })
		if at < 0 {
			return fmt.Errorf("line %d: table %s has no column %q", line, name, named.Name.O)
		}
		c.columns = append(c.columns, t.columns[at])
	}
	e := newEncoder(c.columns, true)
	if err := encodeInsert(e, s.Lists, statement, line); err != nil {
		return err
	}
	return c.run(func() error { return c.send(e) })
}

// finish adds the keys, and makes each AUTO_INCREMENT column count on from its rows.
func (d *dump) finish() error {
	for _, c := range d.counters {
		sequence := parse.Quote(tabular.ColumnName(strings.ReplaceAll(c.table+"_"+c.column+"_seq", `"`, ""), 0))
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
	for _, key := range d.foreignKeys {
		if err := d.addForeignKey(key); err != nil {
			return fmt.Errorf("%s: %w", key.sql, err)
		}
	}
	return nil
}

// addForeignKey leaves out one whose parent is not in the dump, or is not unique, as MySQL allows.
func (d *dump) addForeignKey(key foreignKey) error {
	if d.DryRun != nil {
		return d.define(key.sql)
	}
	err := d.conn.Exec(d.ctx, "SAVEPOINT foreign_key; "+key.sql).Close()
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || refusal.Code != string(pgerr.UndefinedTable) && refusal.Code != string(pgerr.InvalidForeignKey) {
		return describe(err)
	}
	d.skip("the foreign key of %s: %s", key.child, refusal.Message)
	return d.exec("ROLLBACK TO foreign_key")
}
