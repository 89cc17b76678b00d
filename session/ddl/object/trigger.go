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
	return errNotOnRelation(catalog.KindTrigger, relation, name)
}

func errNotOnRelation(kind catalog.Kind, relation catalog.Object, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `%s "%s" for table "%s" does not exist`, kind, name, relation.Head().Name)
}

// findOnRelation finds a trigger or a policy. It takes a relation and a name, or a list of the relation's names and then its own.
func (e *Env) findOnRelation(scope *catalog.Scope, ref Ref, namespace catalog.Namespace, kind catalog.Kind) (catalog.Object, *pgerr.Error) {
	on := RelationRef(ref.Relation)
	name := ref.Name.GetString_().GetSval()
	if names := ref.Name.GetList().GetItems(); names != nil {
		last := len(names) - 1
		on.Name = pg.MakeListNode(names[:last])
		name = names[last].GetString_().GetSval()
	}
	relation, missing := e.findIn(scope, on)
	if relation == nil {
		return nil, missing
	}
	if found := scope.Catalog.Lookup(catalog.Name{Namespace: namespace, Scope: relation.Head().OID, Name: name}); found != nil {
		return found, nil
	}
	if ref.MissingOK {
		return nil, pgerr.New(pgerr.UndefinedObject, `%s "%s" for relation "%s" does not exist`, kind, name, relation.Head().Name)
	}
	return nil, errNotOnRelation(kind, relation, name)
}

// TransitionTable implements bind.TransitionTables, for CREATE TABLE AS in a trigger's function.
func (e *Env) TransitionTable(name string) (logical.RowSource, catalog.Object) {
	if tables, ok := e.Env.(bind.TransitionTables); ok {
		return tables.TransitionTable(name)
	}
	return nil, nil
}
