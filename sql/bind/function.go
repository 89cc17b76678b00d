package bind

import "github.com/gpgo/gpgo/sql/catalog"
import "github.com/gpgo/gpgo/sql/pgerr"

// CheckFunction binds a function's body.
func CheckFunction(Env, *catalog.Function) error { return pgerr.Unsupported("CREATE FUNCTION") }
