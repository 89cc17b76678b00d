package types

import (
	"maps"
	"slices"
)

// The built-in types. Each line gives the type's OID and its array's.
var (
	Bool = define(16, 1000, Def{Name: "bool", SQLName: "boolean", Category: CategoryBool, Preferred: true, Len: 1, Codec: boolCodec})

	Int2   = define(21, 1005, Def{Name: "int2", SQLName: "smallint", Category: CategoryNumeric, Len: 2, Codec: intCodec("smallint", 2)})
	Int4   = define(23, 1007, Def{Name: "int4", SQLName: "integer", Category: CategoryNumeric, Len: 4, Codec: intCodec("integer", 4)})
	Int8   = define(20, 1016, Def{Name: "int8", SQLName: "bigint", Category: CategoryNumeric, Len: 8, Codec: intCodec("bigint", 8)})
	Float4 = define(700, 1021, Def{Name: "float4", SQLName: "real", Category: CategoryNumeric, Len: 4, Rep: RepFloat, Codec: floatCodec("real", 32)})
	Float8 = define(701, 1022, Def{
		Name: "float8", SQLName: "double precision", Category: CategoryNumeric, Preferred: true, Len: 8, Rep: RepFloat,
		Codec: floatCodec("double precision", 64),
	})
	Numeric = define(1700, 1231, Def{
		Name: "numeric", Category: CategoryNumeric, Len: -1, Rep: RepDecimal,
		Codec: numericCodec, Modifier: numericModifier, Key: numericKey,
	})

	Text    = define(25, 1009, Def{Name: "text", Category: CategoryString, Preferred: true, Len: -1, Rep: RepBytes, Codec: textCodec})
	Varchar = define(1043, 1015, Def{
		Name: "varchar", SQLName: "character varying", Category: CategoryString, Len: -1, Rep: RepBytes,
		Codec: textCodec, Modifier: lengthModifier("varchar", "character varying", false),
	})
	Bpchar = define(1042, 1014, Def{
		Name: "bpchar", SQLName: "character", Category: CategoryString, Len: -1, Rep: RepBytes,
		Codec: textCodec, Modifier: lengthModifier("char", "character", true), Key: bpcharKey,
	})
	Name   = define(19, 1003, Def{Name: "name", Category: CategoryString, Len: 64, Rep: RepBytes, Codec: nameCodec})
	Char   = define(18, 1002, Def{Name: "char", SQLName: `"char"`, Category: CategoryInternal, Len: 1, Codec: charCodec})
	Bytea  = define(17, 1001, Def{Name: "bytea", Category: CategoryUser, Len: -1, Rep: RepBytes, Codec: byteaCodec})
	Bit    = define(1560, 1561, Def{Name: "bit", Category: CategoryBitString, Len: -1, Rep: RepBytes, Codec: bitsCodec, Modifier: bitsModifier("bit", "bit", true)})
	Varbit = define(1562, 1563, Def{
		Name: "varbit", SQLName: "bit varying", Category: CategoryBitString, Preferred: true, Len: -1, Rep: RepBytes,
		Codec: bitsCodec, Modifier: bitsModifier("varbit", "bit varying", false),
	})
	UUID     = define(2950, 2951, Def{Name: "uuid", Category: CategoryUser, Len: 16, Rep: RepBytes, Codec: uuidCodec})
	JSON     = define(114, 199, Def{Name: "json", Category: CategoryUser, Len: -1, Rep: RepBytes, Codec: jsonCodec, Incomparable: true})
	JSONB    = define(3802, 3807, Def{Name: "jsonb", Category: CategoryUser, Len: -1, Rep: RepBytes, Codec: versionedText(parseJSONB), Key: jsonbKey})
	JSONPath = define(4072, 4073, Def{Name: "jsonpath", Category: CategoryUser, Len: -1, Rep: RepBytes, Codec: versionedText(parseJSONPath), Incomparable: true})

	Date = define(1082, 1182, Def{Name: "date", Category: CategoryDateTime, Len: 4, Codec: dateCodec})
	Time = define(1083, 1183, Def{
		Name: "time", SQLName: "time without time zone", Category: CategoryDateTime, Len: 8,
		Codec: timeCodec, Modifier: precisionModifier("time(%d) without time zone", roundMicros),
	})
	Timetz = define(1266, 1270, Def{
		Name: "timetz", SQLName: "time with time zone", Category: CategoryDateTime, Len: 12, Rep: RepBytes,
		Codec: timetzCodec, Modifier: precisionModifier("time(%d) with time zone", roundZonedTime), Key: timetzKey,
	})
	Timestamp = define(1114, 1115, Def{
		Name: "timestamp", SQLName: "timestamp without time zone", Category: CategoryDateTime, Len: 8,
		Codec: timestampCodec(false), Modifier: precisionModifier("timestamp(%d) without time zone", roundMicros),
	})
	Timestamptz = define(1184, 1185, Def{
		Name: "timestamptz", SQLName: "timestamp with time zone", Category: CategoryDateTime, Preferred: true, Len: 8,
		Codec: timestampCodec(true), Modifier: precisionModifier("timestamp(%d) with time zone", roundMicros),
	})
	Interval = define(1186, 1187, Def{
		Name: "interval", Category: CategoryTimespan, Preferred: true, Len: 16, Rep: RepBytes,
		Codec: intervalCodec, Modifier: intervalModifier, Key: intervalKey,
	})
)

