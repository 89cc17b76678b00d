package types

func base(oid OID, name, sqlName string, category Category, length int16, rep Rep) T {
	return T{&Def{OID: oid, Name: name, SQLName: sqlName, Class: ClassBase, Category: category, Len: length, Rep: rep}, NoMod}
}

// The built-in types.
var (
	Bool        = base(16, "bool", "boolean", CategoryBool, 1, RepInt)
	Bytea       = base(17, "bytea", "bytea", CategoryUser, -1, RepBytes)
	Int8        = base(20, "int8", "bigint", CategoryNumeric, 8, RepInt)
	Int2        = base(21, "int2", "smallint", CategoryNumeric, 2, RepInt)
	Int4        = base(23, "int4", "integer", CategoryNumeric, 4, RepInt)
	Text        = base(25, "text", "text", CategoryString, -1, RepBytes)
	Float4      = base(700, "float4", "real", CategoryNumeric, 4, RepFloat)
	Float8      = base(701, "float8", "double precision", CategoryNumeric, 8, RepFloat)
	Unknown     = base(705, "unknown", "unknown", CategoryUnknown, -2, RepBytes)
	Bpchar      = base(1042, "bpchar", "character", CategoryString, -1, RepBytes)
	Varchar     = base(1043, "varchar", "character varying", CategoryString, -1, RepBytes)
	Date        = base(1082, "date", "date", CategoryDateTime, 4, RepInt)
	Timestamp   = base(1114, "timestamp", "timestamp without time zone", CategoryDateTime, 8, RepInt)
	Timestamptz = base(1184, "timestamptz", "timestamp with time zone", CategoryDateTime, 8, RepInt)
	Interval    = base(1186, "interval", "interval", CategoryTimespan, 16, RepBytes)
	Numeric     = base(1700, "numeric", "numeric", CategoryNumeric, -1, RepDecimal)
)

// The infinities of date and of the timestamps, as PostgreSQL stores them.
const (
	DateNegInf, DateInf           = -1 << 31, 1<<31 - 1
	TimestampNegInf, TimestampInf = -1 << 63, 1<<63 - 1
)

// MicrosPerDay converts a date to a timestamp.
const MicrosPerDay = 86_400_000_000
