package parse

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// PartitionBy is a PARTITION BY clause, in PostgreSQL's spelling or Greenplum's.
type PartitionBy struct {
	// Levels has the table's own, and then one for each SUBPARTITION BY.
	Levels []PartitionLevel
	// Partitions is Greenplum's list. It is nil in PostgreSQL's spelling, and may be empty in a dump.
	Partitions []*PartitionDef
}

// PartitionLevel is the keys of one level, with any SUBPARTITION TEMPLATE.
type PartitionLevel struct {
	*pg.PartitionSpec
	Template []*PartitionDef
}

// PartitionDef is one item of Greenplum's list of partitions.
type PartitionDef struct {
	Name    string
	Default bool
	Values  []*pg.Node
	// Start and End are nil where they are left to a neighbour.
	Start, End *RangeEnd
	Every      []*pg.Node
	// TableName is the option tablename, by which dumps name its table.
	TableName string
	// Options are the others of its WITH clause, as name=value.
	Options      []string
	AccessMethod string
	Encodings    *Encodings
	Partitions   []*PartitionDef
	Location     int32
}

// RangeEnd is START or END.
type RangeEnd struct {
	Values    []*pg.Node
	Inclusive bool
}

// PartitionByOf returns the clause of a CREATE TABLE, whether or not it was lifted, or nil.
func PartitionByOf(n *pg.CreateStmt, clauses Clauses) *PartitionBy {
	if n.Partspec != nil {
		return &PartitionBy{Levels: []PartitionLevel{{PartitionSpec: n.Partspec}}}
	}
	return clauses.PartitionBy
}

// partitionReader reads Greenplum's clauses about partitions.
type partitionReader struct{ tokenReader }

// MaxPartitionLevels bounds the depth of a tree of partitions.
const MaxPartitionLevels = 32

// liftPartitionBy takes out the clause that starts at a token, and returns the token after it.
func (l *lifter) liftPartitionBy(at int) (clause *PartitionBy, end int) {
	r := &partitionReader{l.readerAt(at)}
	clause = new(PartitionBy)
	for word := "partition"; r.take(word, "by"); word = "subpartition" {
		level := PartitionLevel{PartitionSpec: r.keys()}
		if word == "subpartition" && r.take("subpartition", "template") {
			level.Template = r.template()
		}
		clause.Levels = append(clause.Levels, level)
		r.take(",")
	}
	if r.is(r.next, "(") {
		clause.Partitions = r.partitions(1)
	}
	l.replace(at, r.next, "")
	return clause, r.next
}

// parsed returns the tree of the tokens that have been read since one, after some words that make a statement of them.
func (r *partitionReader) parsed(before string, from int) *pg.Node {
	start := r.tokens[from].Start
	tree, err := parseTree(before + r.sql[start:r.tokens[r.next-1].End])
	if err != nil {
		panic(pgerr.New(pgerr.From(err).Code, "%s", pgerr.From(err).Message).At(start))
	}
	relocate(tree, start)
	return tree.Stmts[0].Stmt
}

// keys reads a strategy and its list.
func (r *partitionReader) keys() *pg.PartitionSpec {
	from := r.next
	r.name()
	r.skipBracketed()
	return r.parsed("CREATE TABLE t () PARTITION BY ", from).GetCreateStmt().Partspec
}

// expressions reads a list of them in parentheses.
func (r *partitionReader) expressions() []*pg.Node {
	from := r.next
	r.skipBracketed()
	return r.parsed("VALUES ", from).GetSelectStmt().ValuesLists[0].GetList().Items
}

func (r *partitionReader) template() []*PartitionDef {
	list := r.partitions(1)
	if at := slices.IndexFunc(list, func(d *PartitionDef) bool { return d.Partitions != nil }); at >= 0 {
		panic(pgerr.New(pgerr.SyntaxError, "template cannot contain specification for child partition").At(list[at].Location))
	}
	return list
}

