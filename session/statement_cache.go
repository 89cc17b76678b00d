package session

import (
	"fmt"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// statement is a parsed statement, with the plan that it last had. Sessions share it.
type statement struct {
	*parse.Statement
	planned atomic.Pointer[planned]
}

// script is the statements of one text. It holds its key, as the cache knows only a hash of that.
type script struct {
	key        string
	statements []*statement
}

// statementCache spares repeated texts their parsing and planning.
type statementCache struct {
	scripts *ristretto.Cache[string, *script]
}

const (
	// maxCachedText keeps out bulk INSERTs, which seldom repeat.
	maxCachedText = 32 << 10
	// bytesPerCharacter estimates the size of a text's trees and plan.
	bytesPerCharacter = 200
)

func newStatementCache(size int64) (*statementCache, error) {
	scripts, err := ristretto.NewCache(&ristretto.Config[string, *script]{NumCounters: 1 << 15, MaxCost: min(size, 64<<20), BufferItems: 64})
	return &statementCache{scripts}, err
}

func (c *statementCache) close() { c.scripts.Close() }

// parse returns the statements of a text whose parameters are declared with the given types.
func (s *Session) parse(sql string, declared []types.T) ([]*statement, error) {
	s.source = sql
	cache := s.engine.statements.scripts
	var key string
	if len(sql) <= maxCachedText {
		prefix := fmt.Append(nil, s.database.OID, s.login, s.values().PlanKey)
		for _, t := range declared {
			prefix = fmt.Append(prefix, " ", t.OID)
		}
		key = string(prefix) + "\x01" + sql
		if cached, ok := cache.Get(key); ok && cached.key == key {
			return cached.statements, nil
		}
	}
	parsed, err := parse.Script(sql)
	if err != nil {
		return nil, err
	}
	statements, plannable := make([]*statement, len(parsed)), true
	for i, p := range parsed {
		statements[i] = &statement{Statement: p}
		plannable = plannable && (isQuery(p.Node) || p.Node.GetTransactionStmt() != nil)
	}
	if key != "" && plannable {
		cache.Set(key, &script{key, statements}, int64(len(key))*bytesPerCharacter)
	}
	return statements, nil
}
