package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// bodyPart is a statement of a function.
type bodyPart struct {
	*parse.Statement
	// stored has what its names meant at creation. It is nil if the body is a string.
	stored *catalog.Expr
}

func parseBody(f *catalog.Function) (parts []bodyPart) {
	if f.Bound != nil {
		for _, stored := range f.Bound.Statements {
			parts = append(parts, bodyPart{pgerr.MustAt(parse.One(stored.SQL))(syntax.Nowhere), stored})
		}
		return parts
	}
	statements, err := parse.Script(f.Body)
	if err != nil {
		panic(withoutPosition(err))
	}
	for _, s := range statements {
		parts = append(parts, bodyPart{Statement: s})
	}
	return parts
}

// newBodyBinder returns a binder for a statement of f, whose parameters are f's arguments.
func newBodyBinder(env Env, f *catalog.Function, args []types.T, stored *catalog.Expr) *binder {
	b := newBinder(env, Params{Types: args, Variables: ArgumentsOf(f)})
	b.Names = storedtext.Replaying(stored)
	b.invocation.function = f
	b.mayWrite = true
	if stored == nil {
		b.overloads.Checking = f
	}
	return b
}

// Body is the statements of a function in LANGUAGE sql, for a call with the given types.
type Body struct {
	function *catalog.Function
	args     []types.T
	result   types.T
	parts    []bodyPart
}

// ParseBody parses the statements of a function in LANGUAGE sql.
func ParseBody(f *catalog.Function, args []types.T, result types.T) (_ *Body, err error) {
	defer pgerr.Catch(&err)
	body := &Body{function: f, args: args, result: result, parts: parseBody(f)}
	if last := len(body.parts) - 1; !result.Is(types.Void) && (last < 0 || !parse.IsQuery(body.parts[last].Node)) {
		panic(errReturnMismatch(result).Detail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING."))
	}
	return body, nil
}

// Statements returns them in order.
func (body *Body) Statements() (statements []*parse.Statement) {
	for _, part := range body.parts {
		statements = append(statements, part.Statement)
	}
	return statements
}

// Bind binds one of the statements, which must be a query. Unless the function
// returns void, the last has one column: of the result's type, or a record if that has no shape.
func (body *Body) Bind(env Env, index int) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	f, part := body.function, body.parts[index]
	start := func() *binder { return newBodyBinder(env, f, body.args, part.stored) }
	return bindStatement(start, func(b *binder) scope.Relation {
		rel := b.bodyStatement(part.Node)
		if index < len(body.parts)-1 || body.result.Is(types.Void) {
			return rel
		}
		if !f.Set && part.Node.GetSelectStmt() != nil && b.effects == nil {
			rel.Node = firstRow(rel.Node)
		}
		p := b.Projection(rel.Node)
		id := p.Add(f.Name, b.functionResult(rel, body.result))
		return scope.Relation{Node: p.Node(), Columns: []scope.Column{{ID: id}}}
	}), nil
}

func (b *binder) bodyStatement(s *pg.Node) scope.Relation {
	if query := s.GetSelectStmt(); query != nil {
		return b.Query(query)
	}
	return b.statement(s)
}

// CheckFunction reports the errors in the body of a function in LANGUAGE sql.
func CheckFunction(env Env, f *catalog.Function) error {
	body, err := ParseBody(f, f.ParamTypes(), f.Result())
	isPseudo := func(t types.T) bool { return t.Class == types.ClassPseudo }
	if err != nil || slices.ContainsFunc(body.args, isPseudo) {
		return err // the rest depends on the types of a call
	}
	for i, part := range body.parts {
		if !parse.IsQuery(part.Node) {
			return nil // and later statements may depend on what this one makes
		}
		if _, err := body.Bind(env, i); err != nil {
			return withoutPosition(err)
		}
	}
	return nil
}

// StoreBody checks the RETURN or BEGIN ATOMIC of a function, and gives it to f in its stored form.
func StoreBody(env Env, f *catalog.Function, body *pg.Node) (err error) {
	defer func() {
		if err != nil {
			err = withoutPosition(err)
		}
	}()
	defer pgerr.Catch(&err)
	for _, p := range f.Params {
		if p.Type.Class == types.ClassPseudo {
			panic(pgerr.New(pgerr.InvalidFunctionDefinition, "SQL function with unquoted function body cannot have polymorphic arguments"))
		}
	}
	f.Bound = &catalog.BoundBody{Name: f.Name, Atomic: body.GetList() != nil}
	statements := []*pg.Node{body}
	if f.Bound.Atomic {
		statements = body.GetList().Items[0].GetList().GetItems()
	}
	for _, s := range statements {
		if value := s.GetReturnStmt(); value != nil {
			s = parse.SelectOf(value.Returnval)
		}
		if !parse.IsQuery(s) {
			panic(pgerr.Unsupported("a statement other than SELECT, INSERT, UPDATE, DELETE or MERGE in an unquoted function body"))
		}
		f.Bound.Statements = append(f.Bound.Statements, &catalog.Expr{SQL: pgerr.MustAt(parse.Print(s))(syntax.Nowhere), Exact: true})
	}
	parts, result := parseBody(f), f.Result()
	if len(parts) == 0 && !result.Is(types.Void) {
		panic(errReturnMismatch(result))
	}
	for i, part := range parts {
		b := newBodyBinder(env, f, f.ParamTypes(), part.stored)
		b.Names = storedtext.Recording(part.stored)
		b.overloads.Checking = f
		if rel := b.bodyStatement(part.Node); i == len(parts)-1 && !result.Is(types.Void) {
			b.functionResult(rel, result) // which gives a literal its type, and so its value
		}
	}
	return nil
}

// readingEnv is for binding a statement that is only to be looked at, which keeps no writer waiting.
type readingEnv struct{ Env }

func (e readingEnv) Lock(relation catalog.OID, _ Access) error { return e.Env.Lock(relation, Read) }
