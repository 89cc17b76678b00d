package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// labelGap is the room between an enum's words, which each label added in between halves.
const labelGap = 1 << 32

func (e *Env) findType(ref reference) (catalog.Object, *pgerr.Error) {
	var name catalog.QualifiedName
	if ref.relation != nil {
		name = bind.NameOf(ref.relation)
	} else {
		name = qualified(slices.Concat(ref.name.GetTypeName().GetNames(), ref.name.GetList().GetItems()))
	}
	o := must(e.Scope().Find(catalog.Types, name))
	if t, ok := o.(*catalog.Type); ok && ref.objectType == pg.ObjectType_OBJECT_DOMAIN && t.Class != types.ClassDomain {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, name))
	}
	return o, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name)
}

func (e *Env) editType(objectType pg.ObjectType, name []*pg.Node) *catalog.Type {
	return e.edit(reference{objectType: objectType, name: pg.MakeListNode(name)}, storage.AccessExclusive).(*catalog.Type)
}

func labelPosition(t *catalog.Type, text string) int {
	return slices.IndexFunc(t.Labels, func(l types.Label) bool { return l.Text == text })
}

func checkLabel(t *catalog.Type, text string) {
	if len(text) > parse.MaxIdentifier {
		panic(pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, text).Detail("Labels must be %d bytes or less.", parse.MaxIdentifier))
	}
	if labelPosition(t, text) >= 0 {
		panic(pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, text))
	}
}

func (e *Env) createEnum(n *pg.CreateEnumStmt) {
	t := &catalog.Type{Header: e.header(qualified(n.TypeName), false, -1), Class: types.ClassEnum}
	for i, text := range parse.Strings(n.Vals) {
		checkLabel(t, text)
		t.Labels = append(t.Labels, types.Label{Word: int64(i) * labelGap, Text: text})
	}
	e.create(t)
}

func (e *Env) alterEnum(n *pg.AlterEnumStmt) {
	t := e.editType(pg.ObjectType_OBJECT_TYPE, n.TypeName)
	if t.Class != types.ClassEnum {
		panic(pgerr.New(pgerr.WrongObjectType, "%s is not an enum", t.Name))
	}
	if n.SkipIfNewValExists && labelPosition(t, n.NewVal) >= 0 {
		e.notice(pgerr.DuplicateObject, `enum label "%s" already exists, skipping`, n.NewVal)
		return
	}
	checkLabel(t, n.NewVal)
	at := len(t.Labels)
	if existing := cmp.Or(n.OldVal, n.NewValNeighbor); existing != "" {
		if at = labelPosition(t, existing); at < 0 {
			panic(pgerr.New(pgerr.InvalidParameterValue, `"%s" is not an existing enum label`, existing))
		}
	}
	if n.OldVal != "" {
		e.checkLabelUnused(t, n.OldVal)
		t.Labels[at].Text = n.NewVal
		e.put(t)
		return
	}
	if n.NewValNeighbor != "" && n.NewValIsAfter {
		at++
	}
	var word int64
	switch {
	case len(t.Labels) == 0:
	case at == 0:
		word = t.Labels[0].Word - labelGap
	case at == len(t.Labels):
		word = t.Labels[at-1].Word + labelGap
	default:
		if word = t.Labels[at-1].Word + (t.Labels[at].Word-t.Labels[at-1].Word)/2; word == t.Labels[at-1].Word {
			panic(pgerr.New(pgerr.ProgramLimitExceeded, `no room is left between the labels "%s" and "%s"`, t.Labels[at-1].Text, t.Labels[at].Text))
		}
	}
	t.Labels = slices.Insert(t.Labels, at, types.Label{Word: word, Text: n.NewVal})
	e.put(t)
}

// checkLabelUnused refuses to rename a label that a stored expression spells out.
func (e *Env) checkLabelUnused(t *catalog.Type, label string) {
	for _, o := range catalog.Dependents[catalog.Object](e.catalog(), t.OID) {
		for _, stored := range catalog.Exprs(o) {
			if strings.Contains(stored.SQL, parse.QuoteLiteral(label)) {
				panic(pgerr.Unsupported("renaming a label that a view, default or constraint names").
					Detail(`"%s" is named in %s.`, label, e.describe(part{oid: o.Head().OID})))
			}
		}
	}
}

func (e *Env) createComposite(n *pg.CompositeTypeStmt) {
	t := &catalog.Type{Header: e.relationHeader(n.Typevar), Class: types.ClassComposite}
	for _, def := range n.Coldeflist {
		e.addAttribute(t, def.GetColumnDef())
	}
	e.create(t)
}

