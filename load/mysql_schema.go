package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	mytypes "github.com/pingcap/tidb/pkg/parser/types"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/sql/parse"
)

func quoteName(name ast.CIStr) string { return parse.Quote(tabular.ColumnName(name.O, 0)) }

func (d *dump) skip(what string, args ...any) {
	d.summary.Skipped = append(d.summary.Skipped, fmt.Sprintf(what, args...))
}

func (d *dump) createTable(s *ast.CreateTableStmt, replacedTypes map[string]string) error {
	table := quoteName(s.Table.Name)
	var items []string
	for _, c := range s.Cols {
		sqlType := columnType(c.Tp)
		if name, ok := replacedTypes[c.Name.Name.O]; ok {
			sqlType = d.replacedType(table+"."+quoteName(c.Name.Name), name)
		}
		items = append(items, quoteName(c.Name.Name)+" "+sqlType+d.columnOptions(table, c, sqlType))
	}
	for _, c := range s.Constraints {
		if c.Tp == ast.ConstraintPrimaryKey {
			items = append(items, "PRIMARY KEY "+keyColumns(c.Keys))
		} else {
			d.constraint(table, c)
		}
	}
	d.tableOptions(table, s.Options)
	if s.Partition != nil {
		d.skip("partitioning of %s", table)
	}
	d.summary.Tables = append(d.summary.Tables, table)
	return d.define(fmt.Sprintf("CREATE TABLE %s (\n    %s\n);", table, strings.Join(items, ",\n    ")))
}

func (d *dump) tableOptions(table string, options []*ast.TableOption) {
	for _, option := range options {
		switch option.Tp {
		case ast.TableOptionAutoIncrement:
			d.nextIDs[table] = option.UintValue
		case ast.TableOptionComment:
			d.later = append(d.later, fmt.Sprintf("COMMENT ON TABLE %s IS %s;", table, parse.QuoteLiteral(option.StrValue)))
		}
	}
}

func hasOption(c *ast.ColumnDef, kind ast.ColumnOptionType) bool {
	return slices.ContainsFunc(c.Options, func(o *ast.ColumnOption) bool { return o.Tp == kind })
}

func columnType(t *mytypes.FieldType) string {
	wider := func(signed, unsigned string) string {
		if mysql.HasUnsignedFlag(t.GetFlag()) {
			return unsigned
		}
		return signed
	}
	switch t.GetType() {
	case mysql.TypeTiny, mysql.TypeYear:
		return "smallint"
	case mysql.TypeShort:
		return wider("smallint", "integer")
	case mysql.TypeInt24:
		return "integer"
	case mysql.TypeLong:
		return wider("integer", "bigint")
	case mysql.TypeLonglong:
		return wider("bigint", "numeric(20)")
	case mysql.TypeBit:
		if t.GetFlen() == 64 {
			return "numeric(20)"
		}
		return "bigint"
	case mysql.TypeNewDecimal:
		if t.GetFlen() < 0 {
			return "numeric(10)"
		}
		return fmt.Sprintf("numeric(%d,%d)", t.GetFlen(), max(t.GetDecimal(), 0))
	case mysql.TypeFloat:
		return "real"
	case mysql.TypeDouble:
		return "double precision"
	case mysql.TypeDate:
		return "date"
	case mysql.TypeDatetime:
		return "timestamp"
	case mysql.TypeTimestamp:
		return "timestamptz"
	case mysql.TypeDuration: // which may be negative, or pass a day
		return "interval"
	case mysql.TypeJSON:
		return "jsonb"
	}
	switch {
	case t.GetCharset() == "binary":
		return "bytea"
	case (t.GetType() == mysql.TypeVarchar || t.GetType() == mysql.TypeString) && t.GetFlen() > 0:
		return fmt.Sprintf("varchar(%d)", t.GetFlen())
	}
	return "text"
}

