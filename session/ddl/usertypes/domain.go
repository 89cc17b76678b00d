package usertypes

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// CreateDomain runs CREATE DOMAIN.
func CreateDomain(e *object.Env, n *pg.CreateDomainStmt) {
	t := &catalog.Type{Header: object.NewHeader(e, object.Qualify(n.Domainname), false, -1), Class: types.ClassDomain}
	t.Base = object.ColumnType(e, &pg.ColumnDef{Colname: t.Name, TypeName: n.TypeName, CollClause: n.CollClause})
	given := map[pg.ConstrType]bool{}
	for _, node := range n.Constraints {
		c := node.GetConstraint()
		if c.Contype == pg.ConstrType_CONSTR_DEFAULT && given[c.Contype] {
			panic(pgerr.New(pgerr.SyntaxError, "multiple default expressions").At(c.Location))
		}
		given[c.Contype] = true
		if given[pg.ConstrType_CONSTR_NULL] && given[pg.ConstrType_CONSTR_NOTNULL] {
			panic(pgerr.New(pgerr.SyntaxError, "conflicting NULL/NOT NULL constraints").At(c.Location))
		}
		constrainDomain(e, t, c)
	}
	e.Create(t)
}

func constrainDomain(e *object.Env, t *catalog.Type, c *pg.Constraint) {
	table := t.DomainTable()
	switch c.Contype {
	case pg.ConstrType_CONSTR_NULL:
	case pg.ConstrType_CONSTR_NOTNULL:
		t.NotNull = true
	case pg.ConstrType_CONSTR_DEFAULT:
		object.SetDefault(e, table, &table.Columns[0], c.RawExpr)
		t.Default = table.Columns[0].Default
	case pg.ConstrType_CONSTR_CHECK:
		name := c.Conname
		if name == "" {
			name = t.Name + "_check"
			for n := 1; checkPosition(t, name) >= 0; n++ {
				name = fmt.Sprint(t.Name, "_check", n)
			}
		}
		addCheck(t, catalog.DomainCheck{
			OID: e.Store.NewOID(), Name: name, Check: pgerr.Must(bind.StoreExpr(e, table, c.RawExpr, bind.Check, nil)), NotValid: c.SkipValidation,
		})
	default:
		panic(pgerr.New(pgerr.SyntaxError, "only NOT NULL, CHECK and DEFAULT are possible for domains").At(c.Location))
	}
}

func checkPosition(t *catalog.Type, name string) int {
	return slices.IndexFunc(t.Checks, func(c catalog.DomainCheck) bool { return c.Name == name })
}

// RequireCheck returns the named check of a domain, to edit in place.
func RequireCheck(t *catalog.Type, name string) *catalog.DomainCheck {
	at := checkPosition(t, name)
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, t.Name))
	}
	return &t.Checks[at]
}

// addCheck keeps a domain's checks in the order of their names, in which they run.
func addCheck(t *catalog.Type, c catalog.DomainCheck) {
	if checkPosition(t, c.Name) >= 0 {
		panic(pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, c.Name, t.Name))
	}
	t.Checks = append(t.Checks, c)
	slices.SortFunc(t.Checks, func(a, b catalog.DomainCheck) int { return cmp.Compare(a.Name, b.Name) })
}

// takeCheck removes a check from a domain, and returns it.
func takeCheck(t *catalog.Type, name string) catalog.DomainCheck {
	taken := *RequireCheck(t, name)
	t.Checks = slices.DeleteFunc(t.Checks, func(c catalog.DomainCheck) bool { return c.Name == name })
	return taken
}

// The values of AlterDomainStmt.Subtype.
const (
	domainSetDefault         = "T"
	domainDropNotNull        = "N"
	domainSetNotNull         = "O"
	domainAddConstraint      = "C"
	domainDropConstraint     = "X"
	domainValidateConstraint = "V"
)

// AlterDomain runs ALTER DOMAIN on a default or a constraint.
func AlterDomain(e *object.Env, n *pg.AlterDomainStmt) {
	t := e.EditType(pg.ObjectType_OBJECT_DOMAIN, n.TypeName)
	stricter := false
	switch n.Subtype {
	case domainSetDefault:
		constrainDomain(e, t, &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, RawExpr: n.Def})
	case domainDropNotNull:
		t.NotNull = false
	case domainSetNotNull:
		t.NotNull = true
		stricter = true
	case domainAddConstraint:
		constrainDomain(e, t, n.Def.GetConstraint())
		stricter = !n.Def.GetConstraint().SkipValidation
	case domainDropConstraint:
		if checkPosition(t, n.Name) < 0 && n.MissingOk {
			e.Notice(pgerr.SuccessfulCompletion, `constraint "%s" of domain "%s" does not exist, skipping`, n.Name, t.Name)
		} else {
			takeCheck(t, n.Name)
		}
	case domainValidateConstraint:
		RequireCheck(t, n.Name).NotValid = false
		stricter = true
	}
	e.Put(t)
	if stricter {
		validateDomain(e, t.OID)
	}
}

// RenameCheck runs ALTER DOMAIN ... RENAME CONSTRAINT.
func RenameCheck(e *object.Env, n *pg.RenameStmt) {
	t := e.EditType(pg.ObjectType_OBJECT_DOMAIN, n.Object.GetList().Items)
	c := takeCheck(t, n.Subname)
	c.Name = n.Newname
	addCheck(t, c)
	e.Put(t)
}

// validateDomain checks the stored values of a domain, and of the domains over it.
func validateDomain(e *object.Env, domain catalog.OID) {
	for _, o := range catalog.Dependents[catalog.Object](e.Catalog(), domain) {
		switch o := o.(type) {
		case *catalog.Type:
			if o.Class != types.ClassDomain {
				panic(pgerr.Unsupported("constraining a domain that a composite type uses"))
			}
			validateDomain(e, o.OID)
		case *catalog.Table:
			object.CheckRowTypeUnused(e, o, "constraining a domain of")
			if !o.HasStorage() {
				continue // its values are checked as they are read
			}
			// Reading the values as the base type and storing them as the domain checks each.
			plain := catalog.Clone(o)
			for i, c := range plain.Columns {
				if c.Type.OID == domain {
					plain.Columns[i].Type = c.Type.Underlying()
				} else if catalog.UserType(c.Type) == domain {
					panic(pgerr.Unsupported("constraining a domain that an array column uses"))
				}
			}
			pgerr.Must(e.Run(pgerr.Must(bind.Rewritten(e, plain, o, nil)), nil))
		}
	}
}
