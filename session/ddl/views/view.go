package views

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// ResultColumns returns a query's columns under the names that a statement gives them.
func ResultColumns(e *object.Env, fields []bind.Field, names []*pg.Node, tooMany string) (columns []catalog.Column) {
	if len(names) > len(fields) {
		panic(pgerr.New(pgerr.SyntaxError, "%s", tooMany))
	}
	given := parse.Strings(names)
	for i, f := range fields {
		if i < len(given) {
			f.Name = given[i]
		}
		object.CheckStorable(f.Name, f.Type)
		columns = object.AppendColumn(columns, catalog.ColumnID(i), f.Name, f.Type)
	}
	return columns
}

// ReadsTemporary reports whether a stored query names a temporary object.
func ReadsTemporary(e *object.Env, query *catalog.Expr) bool {
	scope := e.Scope()
	return slices.ContainsFunc(query.Depends, func(d catalog.Dependency) bool { return scope.IsTemporary(scope.Object(d.On)) })
}

// StoreQuery checks the query of a view or a materialized view, and returns it both stored and bound.
func StoreQuery(e *object.Env, query *pg.Node) (*catalog.Expr, *bind.Result) {
	stored, result, err := bind.StoreQuery(e, query)
	pgerr.Check(err)
	if slices.ContainsFunc(result.Uses, func(u *bind.Use) bool { return u.Access == bind.Write }) {
		panic(pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH"))
	}
	return stored, result
}

// SetOptions applies WITH (...) or SET (...).
func SetOptions(view *catalog.View, list []*pg.Node) {
	for name, option := range settings.Options(list) {
		switch name {
		case "security_invoker":
			view.Invoker = settings.IsOn(option)
		case "security_barrier":
			view.Barrier = settings.IsOn(option)
		case "check_option":
			view.CheckOption = strings.ToLower(settings.Argument(option.Arg))
			if view.CheckOption != catalog.CheckLocal && view.CheckOption != catalog.CheckCascaded {
				panic(pgerr.New(pgerr.InvalidParameterValue, `invalid value for enum option "check_option": %s`, view.CheckOption))
			}
		default:
			panic(object.ErrUnknownOption(name))
		}
	}
}

var checkOptions = map[pg.ViewCheckOption]string{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: catalog.CheckLocal, pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CheckCascaded,
}

// CheckUpdatable refuses a check option on a view that nothing can change.
func CheckUpdatable(e *object.Env, view *catalog.View) {
	if view.CheckOption == "" {
		return
	}
	// The triggers of a view beneath it may make the changes, but its own would ignore the option.
	for _, event := range []catalog.Event{catalog.OnInsert, catalog.OnUpdate} {
		if _, err := bind.UpdatableColumns(e, view, event); err == nil && catalog.InsteadEvents(e.Catalog(), view.OID)&event == 0 {
			return
		}
	}
	if _, err := bind.UpdatableColumns(e, view, 0); err != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").
			Hint("%s", pgerr.From(err).DetailText))
	}
}

// Create runs CREATE [OR REPLACE] VIEW.
func Create(e *object.Env, n *pg.ViewStmt) {
	if n.View.Relpersistence == "u" {
		panic(pgerr.New(pgerr.SyntaxError, "views cannot be unlogged because they do not have storage"))
	}
	stored, result := StoreQuery(e, n.Query)
	temporary := n.View.Relpersistence == "t"
	if !temporary && ReadsTemporary(e, stored) {
		temporary = true
		e.Notice(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, n.View.Relname)
	}
	view := &catalog.View{
		Header: object.NewHeader(e, bind.NameOf(n.View), temporary, n.View.Location), Query: stored,
		Columns: ResultColumns(e, result.Fields, n.Aliases, "CREATE VIEW specifies more column names than columns"),
	}
	view.CheckOption = checkOptions[n.WithCheckOption]
	SetOptions(view, n.Options)
	existing := e.Catalog().Relation(view.Schema, view.Name)
	if existing == nil || !n.Replace {
		e.Create(view)
		CheckUpdatable(e, view)
		return
	}
	if existing.Kind() != catalog.KindView {
		panic(object.ErrWrongKind(existing, catalog.KindView, ""))
	}
	old := object.Owned(e, existing.(*catalog.View), storage.AccessExclusive)
	keepColumns(old, view)
	object.CheckNotMaintained(e, old)
	view.Header = old.Header
	e.Put(view)
	CheckUpdatable(e, view)
}

// keepColumns gives a view the columns of the one that it replaces, with their grants and comments. It may only add to them.
func keepColumns(old, view *catalog.View) {
	if len(view.Columns) < len(old.Columns) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view"))
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name).
				Hint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead."))
		case !now.Type.Is(was.Type) || now.Type.Mod != was.Type.Mod:
			panic(pgerr.New(pgerr.InvalidTableDefinition,
				`cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type))
		case now.Type.CollationOID() != was.Type.CollationOID():
			panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change collation of view column "%s" from "%s" to "%s"`,
				was.Name, was.Type.Collation(collate.Default).Name, now.Type.Collation(collate.Default).Name))
		}
		view.Columns[i] = was
	}
}

// ResetOptions is RESET (...).
func ResetOptions(view *catalog.View, list []*pg.Node) {
	for name := range settings.Options(list) {
		switch name {
		case "security_invoker":
			view.Invoker = false
		case "security_barrier":
			view.Barrier = false
		case "check_option":
			view.CheckOption = ""
		}
	}
}
