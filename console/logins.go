package console

import (
	"context"
	"crypto/rand"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/internal/web"
	"github.com/gpgo/gpgo/wire"
)

const (
	// An open page asks something at least once a minute. After abandonedAfter, its connections are closed, so that they hold no locks.
	abandonedAfter = 3 * time.Minute
	expiredAfter   = 12 * time.Hour
	// loginsPerRole keeps one role from filling the server's memory. Its next replaces the one that has been idle longest.
	loginsPerRole = 100
)

// logins has those of a console, by their tokens.
type logins struct {
	roles web.Roles
	dial  func(wire.Identity) (net.Conn, error)
	// uploads has a token for each file that is kept for loading.
	uploads chan struct{}

	mu      sync.Mutex
	byToken map[string]*login

	stop    chan struct{}
	stopped sync.WaitGroup
}

func newLogins(roles web.Roles, dial func(wire.Identity) (net.Conn, error)) *logins {
	all := &logins{roles: roles, dial: dial, uploads: make(chan struct{}, maxUploads), byToken: map[string]*login{}, stop: make(chan struct{})}
	all.stopped.Go(func() {
		for {
			select {
			case <-time.After(abandonedAfter / 6):
				all.tidy()
			case <-all.stop:
				return
			}
		}
	})
	return all
}

// add returns the token of a new login, if its role can connect to the database.
func (all *logins) add(ctx context.Context, who wire.Identity, database string) (string, error) {
	l := &login{logins: all, who: who, database: database, pool: make(chan *pgconn.PgConn, poolSize)}
	l.verifier, l.hasPassword = all.roles.Verifier(who.Role)
	conn, err := l.takePooled(ctx)
	if err != nil {
		return "", err
	}
	l.returnPooled(conn)

	token := rand.Text()
	all.mu.Lock()
	l.lastUsed = time.Now()
	all.byToken[token] = l
	surplus := all.surplusOf(who.Role)
	all.mu.Unlock()
	all.remove(surplus)
	return token, nil
}

// surplusOf returns the token of a role's login that must make room, or "". It needs the lock.
func (all *logins) surplusOf(role string) (idlest string) {
	count := 0
	for token, l := range all.byToken {
		if l.who.Role != role {
			continue
		}
		count++
		if idlest == "" || l.lastUsed.Before(all.byToken[idlest].lastUsed) {
			idlest = token
		}
	}
	if count <= loginsPerRole {
		return ""
	}
	return idlest
}

// find returns a token's login, or nil. One ends with the password that opened it.
func (all *logins) find(token string) *login {
	all.mu.Lock()
	l := all.byToken[token]
	if l != nil {
		l.lastUsed = time.Now()
	}
	all.mu.Unlock()
	if l == nil {
		return nil
	}
	verifier, hasPassword := all.roles.Verifier(l.who.Role)
	if verifier != l.verifier || hasPassword != l.hasPassword || !all.roles.MayLogIn(l.who.Role) {
		all.remove(token)
		return nil
	}
	return l
}

func (all *logins) remove(token string) {
	all.mu.Lock()
	l := all.byToken[token]
	delete(all.byToken, token)
	all.mu.Unlock()
	if l != nil {
		l.end()
	}
}

// tidy ends the logins that have expired, and releases what the abandoned ones hold.
func (all *logins) tidy() {
	var expired []string
	var abandoned []*login
	all.mu.Lock()
	for token, l := range all.byToken {
		switch idle := time.Since(l.lastUsed); {
		case idle > expiredAfter:
			expired = append(expired, token)
		case idle > abandonedAfter:
			abandoned = append(abandoned, l)
		}
	}
	all.mu.Unlock()
	for _, token := range expired {
		all.remove(token)
	}
	for _, l := range abandoned {
		l.release()
	}
}

func (all *logins) close() {
	close(all.stop)
	all.stopped.Wait()
	all.mu.Lock()
	tokens := slices.Collect(maps.Keys(all.byToken))
	all.mu.Unlock()
	for _, token := range tokens {
		all.remove(token)
	}
}
