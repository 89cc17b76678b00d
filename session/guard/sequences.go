package guard

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/sequence"
)

// Sequence returns a sequence on which the role has any of the given privileges.
func (g *Guard) Sequence(oid catalog.OID, anyOf catalog.Privilege) (*catalog.Sequence, error) {
	o := g.session.Scope.Object(oid)
	s, ok := o.(*catalog.Sequence)
	switch {
	case o == nil:
		return nil, pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", oid)
	case !ok:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, o.Head().Name).Detail("This operation is not supported for %ss.", o.Kind())
	}
	if held, _ := g.catalog().Granted(g.session.Role, catalog.GrantsOf(s)); held&anyOf == 0 {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied for sequence %s", s.Name)
	}
	return s, g.session.Scope.RequireOwnSession(s)
}

// NextValues advances a sequence once for each of values.
func (g *Guard) NextValues(oid catalog.OID, values []int64) error {
	s, err := g.Sequence(oid, catalog.PrivUsage|catalog.PrivUpdate)
	if err != nil {
		return err
	}
	return g.session.Txn.NextValues(s, values)
}

// NextIdentities is NextValues for an identity column. That takes no privilege but the one to write the row.
func (g *Guard) NextIdentities(oid catalog.OID, values []int64) error {
	s := catalog.Get[*catalog.Sequence](g.catalog(), oid)
	if s == nil {
		return pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", oid)
	}
	return g.session.Txn.NextValues(s, values)
}

// SetSequence moves a sequence.
func (g *Guard) SetSequence(oid catalog.OID, value int64, called bool) error {
	s, err := g.Sequence(oid, catalog.PrivUpdate)
	if err != nil {
		return err
	}
	return g.session.Txn.SetSequence(s, value, called)
}

// SequencePosition returns where a sequence stands.
func (g *Guard) SequencePosition(oid catalog.OID) (sequence.Position, error) {
	s, err := g.Sequence(oid, catalog.PrivSelect|catalog.PrivUsage)
	if err != nil {
		return sequence.Position{}, err
	}
	return g.session.Txn.Store().SequencePosition(s), nil
}
