package system

import (
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func init() {
	liveRows["gpgo_suspect_definitions"] = (*lister).suspectDefinitions
}

// suspectDefinitions lists what format 1 stored and may have stored without some parentheses.
func (l *lister) suspectDefinitions() {
	for _, o := range objects[catalog.Object](l) {
		if o.Head().OID >= catalog.FirstUserOID {
			l.suspectParts(o)
		}
	}
}

func (l *lister) suspectParts(o catalog.Object) {
	add := func(owner catalog.Object, part, text string) {
		name := FullName(l.scope, owner)
		if f, ok := owner.(*catalog.Function); ok {
			name = Signature(l.scope, f)
		}
		l.add(row{"kind": string(owner.Kind()), "name": name, "part": part, "stored": text})
	}
	examine := func(owner catalog.Object, part string, table *catalog.Table, e *catalog.Expr) {
		if e != nil && pgerr.Must(bind.MayHaveLostParentheses(l.Env, table, e)) {
			add(owner, part, e.SQL)
		}
	}
	examine(o, "query", nil, catalog.QueryOf(o))
	switch o := o.(type) {
	case *catalog.Table:
		for _, c := range o.Columns {
			examine(o, "column "+parse.Quote(c.Name), o, c.Default)
		}
	case *catalog.Constraint:
		table := l.scope.Catalog.Table(o.Table)
		examine(table, "constraint "+parse.Quote(o.Name), table, o.Check)
	case *catalog.Index:
		table := l.scope.Catalog.Table(o.Table)
		examine(o, "predicate", table, o.Where)
		for _, key := range o.Keys {
			examine(o, "key", table, key.Expr)
		}
	case *catalog.Type:
		examine(o, "default", o.DomainTable(), o.Default)
		for _, c := range o.Checks {
			examine(o, "constraint "+parse.Quote(c.Name), o.DomainTable(), c.Check)
		}
	case *catalog.Function:
		for _, p := range o.Params {
			examine(o, "default", &catalog.Table{}, p.Default)
		}
		if bind.BodyMayHaveLostParentheses(l.Env, o) {
			add(o, "body", o.Body)
		}
	}
}
