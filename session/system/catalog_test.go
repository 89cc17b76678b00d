package system

import (
	"testing"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func TestEveryStatementOfViewsSQLIsFound(t *testing.T) {
	statements := pgerr.Must(parse.Script(viewsText))
	matches := viewDefinition.FindAllStringSubmatch(viewsText, -1)
	if len(matches) != len(statements) {
		t.Fatalf("found %d views in %d statements; write each as `create view NAME as …;`", len(matches), len(statements))
	}
}
