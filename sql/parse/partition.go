package parse

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// partitioner reads Greenplum's classic PARTITION BY clause. gpgo makes one table
// of it, so all that it needs is the condition that a row has a partition.
type partitioner struct {
	*lifter
	next   int
	levels []partitionLevel
}

type partitionLevel struct {
	key string
	// template is the condition of the level's SUBPARTITION TEMPLATE, if it has one.
	template string
}

// partition is one item of a level. Its bounds are SQL that follows the key.
type partition struct {
	isDefault, hasNull bool
	values, start, end string
	startOpen, endOpen bool
	// inner is the condition of its own subpartitions.
	inner string
}

const maxPartitionLevels = 8

// liftPartitions takes out the clause that starts at a token, and returns its condition.
func (l *lifter) liftPartitions(at int) *pg.Node {
	p := &partitioner{lifter: l, next: at}
	for word := "partition"; p.take(word, "by"); word = "subpartition" {
		if !p.take("range") && !p.take("list") || len(p.levels) == maxPartitionLevels {
			panic(pgerr.Unsupported("this form of PARTITION BY").At(l.tokens[at].Start))
		}
		p.levels = append(p.levels, partitionLevel{key: p.bracketed()})
		if p.take("subpartition", "template") {
			p.levels[len(p.levels)-1].template = p.partitions(len(p.levels) - 1)
		}
	}
	if !p.is(p.next, "(") {
		panic(pgerr.Unsupported("declarative partitioning").At(l.tokens[at].Start))
	}
	conditions := []string{p.partitions(0)}
	for _, level := range p.levels {
		if level.template != "" {
			conditions = append(conditions, level.template)
		}
	}
	l.replace(at, p.next, "")
	s, err := One("SELECT (" + strings.Join(conditions, " AND ") + ") IS TRUE")
	if err != nil {
		panic(pgerr.New(pgerr.From(err).Code, "%s", err).At(l.tokens[at].Start))
	}
	relocate(s.Node, l.tokens[at].Start)
	return s.Node.GetSelectStmt().TargetList[0].GetResTarget().Val
}

func (p *partitioner) take(words ...string) bool {
	found := p.is(p.next, words...)
	if found {
		p.next += len(words)
	}
	return found
}

// bracketed returns the text of the next pair of parentheses, with them.
func (p *partitioner) bracketed() string {
	from := p.next
	if !p.take("(") {
		panic(p.syntaxError(p.next))
	}
	for depth := 1; depth > 0; p.next++ {
		switch {
		case p.next == len(p.tokens) || p.is(p.next, ";"):
			panic(p.syntaxError(p.next))
		case p.is(p.next, "("):
			depth++
		case p.is(p.next, ")"):
			depth--
		}
	}
	return p.sql[p.tokens[from].Start:p.tokens[p.next-1].End]
}

// partitions reads a level's list, and returns the condition that a row fits one of them.
func (p *partitioner) partitions(level int) string {
	var list []partition
	for separator := "("; p.take(separator); separator = "," {
		if p.take("column") || p.take("default", "column") {
			for p.next < len(p.tokens) && !p.is(p.next, "(") {
				p.next++
			}
			p.bracketed()
		} else {
			list = append(list, p.partition(level))
		}
	}
	if len(list) == 0 || level >= len(p.levels) || !p.take(")") {
		panic(p.syntaxError(p.next))
	}
	return fitsAny(list, p.levels[level].key)
}

// fitsAny returns the condition that a row fits one of a level's partitions, and then one of its subpartitions.
func fitsAny(list []partition, key string) string {
	var bounds, fits []string
	fallback := "false"
	for i, item := range list {
		if item.isDefault {
			fallback = item.inner
			continue
		}
		// A range that leaves out one end meets its neighbour.
		if i > 0 && item.start == "" && list[i-1].end != "" {
			item.start, item.startOpen = list[i-1].end, !list[i-1].endOpen
		}
		if i+1 < len(list) && item.end == "" && list[i+1].start != "" {
			item.end, item.endOpen = list[i+1].start, !list[i+1].startOpen
		}
		bound := item.condition(key)
		bounds = append(bounds, bound)
		fits = append(fits, bound)
		if item.inner != "true" {
			fits[len(fits)-1] += " AND " + item.inner
		}
	}
	if fallback != "false" {
		fits = append(fits, fmt.Sprintf("(%s) IS NOT TRUE AND %s", strings.Join(append(bounds, "false"), " OR "), fallback))
	}
	return "(" + strings.Join(fits, " OR ") + ")"
}

func (item partition) condition(key string) string {
	var tests []string
	if item.hasNull {
		return fmt.Sprintf("(%s IN %s OR %[1]s IS NULL)", key, item.values)
	} else if item.values != "" {
		return key + " IN " + item.values
	}
	bound := func(comparison, value string, open bool) {
		if !open {
			comparison += "="
		}
		if value != "" {
			tests = append(tests, key+" "+comparison+" "+value)
		}
	}
	bound(">", item.start, item.startOpen)
	bound("<", item.end, item.endOpen)
	return strings.Join(tests, " AND ")
}

func (p *partitioner) partition(level int) partition {
	item := partition{isDefault: p.take("default"), inner: "true"}
	if p.take("partition") || p.take("subpartition") {
		p.identifier(p.next)
		p.next++
	}
	for {
		switch from := p.next; {
		case p.take("values"):
			item.values = p.bracketed()
			for i := from; i < p.next; i++ {
				item.hasNull = item.hasNull || p.is(i, "null")
			}
		case p.take("start"):
			item.start = p.bracketed()
			item.startOpen = !p.take("inclusive") && p.take("exclusive")
		case p.take("end"):
			item.end = p.bracketed()
			item.endOpen = p.take("exclusive") || !p.take("inclusive")
		case p.take("every") || p.take("with"):
			p.bracketed()
		case p.take("tablespace"):
			p.next++
		case p.is(p.next, "(") && level+1 < len(p.levels):
			item.inner = p.partitions(level + 1)
		case item.isDefault || item.values+item.start+item.end != "":
			return item
		default:
			panic(p.syntaxError(p.next))
		}
	}
}