// The types of the system catalogs.
var (
	Oid          = define(26, 1028, Def{Name: "oid", Category: CategoryNumeric, Preferred: true, Len: 4, Codec: oidCodec("oid")})
	Xid          = define(28, 1011, Def{Name: "xid", Category: CategoryUser, Len: 4, Codec: oidCodec("xid")})
	Xid8         = define(5069, 271, Def{Name: "xid8", Category: CategoryUser, Len: 8, Codec: intCodec("xid8", 8)})
	Tid          = define(27, 1010, Def{Name: "tid", Category: CategoryUser, Len: 6, Codec: tidCodec})
	Regproc      = objectName(24, 1008, "regproc")
	Regprocedure = objectName(2202, 2207, "regprocedure")
	Regoper      = objectName(2203, 2208, "regoper")
	Regoperator  = objectName(2204, 2209, "regoperator")
	Regclass     = objectName(2205, 2210, "regclass")
	Regtype      = objectName(2206, 2211, "regtype")
	Regnamespace = objectName(4089, 4090, "regnamespace")
	Regrole      = objectName(4096, 4097, "regrole")
	Regcollation = objectName(4191, 4192, "regcollation")
	Int2Vector   = define(22, 1006, vectorOf("int2vector", Int2))
	OidVector    = define(30, 1013, vectorOf("oidvector", Oid))
	// ACLItem is held as its text, such as alice=r/postgres.
	ACLItem = define(1033, 1034, Def{Name: "aclitem", Category: CategoryUser, Len: 16, Rep: RepBytes, Codec: textCodec})
	// Refcursor is the name of a cursor.
	Refcursor = define(1790, 2201, Def{Name: "refcursor", Category: CategoryUser, Len: -1, Rep: RepBytes, Codec: textCodec, Incomparable: true})
	NodeTree  = define(194, 0, Def{Name: "pg_node_tree", Category: CategoryInternal, Len: -1, Rep: RepBytes, Codec: textCodec})
)