func (e *Env) addAttribute(t *catalog.Type, def *pg.ColumnDef) {
	attribute := e.columnType(def)
	for pending := []catalog.OID{catalog.UserType(attribute)}; len(pending) > 0; pending = pending[1:] {
		if pending[0] == t.OID {
			panic(pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", t.Name))
		}
		if inner := e.catalog().Object(pending[0]); inner != nil {
			pending = append(pending, catalog.TypesUsed(inner)...)
		}
	}
	t.Columns = appendColumn(t.Columns, catalog.ColumnID(len(t.Columns)), def.Colname, attribute)
}

func (e *Env) alterComposite(n *pg.AlterTableStmt) {
	t := e.edit(reference{objectType: n.Objtype, relation: n.Relation}, storage.AccessExclusive).(*catalog.Type)
	for _, node := range n.Cmds {
		cmd := node.GetAlterTableCmd()
		if t.Class != types.ClassComposite || cmd.Subtype != pg.AlterTableType_AT_AddColumn {
			panic(pgerr.Unsupported("dropping or retyping an attribute"))
		}
		e.addAttribute(t, cmd.Def.GetColumnDef())
	}
	e.put(t)
}

func (e *Env) createDomain(n *pg.CreateDomainStmt) {
	t := &catalog.Type{Header: e.header(qualified(n.Domainname), false, -1), Class: types.ClassDomain}
	t.Base = e.columnType(&pg.ColumnDef{Colname: t.Name, TypeName: n.TypeName, CollClause: n.CollClause})
	for _, c := range n.Constraints {
		e.constrainDomain(t, c.GetConstraint())
	}
	e.create(t)
}

func checkPosition(t *catalog.Type, name string) int {
	return slices.IndexFunc(t.Checks, func(c catalog.DomainCheck) bool { return c.Name == name })
}

func (e *Env) constrainDomain(t *catalog.Type, c *pg.Constraint) {
	table := t.DomainTable()
	switch c.Contype {
	case pg.ConstrType_CONSTR_NULL:
	case pg.ConstrType_CONSTR_NOTNULL:
		t.NotNull = true
	case pg.ConstrType_CONSTR_DEFAULT:
		e.setDefault(table, &table.Columns[0], c.RawExpr)
		t.Default = table.Columns[0].Default
	case pg.ConstrType_CONSTR_CHECK:
		name := cmp.Or(c.Conname, t.Name+"_check")
		for n := 1; checkPosition(t, name) >= 0; n++ {
			if name = fmt.Sprint(t.Name, "_check", n); c.Conname != "" {
				panic(pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, c.Conname, t.Name))
			}
		}
		t.Checks = append(t.Checks, catalog.DomainCheck{
			OID: e.Store.NewOID(), Name: name, Check: must(bind.StoreExpr(e, table, c.RawExpr, bind.Check, nil)), NotValid: c.SkipValidation,
		})
		slices.SortFunc(t.Checks, func(a, b catalog.DomainCheck) int { return cmp.Compare(a.Name, b.Name) })
	default:
		panic(pgerr.New(pgerr.SyntaxError, "only NOT NULL, CHECK and DEFAULT are possible for domains").At(c.Location))
	}
}

func (e *Env) alterDomain(n *pg.AlterDomainStmt) {
	t, stricter := e.editType(pg.ObjectType_OBJECT_DOMAIN, n.TypeName), false
	switch n.Subtype {
	case "T":
		e.constrainDomain(t, &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, RawExpr: n.Def})
	case "N", "O":
		t.NotNull, stricter = n.Subtype == "O", n.Subtype == "O"
	case "C":
		e.constrainDomain(t, n.Def.GetConstraint())
		stricter = !n.Def.GetConstraint().SkipValidation
	default:
		switch at := checkPosition(t, n.Name); {
		case at < 0 && n.MissingOk:
			e.notice(pgerr.SuccessfulCompletion, `constraint "%s" of domain "%s" does not exist, skipping`, n.Name, t.Name)
		case at < 0:
			panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, n.Name, t.Name))
		case n.Subtype == "X":
			t.Checks = slices.Delete(t.Checks, at, at+1)
		default:
			t.Checks[at].NotValid, stricter = false, true
		}
	}
	e.put(t)
	if stricter {
		e.validateDomain(t.OID)
	}
}

// validateDomain checks the stored values of a domain, and of the domains over it.
func (e *Env) validateDomain(domain catalog.OID) {
	for _, o := range catalog.Dependents[catalog.Object](e.catalog(), domain) {
		switch o := o.(type) {
		case *catalog.Type:
			if o.Class != types.ClassDomain {
				panic(pgerr.Unsupported("constraining a domain that a composite type uses"))
			}
			e.validateDomain(o.OID)
		case *catalog.Table:
			// Reading the values as the base type and storing them as the domain checks each.
			plain := catalog.Clone(o)
			for i, c := range plain.Columns {
				if c.Type.OID == domain {
					plain.Columns[i].Type = c.Type.Underlying()
				} else if catalog.UserType(c.Type) == domain {
					panic(pgerr.Unsupported("constraining a domain that an array column uses"))
				}
			}
			must(e.Run(must(bind.Rewritten(e, plain, o, nil)), nil))
		}
	}
}
