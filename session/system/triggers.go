package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	definitionRows["pg_trigger"] = (*lister).triggers
	define("pg_get_triggerdef", "The CREATE TRIGGER statement of a trigger.",
		about("oid, bool = false -> text", func(r *kernel.Row, env Env, t *catalog.Trigger) maybeText {
			return some(triggerDefinition(env, t, r.Bool(1)))
		}))
	define("pg_trigger_depth", "How many triggers are running, one within another.",
		fact("int4", func(env Env) int { return env.TriggerDepth() }))
	onlyAsTrigger := fact("trigger", func(Env) string {
		panic(pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers"))
	})
	define(catalog.SuppressRedundantUpdates, "As a BEFORE UPDATE row trigger, skips the rows that would not change.", onlyAsTrigger)
	define(catalog.UpdateVector, "As a BEFORE row trigger, sets a tsvector. It takes that column, a configuration and the columns of text.", onlyAsTrigger)
	define(catalog.UpdateVectorByColumn, "The same, with the name of a column that has the configuration.", onlyAsTrigger)
}

// triggerFunction returns pg_trigger.tgfoid.
func triggerFunction(t *catalog.Trigger) catalog.OID {
	if t.Function == 0 {
		return builtinOID(cmp.Or(t.Builtin, catalog.SuppressRedundantUpdates), nil)
	}
	return t.Function
}

func (l *lister) triggers() {
	for _, t := range objects[*catalog.Trigger](l) {
		var args strings.Builder
		for _, arg := range t.Args {
			args.WriteString(arg + "\x00")
		}
		r := row{
			"oid": t.OID, "tgrelid": t.Table, "tgparentid": t.PartitionOf, "tgname": t.Name, "tgfoid": triggerFunction(t), "tgenabled": t.Mode,
			"tgtype":  int(t.Timing) | int(t.Events) | vector.Bit(t.ForEachRow),
			"tgnargs": len(t.Args), "tgargs": args.String(), "tgattr": append([]catalog.ColumnID{}, t.Columns...),
			"tgconstraint": t.Constraint, "tgconstrrelid": t.RefTable, "tgoldtable": orNull(t.OldTable), "tgnewtable": orNull(t.NewTable),
		}
		if t.When != nil {
			r["tgqual"] = nodeTree(t.OID, 0)
		}
		if c := catalog.Get[*catalog.Constraint](l.scope.Catalog, t.Constraint); c != nil {
			r["tgdeferrable"], r["tginitdeferred"] = c.Deferrable, c.Deferred
		}
		l.add(r)
	}
}

// triggerDependencies lists a trigger's rows of pg_depend.
func (l *lister) triggerDependencies(t *catalog.Trigger, self address) {
	for _, d := range t.Depends {
		l.depend(self, address{catalogOf(l.scope.Object(d.On)), d.On, d.Column}, pick(d.Auto, 'a', 'n'))
	}
	l.dependOnExpr(self, t.When)
}

// triggerDefinition is pg_get_triggerdef.
func triggerDefinition(env bind.Env, t *catalog.Trigger, pretty bool) string {
	scope := env.Scope()
	relation := scope.Object(t.Table)
	var events []string
	for _, event := range []catalog.Event{catalog.OnInsert, catalog.OnDelete, catalog.OnUpdate, catalog.OnTruncate} {
		if t.Events&event != 0 {
			events = append(events, event.Verb()+when(event == catalog.OnUpdate, updateOf(relation, t.Columns)))
		}
	}
	nameOf := pick(pretty, Name, FullName)
	text := "CREATE " + when(t.Constraint != 0, "CONSTRAINT ") + "TRIGGER " + parse.Quote(t.Name)
	text += " " + t.Timing.String() + " " + strings.Join(events, " OR ") + " ON " + nameOf(scope, relation)
	if t.RefTable != 0 {
		text += " FROM " + Name(scope, scope.Object(t.RefTable))
	}
	if c := catalog.Get[*catalog.Constraint](scope.Catalog, t.Constraint); c != nil {
		text += when(!c.Deferrable, " NOT") + " DEFERRABLE INITIALLY " + pick(c.Deferred, "DEFERRED", "IMMEDIATE")
	}
	text += when(t.HasTransitionTables(), " REFERENCING") +
		when(t.OldTable != "", " OLD TABLE AS "+parse.Quote(t.OldTable)) +
		when(t.NewTable != "", " NEW TABLE AS "+parse.Quote(t.NewTable)) +
		" FOR EACH " + pick(t.ForEachRow, "ROW", "STATEMENT")
	if t.When != nil {
		text += " WHEN (" + triggerCondition(env, t, pretty) + ")"
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = "'" + strings.ReplaceAll(arg, "'", "''") + "'"
	}
	callee := functionName(scope, functionWithOID(scope, triggerFunction(t)))
	return text + " EXECUTE FUNCTION " + callee + "(" + strings.Join(args, ", ") + ")"
}

// updateOf returns what follows UPDATE in a trigger's definition.
func updateOf(relation catalog.Object, columns []catalog.ColumnID) string {
	return when(columns != nil, " OF "+columnList(&catalog.Table{Columns: catalog.ColumnsOf(relation)}, columns))
}

// triggerCondition is tableExpr for a trigger's WHEN.
func triggerCondition(env bind.Env, t *catalog.Trigger, pretty bool) string {
	relation := env.Scope().Object(t.Table)
	bound := pgerr.Must(bind.StoredTriggerCondition(env, relation, t.When))
	// The bound form spells out a whole row's columns, and has a constant for tableoid.
	losesNames := strings.Contains(t.When.SQL, "tableoid") || logical.Calls(bound.Expr, func(fn *function.Overload) bool { return fn == function.MakeRow })
	if losesNames || callsUserFunction(t.When) || needsOwnText(bound.Expr) {
		return pgerr.Must(bind.DeparseTriggerCondition(env, relation, t.When, !pretty))
	}
	columns := catalog.ColumnsOf(relation)
	return printExpr(env, bound.Expr, func(id logical.ColumnID) string {
		if at := slices.Index(bound.Old, id); at >= 0 {
			return "old." + parse.Quote(columns[at].Name)
		}
		return "new." + parse.Quote(columns[slices.Index(bound.New, id)].Name)
	}, pretty)
}
