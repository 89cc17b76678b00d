package publisher

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Kind says what a Message is.
type Kind uint8

// The kinds of message.
const (
	// Other has nothing to apply.
	Other Kind = iota
	// Progress says that all transactions which commit before LSN have been sent.
	Progress
	// Begin has the LSN and the Time of the commit, and Commit the LSN just after it.
	Begin
	Commit
	// These change a row of Relation. An Update has Old only if that tells more than New does.
	Insert
	Update
	Delete
	// Truncate empties Relations.
	Truncate
)

// Message is one of a Stream's.
type Message struct {
	Kind      Kind
	LSN       types.LSN
	Time      time.Time
	Relation  *Relation
	Relations []*Relation
	// Old and New have a reference into Data for each column, or field.Null, or Unchanged. Old has values only for the replica identity.
	Old, New []int64
	Data     field.Data
}

// Unchanged stands for a large value that an update has left as it was.
const Unchanged = field.Null - 1

// Relation is a table's shape at some point of a stream. It has the same address for as long as it stays the same.
type Relation = pglogrepl.RelationMessage

// IsIdentity reports whether a column of a Relation is part of the replica identity.
func IsIdentity(c *pglogrepl.RelationMessageColumn) bool { return c.Flags&1 != 0 }

// HasFullIdentity reports whether a relation's rows are known by all their values, which several may share.
func HasFullIdentity(r *Relation) bool { return r.ReplicaIdentity == 'f' }

// decoder reads pgoutput. It cuts rows itself, where pglogrepl would allocate for each value.
type decoder struct {
	relations map[uint32]*Relation
	message   Message
	old, new  []int64
}

func (d *decoder) decode(data []byte) (_ *Message, err error) {
	defer func() {
		// Neither pglogrepl nor cutRow checks every length.
		if r := recover(); r != nil {
			err = pgerr.New(pgerr.ProtocolViolation, "malformed message from the publisher: %v", r)
		}
	}()
	m := &d.message
	*m = Message{}
	if data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		*m = Message{Kind: Progress, LSN: types.LSN(keepalive.ServerWALEnd), Time: keepalive.ServerTime}
		return m, err
	}
	record, err := pglogrepl.ParseXLogData(data[1:])
	if err != nil {
		return nil, err
	}
	switch body := record.WALData; pglogrepl.MessageType(body[0]) {
	case pglogrepl.MessageTypeInsert:
		d.decodeChange(Insert, body)
	case pglogrepl.MessageTypeUpdate:
		d.decodeChange(Update, body)
	case pglogrepl.MessageTypeDelete:
		d.decodeChange(Delete, body)
	default:
		err = d.decodeOther(body)
	}
	return m, err
}

func (d *decoder) decodeOther(body []byte) error {
	parsed, err := pglogrepl.Parse(body)
	switch parsed := parsed.(type) {
	case *pglogrepl.BeginMessage:
		d.message = Message{Kind: Begin, LSN: types.LSN(parsed.FinalLSN), Time: parsed.CommitTime}
	case *pglogrepl.CommitMessage:
		d.message = Message{Kind: Commit, LSN: types.LSN(parsed.TransactionEndLSN), Time: parsed.CommitTime}
	case *pglogrepl.RelationMessage:
		if !reflect.DeepEqual(d.relations[parsed.RelationID], parsed) {
			lazymap.Set(&d.relations, parsed.RelationID, parsed)
		}
	case *pglogrepl.TruncateMessage:
		d.message = Message{Kind: Truncate, Relations: sliceutil.Map(parsed.RelationIDs, d.relation)}
	}
	return err
}

func (d *decoder) relation(oid uint32) *Relation {
	r := d.relations[oid]
	if r == nil {
		panic(fmt.Sprintf("relation %d has not been described", oid))
	}
	return r
}

func (d *decoder) decodeChange(kind Kind, body []byte) {
	m := &d.message
	*m = Message{Kind: kind, Relation: d.relation(binary.BigEndian.Uint32(body[1:])), Data: slices.Clip(body)}
	at := 5
	if body[at] != pglogrepl.UpdateMessageTupleTypeNew {
		d.old, at = m.cutRow(d.old[:0], at+1)
		m.Old = d.old
	} else if kind == Delete {
		panic("a delete names no row")
	}
	if kind != Delete {
		d.new, _ = m.cutRow(d.new[:0], at+1)
		m.New = d.new
	}
}

// cutRow appends the references of the row that starts somewhere in Data, and returns where it ends.
func (m *Message) cutRow(refs []int64, at int) (_ []int64, end int) {
	if int(binary.BigEndian.Uint16(m.Data[at:])) != len(m.Relation.Columns) {
		panic("a row has other columns than its relation")
	}
	at += 2
	for range m.Relation.Columns {
		kind := m.Data[at]
		at++
		switch kind {
		case pglogrepl.TupleDataTypeNull:
			refs = append(refs, field.Null)
		case pglogrepl.TupleDataTypeToast:
			refs = append(refs, Unchanged)
		case pglogrepl.TupleDataTypeText:
			value := m.Data[at+4:][:binary.BigEndian.Uint32(m.Data[at:])]
			refs = append(refs, vector.Ref(at+4, len(value)))
			at += 4 + len(value)
		default:
			panic(fmt.Sprintf("a value is of kind %q", kind))
		}
	}
	return refs, at
}