func (d *dump) columnOptions(table string, c *ast.ColumnDef, sqlType string) (sql string) {
	name := table + "." + quoteName(c.Name.Name)
	d.isBits[name] = c.Tp.GetType() == mysql.TypeBit
	for _, option := range c.Options {
		switch option.Tp {
		case ast.ColumnOptionNotNull:
			if !hasOption(c, ast.ColumnOptionGenerated) {
				sql += " NOT NULL"
			}
		case ast.ColumnOptionPrimaryKey:
			sql += " PRIMARY KEY"
		case ast.ColumnOptionUniqKey:
			sql += " UNIQUE"
		case ast.ColumnOptionAutoIncrement:
			d.counters = append(d.counters, counter{table, quoteName(c.Name.Name)})
		case ast.ColumnOptionDefaultValue:
			sql += d.defaultClause(name, sqlType, option.Expr)
		case ast.ColumnOptionComment:
			comment, _ := literal(option.Expr)
			d.later = append(d.later, fmt.Sprintf("COMMENT ON COLUMN %s IS %s;", name, parse.QuoteLiteral(string(comment.text))))
		case ast.ColumnOptionOnUpdate:
			d.skip("ON UPDATE of %s", name)
		case ast.ColumnOptionGenerated:
			d.skip("the expression of generated column %s, which is NULL unless the dump has its values", name)
		case ast.ColumnOptionCheck, ast.ColumnOptionReference:
			d.skip("a constraint on %s", name)
		}
	}
	return sql
}

func (d *dump) defaultClause(column, sqlType string, e ast.ExprNode) string {
	if call, ok := e.(*ast.FuncCallExpr); ok && call.FnName.L == ast.CurrentTimestamp {
		return " DEFAULT now()"
	}
	f, err := literal(e)
	switch {
	case err != nil || strings.HasPrefix(string(f.text), "0000-00-00"):
		d.skip("the default of %s", column)
	case !f.null:
		return " DEFAULT " + parse.QuoteLiteral(string(f.textFor(sqlType == "bytea", d.isBits[column])))
	}
	return ""
}

func keyColumns(parts []*ast.IndexPartSpecification) string {
	names := make([]string, len(parts))
	for i, part := range parts {
		if part.Column == nil { // an expression
			return ""
		}
		names[i] = quoteName(part.Column.Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// constraint leaves a key or an index for after the rows.
func (d *dump) constraint(table string, c *ast.Constraint) {
	columns, add := keyColumns(c.Keys), "ALTER TABLE "+table+" ADD "
	switch {
	case len(c.Keys) == 0 || columns == "" || c.Tp == ast.ConstraintFulltext:
		d.skip("constraint or index %s of %s", c.Name, table)
	case c.Tp == ast.ConstraintPrimaryKey:
		d.later = append(d.later, add+"PRIMARY KEY "+columns+";")
	case c.Tp == ast.ConstraintKey || c.Tp == ast.ConstraintIndex:
		d.later = append(d.later, "CREATE INDEX ON "+table+" "+columns+";")
	case c.Tp == ast.ConstraintForeignKey:
		sql := add + "FOREIGN KEY " + columns + " REFERENCES " + quoteName(c.Refer.Table.Name) + " " + keyColumns(c.Refer.IndexPartSpecifications)
		if action := c.Refer.OnDelete.ReferOpt.String(); action != "" {
			sql += " ON DELETE " + action
		}
		if action := c.Refer.OnUpdate.ReferOpt.String(); action != "" {
			sql += " ON UPDATE " + action
		}
		d.foreignKeys = append(d.foreignKeys, foreignKey{table + " " + columns, sql + ";"})
	default:
		d.later = append(d.later, add+"UNIQUE "+columns+";")
	}
}

func (d *dump) alterTable(s *ast.AlterTableStmt) {
	table := quoteName(s.Table.Name)
	for _, spec := range s.Specs {
		switch {
		case spec.Tp == ast.AlterTableEnableKeys, spec.Tp == ast.AlterTableDisableKeys:
		case spec.Tp == ast.AlterTableAddConstraint:
			d.constraint(table, spec.Constraint)
		case spec.Tp == ast.AlterTableOption:
			d.tableOptions(table, spec.Options)
		case spec.Tp == ast.AlterTableModifyColumn && hasOption(spec.NewColumns[0], ast.ColumnOptionAutoIncrement): // as phpMyAdmin declares it
			d.counters = append(d.counters, counter{table, quoteName(spec.NewColumns[0].Name.Name)})
		default:
			d.skip("a change to table %s", table)
		}
	}
}
