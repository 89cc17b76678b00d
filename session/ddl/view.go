package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// resultColumns returns a query's columns under the names that a statement gives them.
func (e *Env) resultColumns(fields []bind.Field, names []*pg.Node, tooMany string) (columns []catalog.Column) {
	if len(names) > len(fields) {
		panic(pgerr.New(pgerr.SyntaxError, "%s", tooMany))
	}
	given := parse.Strings(names)
	for i, f := range fields {
		if i < len(given) {
			f.Name = given[i]
		}
		checkStorable(f.Name, f.Type)
		columns = appendColumn(columns, catalog.ColumnID(i), f.Name, f.Type)
	}
	return columns
}

func (e *Env) readsTemporary(query *catalog.Expr) bool {
	scope := e.Scope()
	return slices.ContainsFunc(query.Depends, func(d catalog.Dependency) bool { return scope.IsTemporary(scope.Object(d.On)) })
}

func (e *Env) storeQuery(query *pg.Node) (*catalog.Expr, *bind.Result) {
	stored, result, err := bind.StoreQuery(e, query)
	check(err)
	if slices.ContainsFunc(result.Uses, func(u *bind.Use) bool { return u.Access == bind.Write }) {
		panic(pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH"))
	}
	return stored, result
}

func setViewOptions(view *catalog.View, list []*pg.Node) {
	for name, option := range settings.Options(list) {
		switch {
		case name == "security_invoker":
			view.Invoker = settings.IsOn(option)
		case name == "security_barrier":
			view.Barrier = settings.IsOn(option)
		case name == "check_option":
			view.CheckOption = strings.ToLower(settings.Argument(option.Arg))
			if view.CheckOption != catalog.CheckLocal && view.CheckOption != catalog.CheckCascaded {
				panic(pgerr.New(pgerr.InvalidParameterValue, `invalid value for enum option "check_option": %s`, view.CheckOption))
			}
		default:
			panic(errUnknownOption(name))
		}
	}
}

var checkOptions = map[pg.ViewCheckOption]string{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: catalog.CheckLocal, pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CheckCascaded,
}

// checkUpdatable refuses a check option on a view that nothing can change.
func (e *Env) checkUpdatable(view *catalog.View) {
	if view.CheckOption == "" {
		return
	}
	if _, err := bind.UpdatableColumns(e, view); err != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").Hint("%s", pgerr.From(err).DetailText))
	}
}

func (e *Env) createView(n *pg.ViewStmt) {
	if n.View.Relpersistence == "u" {
		panic(pgerr.New(pgerr.SyntaxError, "views cannot be unlogged because they do not have storage"))
	}
	stored, result := e.storeQuery(n.Query)
	temporary := n.View.Relpersistence == "t"
	if !temporary && e.readsTemporary(stored) {
		temporary = true
		e.notice(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, n.View.Relname)
	}
	view := &catalog.View{
		Header: e.header(bind.NameOf(n.View), temporary, n.View.Location), Query: stored,
		Columns: e.resultColumns(result.Fields, n.Aliases, "CREATE VIEW specifies more column names than columns"),
	}
	view.CheckOption = checkOptions[n.WithCheckOption]
	setViewOptions(view, n.Options)
	existing := e.catalog().Relation(view.Schema, view.Name)
	if existing == nil || !n.Replace {
		e.create(view)
		e.checkUpdatable(view)
		return
	}
	if existing.Kind() != catalog.KindView {
		panic(wrongKind(existing, catalog.KindView, ""))
	}
	e.mustOwn(existing)
	old := locked[*catalog.View](e, existing.Head().OID, storage.AccessExclusive)
	if len(view.Columns) < len(old.Columns) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view"))
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name).
				Hint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead."))
		case !now.Type.Is(was.Type) || now.Type.Mod != was.Type.Mod:
			panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type))
		}
		view.Columns[i] = was
	}
	e.checkNotMaintained(old)
	view.Header = old.Header
	e.put(view)
	e.checkUpdatable(view)
}
