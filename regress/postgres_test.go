//go:build postgres

package regress

import (
	"os"
	"testing"
)

func postgres(t *testing.T) Target {
	target, err := Server(t.Context(), os.Getenv("GPGO_TEST_POSTGRES"))
	if err != nil || !target.postgres {
		t.Fatalf("GPGO_TEST_POSTGRES must name a PostgreSQL server: %v", err)
	}
	return target
}

func TestFilesOnPostgres(t *testing.T) { checkFiles(t, postgres(t)) }

func TestFunctionExamplesOnPostgres(t *testing.T) { checkFunctionExamples(t, postgres(t)) }

func TestRandomQueriesOnPostgres(t *testing.T) { compareRandomQueries(t, postgres(t)) }
