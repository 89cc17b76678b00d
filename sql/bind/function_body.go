package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// bodyPart is a statement of a function.
type bodyPart struct {
	node *pg.Node
	// stored has what its names meant at creation. It is nil if the body is a string.
	stored *catalog.Expr
}

func parseBody(f *catalog.Function) (parts []bodyPart) {
	if f.Bound != nil {
		for _, stored := range f.Bound.Statements {
			parts = append(parts, bodyPart{parseStored(stored), stored})
		}
		return parts
	}
	statements, err := parse.Script(f.Body)
	if err != nil {
		panic(withoutPosition(err))
	}
	for _, s := range statements {
		parts = append(parts, bodyPart{node: s.Node})
	}
	return parts
}

// newBodyBinder returns a binder for a statement of f, whose parameters are f's arguments.
func newBodyBinder(env Env, f *catalog.Function, args []types.T, stored *catalog.Expr) *binder {
	b := newBinder(env, Params{Types: args})
	b.Names = storedtext.Replaying(stored)
	b.invocation = &invocation{function: f}
	b.mayWrite = true
	if stored == nil {
		b.overloads.Checking = f
	}
	for i, t := range args {
		b.invocation.args = append(b.invocation.args, &logical.Param{Index: i, T: t})
	}
	return b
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
		if rel := b.bodyStatement(part.node); i == len(parts)-1 && !result.Is(types.Void) {
			b.functionResult(rel, result) // which gives a literal its type, and so its value
		}
	}
	return nil
}

// readingEnv is for binding a statement that is only to be looked at, which keeps no writer waiting.
type readingEnv struct{ Env }

func (e readingEnv) Lock(relation catalog.OID, _ Access) error { return e.Env.Lock(relation, Read) }
