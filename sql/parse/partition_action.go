package parse

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// PartitionAction is one of Greenplum's actions of ALTER TABLE. In the tree, PartitionPlaceholder holds its place.
type PartitionAction struct {
	// Path has the partitions that ALTER PARTITION goes down through.
	Path []PartitionRef
	// Verb is add, drop, truncate, rename, exchange, split, or set for SET SUBPARTITION TEMPLATE.
	Verb              string
	Which             PartitionRef
	IfExists, Cascade bool
	// Def is what ADD makes, or what SPLIT takes out of a default partition.
	Def      *PartitionDef
	At       []*pg.Node
	Into     []PartitionRef
	NewName  string
	Template []*PartitionDef
	// Table is what EXCHANGE puts in.
	Table             *pg.RangeVar
	WithoutValidation bool
	// Next is the statement's next action of this kind.
	Next *PartitionAction
}

// PartitionPlaceholder is the action NOT OF, which has the shortest spelling.
const PartitionPlaceholder = pg.AlterTableType_AT_DropOf

// PartitionRef names a partition in one of four ways, or in none, as in DROP PARTITION alone.
type PartitionRef struct {
	Name    string
	Values  []*pg.Node
	Rank    *int
	Default bool
}

var partitionVerbs = []string{"add", "drop", "truncate", "rename", "exchange", "split", "alter"}

// startsPartitionAction reports whether a token is the first of one. The action comes after the table's name or a comma.
func (l *lifter) startsPartitionAction(at int) bool {
	if l.is(at, "set", "subpartition", "template") {
		return true
	}
	return slices.Contains(partitionVerbs, l.word(at)) && (l.is(at+1, "partition") || l.is(at+1, "default", "partition"))
}

// isStandard reports whether PostgreSQL's grammar has the whole statement, which may be about a column named partition.
func (l *lifter) isStandard() bool {
	tree, err := parseTree(l.sql[l.tokens[0].Start:l.tokens[len(l.tokens)-1].End])
	return err == nil && !addsPartition(tree)
}

// addsPartition reports whether ADD PARTITION START (…) has been read as a column of the type start.
func addsPartition(tree *pg.ParseResult) bool {
	for _, raw := range tree.Stmts {
		for _, cmd := range raw.Stmt.GetAlterTableStmt().GetCmds() {
			def := cmd.GetAlterTableCmd().GetDef().GetColumnDef()
			if def.GetColname() == "partition" && def.TypeName.GetTypmods() != nil && slices.Equal(Strings(def.TypeName.Names), []string{"start"}) {
				return true
			}
		}
	}
	return false
}

// liftPartitionAction takes out the action that starts at a token, and returns the token after it.
func (l *lifter) liftPartitionAction(at int, lifted *Clauses) (end int) {
	r := &partitionReader{l.readerAt(at)}
	last := &lifted.PartitionAction
	for *last != nil {
		last = &(*last).Next
	}
	*last = r.action()
	l.replace(at, r.next, "not of")
	return r.next
}

func (r *partitionReader) action() *PartitionAction {
	a := new(PartitionAction)
	for r.take("alter") {
		a.Path = append(a.Path, r.reference())
	}
	if r.is(r.next, "set") && !r.startsPartitionAction(r.next) {
		panic(pgerr.Unsupported("ALTER PARTITION ... SET").Hint("Alter the partition's own table.").At(r.location()))
	}
	if !r.startsPartitionAction(r.next) {
		panic(r.syntaxError(r.next))
	}
	a.Verb = r.word(r.next)
	r.next++
	switch a.Verb {
	case "set":
		r.expect("subpartition", "template")
		a.Template = r.template()
	case "add":
		a.Def = r.added()
	case "drop":
		r.dropped(a)
	case "truncate":
		a.Which = r.reference()
		a.Cascade = !r.take("restrict") && r.take("cascade")
	case "rename":
		a.Which = r.reference()
		r.expect("to")
		a.NewName = r.name()
	case "exchange":
		r.exchanged(a)
	case "split":
		r.split(a)
	}
	return a
}

func (r *partitionReader) reference() PartitionRef {
	if r.take("default", "partition") {
		return PartitionRef{Default: true}
	}
	r.expect("partition")
	return r.identity()
}

// identity reads what follows the word PARTITION.
func (r *partitionReader) identity() PartitionRef {
	switch {
	case r.take("for", "(", "rank", "("):
		text, end := r.optionValue(r.next)
		rank, err := strconv.Atoi(text)
		if err != nil {
			panic(r.syntaxError(r.next))
		}
		r.next = end
		r.expect(")", ")")
		return PartitionRef{Rank: &rank}
	case r.take("for"):
		return PartitionRef{Values: r.expressions()}
	}
	return PartitionRef{Name: r.name()}
}

func (r *partitionReader) added() *PartitionDef {
	d := &PartitionDef{Location: r.location(), Default: r.take("default")}
	r.expect("partition")
	startsBound := r.is(r.next, "start", "(") || r.is(r.next, "end") || r.is(r.next, "values", "(")
	if d.Default || !startsBound {
		d.Name = r.name()
	}
	r.definition(d, 1)
	return d
}

func (r *partitionReader) dropped(a *PartitionAction) {
	a.Which.Default = r.take("default")
	r.expect("partition")
	a.IfExists = r.take("if", "exists")
	endsHere := slices.Contains([]string{"", ";", ",", "cascade", "restrict"}, r.word(r.next))
	if !a.Which.Default && !endsHere {
		a.Which = r.identity()
	}
	a.Cascade = !r.take("restrict") && r.take("cascade")
}

func (r *partitionReader) exchanged(a *PartitionAction) {
	a.Which = r.reference()
	r.expect("with", "table")
	from := r.next
	r.name()
	for r.take(".") {
		r.name()
	}
	a.Table = r.parsed("TRUNCATE ", from).GetTruncateStmt().Relations[0].GetRangeVar()
	a.WithoutValidation = !r.take("with", "validation") && r.take("without", "validation")
}

func (r *partitionReader) split(a *PartitionAction) {
	a.Which = r.reference()
	if r.take("at") {
		a.At = r.expressions()
	} else {
		a.Def = &PartitionDef{Location: r.location()}
		r.rangeOf(a.Def)
		if a.Def.Start == nil || a.Def.End == nil || a.Def.Every != nil {
			panic(r.syntaxError(r.next))
		}
	}
	if r.take("into", "(") {
		a.Into = append(a.Into, r.reference())
		r.expect(",")
		a.Into = append(a.Into, r.reference())
		r.expect(")")
	}
}
