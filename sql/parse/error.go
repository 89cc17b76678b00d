package parse

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// grammarCodes restores the SQLSTATEs that the library drops, by how a message begins.
var grammarCodes = []struct {
	prefix string
	code   pgerr.Code
}{
	{"invalid byte sequence", pgerr.CharacterNotInRepertoire},
	{"frame start", pgerr.WindowingError},
	{"frame end", pgerr.WindowingError},
	{"precision for type float", pgerr.InvalidParameterValue},
	{"memory exhausted", pgerr.StatementTooComplex},
	{"role name", pgerr.ReservedName},
	{"MATCH PARTIAL", pgerr.FeatureNotSupported},
	{"UNIQUE predicate", pgerr.FeatureNotSupported},
	{"UNENCRYPTED PASSWORD", pgerr.FeatureNotSupported},
	{"CHECK constraints cannot", pgerr.FeatureNotSupported},
	{"CREATE SCHEMA IF NOT EXISTS cannot", pgerr.FeatureNotSupported},
	{"dropping an enum value", pgerr.FeatureNotSupported},
	{"a column list with", pgerr.FeatureNotSupported},
}

func grammarError(sql string, err error) error {
	if refusal, ok := errors.AsType[*pgerr.Error](err); ok {
		return refusal
	}
	cause, ok := errors.AsType[*parser.Error](err)
	if !ok {
		return pgerr.Internal("could not parse statement: %w", err)
	}
	e := pgerr.New(pgerr.SyntaxError, "%s", cause.Message)
	for _, known := range grammarCodes {
		if strings.HasPrefix(cause.Message, known.prefix) {
			e.Code = known.code
		}
	}
	if cause.Cursorpos > 0 {
		offset := 0
		for range cause.Cursorpos - 1 {
			_, size := utf8.DecodeRuneInString(sql[offset:])
			offset += size
		}
		e.Offset = offset + 1
	}
	return e
}
