package datetime

import "encoding/binary"

// ZonedTime is a time with time zone. Its encoding is the protocol's binary form.
type ZonedTime struct {
	Clock  int64
	Offset int // seconds east of Greenwich
}

// DecodeZonedTime reads the encoding.
func DecodeZonedTime(b []byte) ZonedTime {
	return ZonedTime{int64(binary.BigEndian.Uint64(b)), -int(int32(binary.BigEndian.Uint32(b[8:])))}
}

// Append appends the encoding.
func (t ZonedTime) Append(dst []byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(t.Clock)), uint32(-t.Offset))
}

// UTC returns the time at Greenwich, which may lie outside the day.
func (t ZonedTime) UTC() int64 { return t.Clock - int64(t.Offset)*Second }
