package frame

import (
	"fmt"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// script is the statements of one text. It holds its key, as the cache knows only a hash of that.
type script struct {
	key        string
	statements []*Statement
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
	maxCacheBytes     = 64 << 20
)

func newStatementCache(size int64) (*statementCache, error) {
	scripts, err := ristretto.NewCache(&ristretto.Config[string, *script]{
		NumCounters: 1 << 15,
		MaxCost:     min(size, maxCacheBytes),
		BufferItems: 64,
	})
	return &statementCache{scripts}, err
}

func (c *statementCache) close() { c.scripts.Close() }

// Parse returns the statements of a text whose parameters are declared with the given types.
// An error's position is counted in characters.
func (b *Backend) Parse(sql string, declared []types.T) ([]*Statement, error) {
	cache := b.Server.statements.scripts
	cacheable := len(sql) <= maxCachedText
	var key string
	if cacheable {
		key = b.cacheKey(sql, declared)
		if cached, ok := cache.Get(key); ok && cached.key == key {
			return cached.statements, nil
		}
	}
	parsed, err := parse.Script(sql)
	if err != nil {
		return nil, locate(err, sql)
	}
	statements := make([]*Statement, len(parsed))
	for i, p := range parsed {
		statements[i] = &Statement{Statement: p}
		// Other statements seldom repeat, and may hold a password.
		cacheable = cacheable && (parse.IsQuery(p.Node) || p.Node.GetTransactionStmt() != nil)
	}
	if cacheable {
		cache.Set(key, &script{key, statements}, int64(len(key))*bytesPerCharacter)
	}
	return statements, nil
}

// cacheKey keeps apart the sessions that would plan a text differently, and so replace each other's plans.
func (b *Backend) cacheKey(sql string, declared []types.T) string {
	prefix := fmt.Append(nil, b.Database.OID, b.Login, b.Settings.Current().PlanKey)
	for _, t := range declared {
		prefix = fmt.Append(prefix, " ", t.OID)
	}
	return string(prefix) + "\x01" + sql
}

// Parse is Backend.Parse for a text that a routine runs. The caller must release its memory afterwards.
func (f *Frame) Parse(sql string, declared []types.T) (statements []*Statement, release func(), err error) {
	text := &memory.Reservation{Budget: f.backend.Account.Budget()}
	if err = reserveText(f.ctx, text, sql); err == nil {
		statements, err = f.backend.Parse(sql, declared)
	}
	if err != nil {
		text.Release()
	}
	return statements, text.Release, err
}