// partitions reads a list in parentheses. Its ENCODING items hold for each partition that has none of its own.
func (r *partitionReader) partitions(depth int) []*PartitionDef {
	if depth > MaxPartitionLevels {
		panic(ErrTooManyLevels().At(r.location()))
	}
	list := []*PartitionDef{}
	if r.take("(", ")") {
		return list
	}
	var shared PartitionDef
	for separator := "("; r.take(separator); separator = "," {
		if !r.takeEncoding(&shared) {
			list = append(list, r.partition(depth))
		}
	}
	r.expect(")")
	for _, d := range list {
		if d.Encodings == nil {
			d.Encodings = shared.Encodings
		}
	}
	return list
}

// ErrTooManyLevels is the error past MaxPartitionLevels.
func ErrTooManyLevels() *pgerr.Error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "cannot have more than %d levels of partitions", MaxPartitionLevels)
}

func (r *partitionReader) partition(depth int) *PartitionDef {
	d := &PartitionDef{Location: r.location(), Default: r.take("default")}
	if r.take("partition") || r.take("subpartition") {
		d.Name = r.name()
	} else if d.Default {
		panic(r.syntaxError(r.next))
	}
	r.definition(d, depth)
	return d
}

// definition reads all of a partition that follows its name.
func (r *partitionReader) definition(d *PartitionDef, depth int) {
	if r.take("values") {
		d.Values = r.expressions()
	} else {
		r.rangeOf(d)
	}
	hasBound := d.Values != nil || d.Start != nil || d.End != nil
	if d.Default && hasBound {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `invalid use of boundary specification for DEFAULT partition "%s"`, d.Name).At(d.Location))
	}
	if !d.Default && !hasBound {
		panic(r.syntaxError(r.next))
	}
	for {
		switch {
		case r.take("with"):
			r.options(d)
		case r.take("using"):
			d.AccessMethod = r.name()
		case r.take("tablespace"):
			r.name()
		case r.takeEncoding(d):
		case r.is(r.next, "(") && d.Partitions == nil:
			d.Partitions = r.partitions(depth + 1)
		default:
			return
		}
	}
}

func (r *partitionReader) rangeOf(d *PartitionDef) {
	if r.take("start") {
		d.Start = &RangeEnd{Values: r.expressions(), Inclusive: r.take("inclusive") || !r.take("exclusive")}
	}
	if r.take("end") {
		d.End = &RangeEnd{Values: r.expressions(), Inclusive: !r.take("exclusive") && r.take("inclusive")}
	}
	if r.take("every") {
		d.Every = r.expressions()
	}
}

func (r *partitionReader) options(d *PartitionDef) {
	for separator := "("; r.take(separator); separator = "," {
		name, value := r.name(), "true"
		if r.take("=") {
			value, r.next = r.optionValue(r.next)
		}
		if name == "tablename" {
			d.TableName = value
		} else {
			d.Options = append(d.Options, name+"="+value)
		}
	}
	r.expect(")")
}

// takeEncoding reads COLUMN name ENCODING (…) or DEFAULT COLUMN ENCODING (…), if that is next.
func (r *partitionReader) takeEncoding(d *PartitionDef) bool {
	var column string
	if r.take("column") {
		column = r.name()
	} else if !r.take("default", "column") {
		return false
	}
	r.expect("encoding")
	if d.Encodings == nil {
		d.Encodings = &Encodings{byColumn: map[string][]string{}}
	}
	d.Encodings.byColumn[column] = r.encodingOptions(r.next + 1)
	r.skipBracketed()
	return true
}

// liftRangeWords takes out the words that gpgo's dumps add to PostgreSQL's bounds, for the ranges that only Greenplum's can spell:
//
//	FOR VALUES FROM (1) EXCLUSIVE TO (10) INCLUSIVE
func (l *lifter) liftRangeWords(at int, lifted *Clauses) {
	r := &partitionReader{l.readerAt(at)}
	r.expect("for", "values", "from")
	r.skipBracketed()
	if lifted.FromExclusive = r.take("exclusive"); lifted.FromExclusive {
		l.replace(r.next-1, r.next, "")
	}
	r.expect("to")
	r.skipBracketed()
	if lifted.ToInclusive = r.take("inclusive"); lifted.ToInclusive {
		l.replace(r.next-1, r.next, "")
	}
}
