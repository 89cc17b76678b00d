package object

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// TriggerNamed returns one of a relation's triggers, or nil.
func (e *Env) TriggerNamed(relation catalog.OID, name string) *catalog.Trigger {
	t, _ := e.Catalog().Lookup(catalog.Name{Namespace: catalog.Triggers, Scope: relation, Name: name}).(*catalog.Trigger)
	return t
}

// ErrNoTrigger returns the error for a name that none of a relation's triggers has.
func ErrNoTrigger(relation catalog.Object, name string) *pgerr.Error {
	return errNoPart(catalog.KindTrigger, relation, name)
}

func errNoPart(kind catalog.Kind, relation catalog.Object, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `%s "%s" for table "%s" does not exist`, kind, name, relation.Head().Name)
}

// findPart finds a trigger or a policy. It takes a relation and a name, or a list of the relation's names and then the part's.
func (e *Env) findPart(ref Ref, namespace catalog.Namespace, kind catalog.Kind) (catalog.Object, *pgerr.Error) {
	on, name := RelationRef(ref.Relation), ref.Name.GetString_().GetSval()
	if parts := ref.Name.GetList().GetItems(); parts != nil {
		last := len(parts) - 1
		on.Name, name = pg.MakeListNode(parts[:last]), parts[last].GetString_().GetSval()
	}
	relation, missing := e.Find(on)
	if relation == nil {
		return nil, missing
	}
	if part := e.Catalog().Lookup(catalog.Name{Namespace: namespace, Scope: relation.Head().OID, Name: name}); part != nil {
		return part, nil
	}
	if ref.MissingOK {
		return nil, pgerr.New(pgerr.UndefinedObject, `%s "%s" for relation "%s" does not exist`, kind, name, relation.Head().Name)
	}
	return nil, errNoPart(kind, relation, name)
}

// TransitionTable implements bind.TransitionTables, for CREATE TABLE AS in a trigger's function.
func (e *Env) TransitionTable(name string) (logical.RowSource, catalog.Object) {
	if tables, ok := e.Env.(bind.TransitionTables); ok {
		return tables.TransitionTable(name)
	}
	return nil, nil
}
