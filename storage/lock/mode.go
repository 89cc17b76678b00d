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

// InPartition returns the mode in which a table is locked for whoever locks one of its partitions in m.
// It conflicts as m does, but not with another such mode: the partitions' own locks settle that.
func (m Mode) InPartition() Mode { return m + AccessExclusive }

// plain is the inverse of InPartition, and leaves other modes as they are.
func (m Mode) plain() Mode { return (m-1)%AccessExclusive + 1 }

// modeSet is a set of modes.
type modeSet uint32

func setOf(list ...Mode) (set modeSet) {
	for _, m := range list {
		set |= 1 << m
	}
	return set
}

const plainModes modeSet = 1<<(AccessExclusive+1) - 1<<AccessShare

var plainConflicts = [...]modeSet{
	AccessShare:          setOf(AccessExclusive),
	RowShare:             setOf(Exclusive, AccessExclusive),
	RowExclusive:         setOf(Share, ShareRowExclusive, Exclusive, AccessExclusive),
	ShareUpdateExclusive: setOf(ShareUpdateExclusive, Share, ShareRowExclusive, Exclusive, AccessExclusive),
	Share:                setOf(RowExclusive, ShareUpdateExclusive, ShareRowExclusive, Exclusive, AccessExclusive),
	ShareRowExclusive:    plainModes &^ setOf(AccessShare, RowShare),
	Exclusive:            plainModes &^ setOf(AccessShare),
	AccessExclusive:      plainModes,
}

// conflicts returns the modes that no other owner may hold beside m.
func (m Mode) conflicts() modeSet {
	set := plainConflicts[m.plain()]
	if m == m.plain() {
		set |= set << AccessExclusive
	}
	return set
}

// WaitPolicy is what a request does about a lock that another owner holds.
type WaitPolicy uint8

// The policies.
const (
	Wait WaitPolicy = iota
	NoWait
	SkipLocked // only for rows
)
