// Package notify carries LISTEN and NOTIFY between sessions.
//
// What a transaction asks for takes effect when it commits, and not before. A listener's messages
// wait in memory until its session is between transactions, and their total is bounded.
//
// This package is part of the engine's inside and has no stable API.
package notify

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const maxPayload = 7999

// Message is a notification.
type Message struct {
	Sender           uint32
	Channel, Payload string
}

// size is about the memory that it takes in a queue.
func (m Message) size() int64 { return int64(64 + len(m.Channel) + len(m.Payload)) }

// Hub is what the sessions of a server share.
type Hub struct {
	// Limit bounds the bytes of the messages that no client has been sent yet.
	Limit int64
	used  atomic.Int64

	mu        sync.Mutex
	listeners map[*Endpoint]struct{}
}

// Endpoint is one session's side of the hub.
type Endpoint struct {
	hub      *Hub
	database catalog.OID
	role     catalog.OID

	// mu guards the requests of the open transaction, to which any segment may add.
	mu       sync.Mutex
	requests []request
	sending  map[Message]bool

	// The hub's mutex guards the rest. Only the session itself changes channels.
	channels map[string]bool
	inbox    []Message
	wake     context.CancelFunc
	// hasListened lets a session that has never listened skip the hub's mutex. Only that session uses it.
	hasListened bool
}

// request is a NOTIFY or, with listen or unlisten, one of those. An empty channel is UNLISTEN *.
type request struct {
	Message
	listen, unlisten bool
}

// NewEndpoint returns one for a session of the given role, which must Close it.
func (h *Hub) NewEndpoint(database, role catalog.OID) *Endpoint {
	return &Endpoint{hub: h, database: database, role: role, wake: func() {}}
}

// Usage returns the fraction of the hub's limit that is taken.
func (e *Endpoint) Usage() float64 { return float64(e.hub.used.Load()) / float64(e.hub.Limit) }

// Listen is LISTEN.
func (e *Endpoint) Listen(channel string) {
	e.add(request{Message: Message{Channel: channel}, listen: true})
}

// Unlisten is UNLISTEN, of all channels if the name is empty.
func (e *Endpoint) Unlisten(channel string) {
	e.add(request{Message: Message{Channel: channel}, unlisten: true})
}

func (e *Endpoint) add(r request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests = append(e.requests, r)
}

// Notify is NOTIFY. A transaction sends equal messages once.
func (e *Endpoint) Notify(m Message) error {
	switch {
	case m.Channel == "":
		return pgerr.New(pgerr.InvalidParameterValue, "channel name cannot be empty")
	case len(m.Channel) > types.MaxNameLen:
		return pgerr.New(pgerr.InvalidParameterValue, "channel name too long")
	case len(m.Payload) > maxPayload:
		return pgerr.New(pgerr.InvalidParameterValue, "payload string too long")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sending[m] {
		return nil
	}
	if e.hub.used.Add(m.size()) > e.hub.Limit {
		e.hub.used.Add(-m.size())
		return pgerr.New(pgerr.ProgramLimitExceeded, "too many notifications in the NOTIFY queue").
			Hint("A listening session may be idle in a transaction, or not reading.")
	}
	lazymap.Set(&e.sending, m, true)
	e.requests = append(e.requests, request{Message: m})
	return nil
}

// Mark returns the present moment of the transaction, for RollbackTo. Its start is zero.
func (e *Endpoint) Mark() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.requests)
}

// RollbackTo forgets the requests since a mark.
func (e *Endpoint) RollbackTo(mark int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, r := range e.requests[mark:] {
		if !r.listen && !r.unlisten {
			e.hub.used.Add(-r.size())
			delete(e.sending, r.Message)
		}
	}
	e.requests = e.requests[:mark]
	if mark == 0 {
		e.requests, e.sending = nil, nil
	}
}

// Commit carries out the requests. As in PostgreSQL, a session hears what it has sent in the transaction that made it listen.
func (e *Endpoint) Commit() {
	if e.Mark() == 0 {
		return
	}
	defer e.RollbackTo(0)
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	for _, r := range e.requests {
		e.subscribe(r)
	}
	for _, r := range e.requests {
		if r.listen || r.unlisten {
			continue
		}
		for listener := range e.hub.listeners {
			e.deliver(listener, r.Message)
		}
	}
}

func (e *Endpoint) subscribe(r request) {
	h := e.hub
	switch {
	case r.listen:
		lazymap.Set(&e.channels, r.Channel, true)
		lazymap.Set(&h.listeners, e, struct{}{})
		e.hasListened = true
	case r.unlisten:
		delete(e.channels, r.Channel)
		if r.Channel == "" || len(e.channels) == 0 {
			e.channels = nil
			delete(h.listeners, e)
		}
	}
}

// deliver gives a listener a message, if that is for it.
func (e *Endpoint) deliver(listener *Endpoint, m Message) {
	if listener.database != e.database || !listener.channels[m.Channel] {
		return
	}
	listener.inbox = append(listener.inbox, m)
	e.hub.used.Add(m.size())
	listener.wake()
}

// IsHeard reports whether a session of the database listens on a channel.
func (e *Endpoint) IsHeard(channel string) bool {
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	for listener := range e.hub.listeners {
		if listener.database == e.database && listener.channels[channel] {
			return true
		}
	}
	return false
}

// Announce sends a message of the server's own at once, to the listeners whose roles may
// hear it. One that has yet to be sent the same message is left out, so these never pile up.
func (e *Endpoint) Announce(m Message, mayHear func(role catalog.OID) bool) {
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	for listener := range e.hub.listeners {
		isWaiting := slices.ContainsFunc(listener.inbox, func(other Message) bool { return other.Channel == m.Channel && other.Payload == m.Payload })
		if !isWaiting && mayHear(listener.role) {
			e.deliver(listener, m)
		}
	}
}

// Channels returns those on which the session listens.
func (e *Endpoint) Channels() []string { return slices.Sorted(maps.Keys(e.channels)) }

// Receive takes the session's messages. If it listens, it also returns a context that ends with the next message.
func (e *Endpoint) Receive() (messages []Message, next context.Context) {
	if !e.hasListened {
		return nil, nil
	}
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	messages, e.inbox = e.inbox, nil
	for _, m := range messages {
		e.hub.used.Add(-m.size())
	}
	if e.channels != nil {
		next, e.wake = context.WithCancel(context.Background())
	}
	return messages, next
}

// Close ends the session's listening.
func (e *Endpoint) Close() {
	e.Unlisten("")
	e.Commit()
	e.Receive()
}
