//go:build postgres

package regress

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// rowsOf returns those of a query, sorted.
func rowsOf(t *testing.T, target pgregress.Target, sql string) (rows []string) {
	rig.Must(t, target.WithConnection(t.Context(), func(conn *pgconn.PgConn) error {
		result := conn.ExecParams(t.Context(), sql, nil, nil, nil, nil).Read()
		for _, row := range result.Rows {
			rows = append(rows, joinRows([][][]byte{row}))
		}
		return result.Err
	}))
	slices.Sort(rows)
	return rows
}

func reportAbsent(t *testing.T, what string, wanted, from []string) {
	t.Helper()
	if len(wanted) == 0 {
		t.Errorf("found no %s", what)
	}
	for _, row := range wanted {
		if _, found := slices.BinarySearch(from, row); !found {
			t.Errorf("%s: %s", what, row)
		}
	}
}

// TestCatalogsOnPostgres checks that gpgo has PostgreSQL's settings, and its operators and casts of the types that both have,
// but for the few that the queries leave out.
func TestCatalogsOnPostgres(t *testing.T) {
	gpgo, peer := pgregress.Scratch(1), postgres(t)
	shared := "(0, " + strings.Join(rowsOf(t, gpgo, "select oid from pg_type where oid < 10000"), ", ") + ")"
	for what, sql := range map[string]string{
		"pseudo-type": "select oid, oid::regtype, typlen, typcategory from pg_type where typtype = 'p'",
		"setting":     "select name, category from pg_settings where category <> 'File Locations'",
		"operator": "select oid, oid::regoperator, oprresult, oprcom, oprnegate, oprcanmerge, oprcanhash, (select proname from pg_proc p where p.oid = oprcode) " +
			"from pg_operator where oprleft in " + shared + " and oprright in " + shared + " and oprresult in " + shared +
			" and oprcode::text !~ '^(record_image_|aclinsert|aclremove|aclcontains)'",
		"cast": "select castsource::regtype, casttarget::regtype, castcontext, castmethod, castfunc::regprocedure " +
			"from pg_cast where castsource in " + shared + " and casttarget in " + shared +
			" and 'bytea'::regtype not in (castsource, casttarget) and castsource <> 'xid8'::regtype",
	} {
		reportAbsent(t, "gpgo lacks the "+what, rowsOf(t, peer, sql), rowsOf(t, gpgo, sql))
	}
}

func TestMissingFunctionsOnPostgres(t *testing.T) {
	list, err := os.ReadFile("../sql/function/missing.txt")
	rig.Must(t, err)
	ofPostgres, _, _ := strings.Cut(string(list), "\n\n")
	listed := slices.Sorted(strings.FieldsSeq(ofPostgres))
	all := rowsOf(t, postgres(t), "select distinct proname from pg_proc where pronamespace = 'pg_catalog'::regnamespace")
	reportAbsent(t, "function that PostgreSQL lacks", listed, all)
	lacking := slices.DeleteFunc(all, func(name string) bool {
		_, isCast := types.ByName(name)
		return isCast || function.Overloads(name) != nil
	})
	reportAbsent(t, "function that is neither registered nor listed", lacking, listed)
}

// Each byte of each encoding is the same character in both, or none. Only PostgreSQL has ISO 8859's control characters from 128 on,
// and only gpgo a Hebrew point that WIN1255 gained late.
func TestEncodingsOnPostgres(t *testing.T) {
	const sql = `select e, b, convert_from(set_byte('x', 0, b), e) from (
			select pg_encoding_to_char(n) e, b from generate_series(8, 33) n, generate_series(128, 255) b) s`
	const valid = `create function valid(e name, b int) returns bool language plpgsql as $$
		begin return convert_to(convert_from(set_byte('x', 0, b), e), e) = set_byte('x', 0, b); exception when untranslatable_character then return false; end $$;`
	var tables [2][]string
	for i, target := range []pgregress.Target{pgregress.Scratch(1), postgres(t)} {
		rig.Must(t, target.WithConnection(t.Context(), func(conn *pgconn.PgConn) error {
			results, err := conn.Exec(t.Context(), valid+sql+" where (b >= 160 or e !~ '^(LATIN|ISO)') and (e, b) <> ('WIN1255', 202) and valid(e, b)").ReadAll()
			if err == nil {
				tables[i] = slices.Sorted(strings.SplitSeq(joinRows(results[1].Rows), "; "))
			}
			return err
		}))
	}
	reportAbsent(t, "character only in gpgo", tables[0], tables[1])
	reportAbsent(t, "character only in PostgreSQL", tables[1], tables[0])
}

func TestClientEncodingOnPostgres(t *testing.T) { checkClientEncoding(t, postgres(t)) }
