package lock

// Mode is the strength of a lock, numbered as in PostgreSQL.
type Mode uint8

// The modes of a lock on an object.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// The modes of a lock on a row, which conflict as these four do.
const (
	ForKeyShare    = AccessShare
	ForShare       = RowShare
	ForNoKeyUpdate = Exclusive
	ForUpdate      = AccessExclusive
)

// modeSet is a set of modes.
type modeSet uint16

func setOf(list ...Mode) (set modeSet) {
	for _, m := range list {
		set |= 1 << m
	}
	return set
}

var conflicts = [...]modeSet{
	AccessShare:          setOf(AccessExclusive),
	RowShare:             setOf(Exclusive, AccessExclusive),
	RowExclusive:         setOf(Share, ShareRowExclusive, Exclusive, AccessExclusive),
	ShareUpdateExclusive: setOf(ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive, AccessExclusive),
	Share:                setOf(RowExclusive, ShareUpdateExclusive, ShareRowExclusive, Exclusive, AccessExclusive),
	ShareRowExclusive:    ^setOf(AccessShare, RowShare),
	Exclusive:            ^setOf(AccessShare),
	AccessExclusive:      ^setOf(),
}

// WaitPolicy is what a request does about a lock that another owner holds.
type WaitPolicy uint8

// The policies.
const (
	Wait WaitPolicy = iota
	NoWait
	SkipLocked // only for rows
)
