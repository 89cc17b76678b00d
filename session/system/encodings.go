package system

import (
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types/charset"
)

func init() {
	define("pg_client_encoding", "The client's encoding.", fact("name", func(env Env) string { return env.Settings().Get("client_encoding") }))
	define("getdatabaseencoding", "UTF8.", fact("name", func(Env) string { return charset.Name(charset.UTF8) }))
	define("pg_encoding_to_char", "An encoding's name.", kernel.F1("int4 -> name", charset.Name))
	define("pg_char_to_encoding", "An encoding's number, or -1.", kernel.F1("name -> int4", charset.Number))
}
