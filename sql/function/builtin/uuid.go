package builtin

import (
	"crypto/rand"
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	register("UUIDs",
		fn("gen_random_uuid uuidv4", "A random UUID.", "uuid_extract_version(gen_random_uuid())", "4",
			kernel.F1("-> uuid", func(*row) []byte { return newUUID(4, nil) }, varying, infallible)),
		fn("uuidv7", "A UUID that sorts by the time of its making, which an interval can shift.", "uuidv7() < uuidv7('1 hour')", "t",
			kernel.F2("shift interval = 0 -> uuid", timeUUID, varying)),
		fn("uuid_extract_version", "The version of a UUID.", "uuid_extract_version(uuidv7())", "7",
			kernel.F1("uuid -> int2", func(id []byte) kernel.Maybe[int] { return kernel.If(int(id[6]>>4), id[8]>>6 == 2) }, infallible)),
		fn("uuid_extract_timestamp", "The time in a UUID of version 1 or 7.", "uuid_extract_timestamp('017f22e2-79b0-7cc3-98c4-dc0c0c07398f')", "2022-02-22 19:22:22+00",
			kernel.F1("uuid -> timestamptz", uuidTime, infallible)),
	)
}

// newUUID returns a UUID that is random after its prefix.
func newUUID(version byte, prefix []byte) []byte {
	id := make([]byte, 16)
	rand.Read(id[copy(id, prefix):])
	id[6], id[8] = version<<4|id[6]&0x0f, 0x80|id[8]&0x3f
	return id
}

// lastUUIDTick keeps the UUIDs of version 7 rising when the clock does not. A
// tick is a 4,096th of a millisecond.
var lastUUIDTick atomic.Int64

func timeUUID(r *row, shift interval) []byte {
	now := time.Now()
	tick := now.UnixMilli()<<12 | int64(now.Nanosecond())%1e6<<12/1e6
	for {
		last := lastUUIDTick.Load()
		if tick = max(tick, last+1); lastUUIDTick.CompareAndSwap(last, tick) {
			break
		}
	}
	ts := datetime.FromTime(now)
	millis := tick>>12 + (shift.AddTo(ts, r.Format().TimeZone)-ts)/1000
	return newUUID(7, binary.BigEndian.AppendUint64(nil, uint64(millis<<16|tick&0xfff)))
}

func uuidTime(id []byte) kernel.Maybe[int64] {
	head, version := binary.BigEndian.Uint64(id), id[6]>>4
	ts := int64(head>>16)*1000 - datetime.UnixEpoch*datetime.Second
	if version == 1 { // tenths of a microsecond since the Gregorian calendar began, low part first
		low, middle, high := head>>32, head>>16&0xffff, head&0xfff
		ts = int64(high<<48|middle<<32|low)/10 + datetime.DateOf(1582, 10, 15)*datetime.Day
	}
	return kernel.If(ts, id[8]>>6 == 2 && (version == 1 || version == 7))
}
