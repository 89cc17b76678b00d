package trino

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// errRemote is fdw_error, for a failure that has no counterpart here.
const errRemote pgerr.Code = "HV000"

// codes has the SQLSTATEs of Trino's names for errors.
var codes = map[string]pgerr.Code{
	"SYNTAX_ERROR":                 pgerr.SyntaxError,
	"TABLE_NOT_FOUND":              pgerr.UndefinedTable,
	"SCHEMA_NOT_FOUND":             pgerr.InvalidSchemaName,
	"MISSING_SCHEMA_NAME":          pgerr.InvalidSchemaName,
	"CATALOG_NOT_FOUND":            pgerr.InvalidCatalogName,
	"MISSING_CATALOG_NAME":         pgerr.InvalidCatalogName,
	"COLUMN_NOT_FOUND":             pgerr.UndefinedColumn,
	"AMBIGUOUS_NAME":               pgerr.AmbiguousColumn,
	"FUNCTION_NOT_FOUND":           pgerr.UndefinedFunction,
	"TYPE_MISMATCH":                pgerr.DatatypeMismatch,
	"PERMISSION_DENIED":            pgerr.InsufficientPrivilege,
	"NOT_SUPPORTED":                pgerr.FeatureNotSupported,
	"DIVISION_BY_ZERO":             pgerr.DivisionByZero,
	"NUMERIC_VALUE_OUT_OF_RANGE":   pgerr.NumericValueOutOfRange,
	"INVALID_CAST_ARGUMENT":        pgerr.InvalidTextRepresentation,
	"INVALID_FUNCTION_ARGUMENT":    pgerr.InvalidParameterValue,
	"SUBQUERY_MULTIPLE_ROWS":       pgerr.CardinalityViolation,
	"USER_CANCELED":                pgerr.QueryCanceled,
	"ADMINISTRATIVELY_KILLED":      pgerr.QueryCanceled,
	"EXCEEDED_TIME_LIMIT":          pgerr.QueryCanceled,
	"EXCEEDED_GLOBAL_MEMORY_LIMIT": pgerr.OutOfMemory,
	"EXCEEDED_LOCAL_MEMORY_LIMIT":  pgerr.OutOfMemory,
}

func (c *Cluster) errQuery(f *failure) error {
	return pgerr.New(cmp.Or(codes[f.ErrorName], errRemote), "%s", f.Message).
		Detail("Trino reports %s, of the type %s.", f.ErrorName, f.ErrorType).Where(`trino_query on server "%s"`, c.Name)
}

func (c *Cluster) errUnreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address, by which anyone could read the query's rows
	}
	return pgerr.New(pgerr.ConnectionFailure, `could not get an answer from server "%s": %w`, c.Name, err)
}

func (c *Cluster) errStatus(response *http.Response, content []byte) error {
	code := pgerr.ConnectionFailure
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		code = pgerr.InvalidAuthorizationSpecification
	}
	err := pgerr.New(code, `server "%s" answered %s`, c.Name, response.Status)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		text := content[:min(len(content), 500)]
		return err.Detail("%s", strings.ToValidUTF8(strings.ReplaceAll(string(text), "\x00", ""), ""))
	}
	return err
}