// The pseudo-types, which no column can have.
var (
	Unknown = define(705, 0, Def{Name: "unknown", Class: ClassPseudo, Category: CategoryUnknown, Len: -2, Rep: RepBytes, Codec: textCodec})
	Void    = define(2278, 0, Def{Name: "void", Class: ClassPseudo, Category: CategoryPseudo, Len: 4, Codec: voidCodec, Incomparable: true})
	Cstring = define(2275, 1263, Def{Name: "cstring", Class: ClassPseudo, Category: CategoryPseudo, Len: -2, Rep: RepBytes, Codec: textCodec})
	// Record stands for any row type. Values have the type that RecordOf makes, or else are Shapeless.
	Record = define(recordOID, recordArrayOID, Def{Name: "record", Class: ClassPseudo, Category: CategoryPseudo, Len: -1, Rep: RepBytes, Codec: shapelessCodec()})

	// No value has these types, but tools that read pg_type and pg_proc look for them.
	Internal     = placeholder(2281, 0, "internal")
	Trigger      = placeholder(2279, 0, "trigger")
	EventTrigger = placeholder(3838, 0, "event_trigger")
	DDLCommand   = placeholder(32, 0, "pg_ddl_command")
	_            = placeholder(269, 0, "table_am_handler")
	_            = placeholder(325, 0, "index_am_handler")
	_            = placeholder(2280, 0, "language_handler")
	_            = placeholder(3115, 0, "fdw_handler")
	_            = placeholder(3310, 0, "tsm_handler")

	Any                   = placeholder(2276, 0, "any")
	AnyArray              = placeholder(2277, 0, "anyarray")
	AnyElement            = placeholder(2283, 0, "anyelement")
	AnyNonArray           = placeholder(2776, 0, "anynonarray")
	AnyEnum               = placeholder(3500, 0, "anyenum")
	AnyCompatible         = placeholder(5077, 0, "anycompatible")
	AnyCompatibleArray    = placeholder(5078, 0, "anycompatiblearray")
	AnyCompatibleNonArray = placeholder(5079, 0, "anycompatiblenonarray")

	AnyRange                = placeholder(3831, 0, "anyrange")
	AnyMultirange           = placeholder(4537, 0, "anymultirange")
	AnyCompatibleRange      = placeholder(5080, 0, "anycompatiblerange")
	AnyCompatibleMultirange = placeholder(4538, 0, "anycompatiblemultirange")
)

var (
	byOID  = map[OID]T{}
	byName = map[string]T{}
)

func define(oid, arrayOID OID, def Def) T {
	def.OID = oid
	return register(New(def, arrayOID))
}

func register(t T) T {
	for _, d := range []*Def{t.Def, t.Array} {
		if d != nil {
			byOID[d.OID], byName[d.Name] = T{d, NoMod}, T{d, NoMod}
		}
	}
	return t
}

// DefineInExtension adds the built-in type of an extension. Its OIDs are part of the data format,
// and lie between 15000 and the first of a user's. Call it only while packages are initialized.
func DefineInExtension(extension string, oid, arrayOID OID, def Def) T {
	def.Extension = extension
	return define(oid, arrayOID, def)
}

func objectName(oid, arrayOID OID, name string) T {
	return define(oid, arrayOID, Def{Name: name, Category: CategoryNumeric, Len: 4, Codec: objectNameCodec(oid)})
}

func placeholder(oid, arrayOID OID, name string) T {
	return define(oid, arrayOID, Def{Name: name, Class: ClassPseudo, Category: CategoryPseudo, Len: -1, Rep: RepBytes, Codec: placeholderCodec(name)})
}

// ByName finds a built-in type by its name in pg_type, such as int4 or _text.
func ByName(name string) (T, bool) {
	t, ok := byName[name]
	return t, ok
}

// ByNames is ByName for several, all of which must be known.
func ByNames(names []string) (ts []T, ok bool) {
	for _, name := range names {
		t, ok := byName[name]
		if !ok {
			return nil, false
		}
		ts = append(ts, t)
	}
	return ts, true
}

// ByOID finds a built-in type.
func ByOID(oid OID) (T, bool) {
	t, ok := byOID[oid]
	return t, ok
}

// Builtins returns the built-in types and their arrays, in the order of their OIDs.
func Builtins() []T {
	return slices.SortedFunc(maps.Values(byOID), func(a, b T) int { return int(a.OID) - int(b.OID) })
}

// IsMissing reports whether name is a type that PostgreSQL has and gpgo lacks.
func IsMissing(name string) bool { return slices.Contains(missing, name) }

var missing = []string{"line", "lseg", "path", "polygon", "circle", "cid", "pg_lsn", "pg_snapshot", "txid_snapshot"}
