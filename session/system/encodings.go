package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function/kernel"
)

// encodings are PostgreSQL's, in the order of their numbers. gpgo stores only UTF8.
var encodings = strings.Fields(`SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL
	LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252
	ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8 WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004`)

const utf8Encoding = 6

var encodingAliases = map[string]string{"UNICODE": "UTF8", "ISO88591": "LATIN1", "ISO88592": "LATIN2", "ISO885915": "LATIN9", "SHIFTJIS": "SJIS"}

func encodingName(number int64) string {
	if number < 0 || number >= int64(len(encodings)) {
		return ""
	}
	return encodings[number]
}

func encodingNumber(name string) int64 {
	bare := strings.NewReplacer("_", "", "-", "", " ", "", "WINDOWS", "WIN").Replace
	name = bare(strings.ToUpper(name))
	return int64(slices.IndexFunc(encodings, func(known string) bool { return bare(known) == name || known == encodingAliases[name] }))
}

func init() {
	define("pg_client_encoding", "The client's encoding.", fact("name", func(env Env) string { return env.Settings().Get("client_encoding") }))
	define("getdatabaseencoding", "UTF8.", fact("name", func(Env) string { return encodings[utf8Encoding] }))
	define("pg_encoding_to_char", "An encoding's name.", kernel.F1("int4 -> name", encodingName))
	define("pg_char_to_encoding", "An encoding's number, or -1.", kernel.F1("name -> int4", encodingNumber))
}
