package sequences

import (
	"math"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// SupportsType reports whether a sequence can be of type t.
func SupportsType(t types.T) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }

func limitsOf(t types.T) (least, most int64) {
	most = math.MaxInt64 >> (64 - 8*t.Len)
	return -most - 1, most
}

// Create runs CREATE SEQUENCE.
func Create(e *object.Env, n *pg.CreateSeqStmt) {
	s := &catalog.Sequence{Header: object.NewRelationHeader(e, n.Sequence), Type: types.Int8, Unlogged: n.Sequence.Relpersistence == "u"}
	given := settings.Options(n.Options)
	if option := given["sequence_name"]; option != nil {
		panic(pgerr.New(pgerr.SyntaxError, "invalid sequence option SEQUENCE NAME").At(option.Location))
	}
	if !e.SkipIfExists(s, n.IfNotExists) {
		configure(e, s, given)
		e.Create(s)
	}
}

// ForColumn makes the sequence of a serial or an identity column.
func ForColumn(e *object.Env, table *catalog.Table, column *catalog.Column, list []*pg.Node) *catalog.Sequence {
	given := settings.Options(list)
	s := &catalog.Sequence{Header: object.NewHeaderBeside(e, table, object.ChooseName(e, &table.Header, column.Name, "seq")), Type: column.Type}
	s.Unlogged = table.Unlogged
	if name := given["sequence_name"]; name != nil {
		s.Name = object.Qualify(name.Arg.GetList().Items).Name
	}
	if given["as"] != nil {
		panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(given["as"].Location))
	}
	s.Depends = []catalog.Dependency{{On: table.OID, Column: column.ID, Auto: true}}
	configure(e, s, given)
	e.Create(s)
	return s
}

// Alter runs ALTER SEQUENCE with options.
func Alter(e *object.Env, n *pg.AlterSeqStmt) {
	ref := object.Ref{Type: pg.ObjectType_OBJECT_SEQUENCE, Relation: n.Sequence, MissingOK: n.MissingOk}
	if o := e.Edit(ref, storage.ShareRowExclusive); o != nil {
		Change(e, o.(*catalog.Sequence), settings.Options(n.Options))
	}
}

// Change applies options to a clone of a sequence, and puts it.
func Change(e *object.Env, s *catalog.Sequence, given map[string]*pg.DefElem) {
	configure(e, s, given)
	e.Put(s)
}

// configure applies options to a sequence, which is new if it has no storage yet.
func configure(e *object.Env, s *catalog.Sequence, given map[string]*pg.DefElem) {
	isNew := s.Storage == 0
	// number sets a field to its option, or to a default if the option has no value or the sequence is new.
	number := func(field *int64, name string, initial int64, reset bool) {
		if option := given[name]; option.GetArg() != nil {
			*field = pgerr.Must(types.Int8.Parse(nil, []byte(settings.Argument(option.Arg)), nil)).Word
		} else if option != nil || isNew || reset {
			*field = initial
		}
	}
	oldLeast, oldMost := limitsOf(s.Type)
	if option := given["as"]; option != nil {
		s.Type = pgerr.Must(bind.Type(e, option.Arg.GetTypeName()))
		if !SupportsType(s.Type) {
			panic(pgerr.New(pgerr.InvalidParameterValue, "sequence type must be smallint, integer, or bigint"))
		}
	}
	number(&s.Increment, "increment", 1, false)
	number(&s.Cache, "cache", 1, false)
	least, most := limitsOf(s.Type)
	lowest, highest := int64(1), most
	if s.Increment < 0 {
		lowest, highest = least, -1
	}
	number(&s.Min, "minvalue", lowest, given["as"] != nil && s.Min == oldLeast)
	number(&s.Max, "maxvalue", highest, given["as"] != nil && s.Max == oldMost)
	if s.Increment > 0 {
		number(&s.Start, "start", s.Min, false)
	} else {
		number(&s.Start, "start", s.Max, false)
	}
	if option := given["cycle"]; option != nil {
		s.Cycle = settings.IsOn(option)
	}
	current := s.Start
	if isNew {
		s.Storage = s.OID
	} else {
		current = e.Store.SequencePosition(s).Value
	}
	if given["restart"] != nil {
		number(&current, "restart", s.Start, false)
		s.Storage, s.Restart = e.Store.NewOID(), &current
	}
	checkSequence(s, current)
	if option := given["owned_by"]; option != nil {
		setOwnedBy(e, s, option.Arg.GetList().Items)
	}
}

func checkSequence(s *catalog.Sequence, current int64) {
	refuseIf := func(condition bool, format string, args ...any) {
		if condition {
			panic(pgerr.New(pgerr.InvalidParameterValue, format, args...))
		}
	}
	least, most := limitsOf(s.Type)
	refuseIf(s.Increment == 0, "INCREMENT must not be zero")
	refuseIf(s.Max < least || s.Max > most, "MAXVALUE (%d) is out of range for sequence data type %s", s.Max, s.Type)
	refuseIf(s.Min < least || s.Min > most, "MINVALUE (%d) is out of range for sequence data type %s", s.Min, s.Type)
	refuseIf(s.Min >= s.Max, "MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	refuseIf(s.Start < s.Min, "START value (%d) cannot be less than MINVALUE (%d)", s.Start, s.Min)
	refuseIf(s.Start > s.Max, "START value (%d) cannot be greater than MAXVALUE (%d)", s.Start, s.Max)
	refuseIf(current < s.Min, "RESTART value (%d) cannot be less than MINVALUE (%d)", current, s.Min)
	refuseIf(current > s.Max, "RESTART value (%d) cannot be greater than MAXVALUE (%d)", current, s.Max)
	refuseIf(s.Cache <= 0, "CACHE (%d) must be greater than zero", s.Cache)
}

func setOwnedBy(e *object.Env, s *catalog.Sequence, name []*pg.Node) {
	if table := e.Catalog().Table(object.ParentOf(s)); table != nil && table.Column(s.Depends[0].Column).Sequence == s.OID {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot change ownership of identity sequence"))
	}
	column := name[len(name)-1].GetString_().Sval
	s.Depends = nil
	if len(name) == 1 {
		if column != "none" {
			panic(pgerr.New(pgerr.SyntaxError, "invalid OWNED BY option").Hint("Specify OWNED BY table.column or OWNED BY NONE."))
		}
		return
	}
	table := object.AsTable(e.Open(object.Ref{Type: object.AnyRelation, Name: pg.MakeListNode(name[:len(name)-1])}, storage.AccessShare, e.MustOwn))
	switch {
	case table.Owner != s.Owner:
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to"))
	case table.Schema != s.Schema:
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to"))
	}
	s.Depends = []catalog.Dependency{{On: table.OID, Column: object.RequireColumn(table, column).ID, Auto: true}}
}
