//go:build postgres

package regress

import (
	"os"
	"testing"

	"github.com/gpgo/gpgo/client/pgregress"
)

func postgres(t *testing.T) pgregress.Target {
	target, err := pgregress.Server(t.Context(), os.Getenv("GPGO_TEST_POSTGRES"))
	if err != nil || !target.IsPostgres() {
		t.Fatalf("GPGO_TEST_POSTGRES must name a PostgreSQL server: %v", err)
	}
	return target
}

func TestFilesOnPostgres(t *testing.T) { checkFiles(t, postgres(t)) }

func TestFunctionExamplesOnPostgres(t *testing.T) { checkFunctionExamples(t, postgres(t)) }

func TestRandomQueriesOnPostgres(t *testing.T) { compareRandomQueries(t, postgres(t), "") }
