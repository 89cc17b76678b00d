package system

import (
	"fmt"
	"net/netip"
	"reflect"
	"runtime"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/network"
)

// fact lifts a function of the session alone.
func fact[R any](result string, get func(Env) R) function.Overload {
	return kernel.F1("-> "+result, func(r *kernel.Row) R { return get(envOf(r.Call)) }, kernel.Stable)
}

// inetOf returns a host's address as a value of type inet.
func inetOf(address netip.Addr) []byte {
	address = address.Unmap()
	return network.Append(nil, netip.PrefixFrom(address, address.BitLen()))
}

func roleName(env Env, oid catalog.OID) string {
	role := env.Scope().Object(oid)
	if role == nil {
		panic(pgerr.New(pgerr.UndefinedObject, "invalid role OID: %d", oid))
	}
	return role.Head().Name
}

func currentSetting(r *kernel.Row, name string, missingOK bool) maybeText {
	value, err := envOf(r.Call).Settings().Show(name)
	if !missingOK {
		pgerr.Check(err)
	}
	return kernel.If(value, err == nil)
}

func setConfig(r *kernel.Row) string {
	if r.IsNull(0) {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name"))
	}
	env, name := envOf(r.Call), strings.Clone(r.Text(0))
	var value *string
	if !r.IsNull(1) {
		value = new(strings.Clone(r.Text(1)))
	}
	pgerr.Check(env.Set(name, value, !r.IsNull(2) && r.Bool(2)))
	return env.Settings().Get(name)
}

func schemaNames(env Env, implicit bool) []string {
	names := []string{}
	for _, schema := range env.Scope().SearchPath(implicit) {
		names = append(names, schema.Name)
	}
	return names
}

func signal(terminate bool) function.Overload {
	return kernel.F2("int4"+when(terminate, ", int8 = 0")+" -> bool", func(r *kernel.Row, pid int64) bool {
		return pgerr.Must(envOf(r.Call).Guard().Signal(uint32(pid), terminate))
	}, kernel.Volatile)
}

func init() {
	define("version", "The releases of PostgreSQL and of Greenplum that gpgo follows.", fact("text", func(Env) string {
		return fmt.Sprintf("PostgreSQL %s (Greenplum Database %s build gpgo) (gpgo) on %s-%s, compiled by %s, 64-bit",
			settings.ServerVersion, settings.GreenplumVersion, runtime.GOARCH, runtime.GOOS, runtime.Version())
	}))
	define("current_user", "The role whose privileges count.", fact("name", func(env Env) string { return roleName(env, env.Role()) }))
	define("session_user", "The role that logged in.", fact("name", func(env Env) string { return roleName(env, env.User()) }))
	define("current_database", "The session's database.", fact("name", func(env Env) string { return env.Scope().Database.Name }))
	define("current_schema", "The schema in which new objects are made.", fact("name", func(env Env) maybeText {
		names := append(schemaNames(env, false), "")
		return kernel.If(names[0], names[0] != "")
	}))
	define("current_schemas", "The search path, with its implicit schemas or without.", kernel.F2("bool -> _name", func(r *kernel.Row, implicit bool) types.Value {
		return valueOf(reflect.ValueOf(schemaNames(envOf(r.Call), implicit)), r.Result)
	}, kernel.Stable))
	define("current_setting", "A setting's value.", kernel.F3("text, bool = false -> text", currentSetting, kernel.Stable))
	define("set_config", "Changes a setting, for the session or only for the transaction.", kernel.F1("text, text, bool -> text", setConfig, kernel.Volatile, kernel.CalledOnNull))
	define("txid_current", "The transaction's number, which it gets when first asked for it.", fact("int8", func(env Env) int64 { return env.Guard().TransactionID() }))
	define("pg_current_xact_id", "txid_current, as an xid8.", fact("xid8", func(env Env) int64 { return env.Guard().TransactionID() }))
	define("current_query", "The text that the client sent.", fact("text", func(env Env) string { return env.Guard().OwnActivity().Query }))
	define("inet_server_port", "The port on which the server listens, or NULL on a Unix socket.", fact("int4", func(env Env) kernel.Maybe[int] {
		return kernel.If(pgerr.Must(strconv.Atoi(env.Settings().Get("port"))), env.Guard().OwnActivity().Address != "")
	}))
	define("inet_client_addr", "The client's address, or NULL on a Unix socket.", fact("inet", func(env Env) kernel.Maybe[[]byte] {
		address, err := netip.ParseAddrPort(env.Guard().OwnActivity().Address)
		return kernel.If(inetOf(address.Addr()), err == nil)
	}))
	define("inet_client_port", "The client's port, or NULL on a Unix socket.", fact("int4", func(env Env) kernel.Maybe[int] {
		address, err := netip.ParseAddrPort(env.Guard().OwnActivity().Address)
		return kernel.If(int(address.Port()), err == nil)
	}))
	define("pg_backend_pid", "The session's number.", fact("int4", func(env Env) int64 { return int64(env.PID()) }))
	define("pg_cancel_backend", "Cancels a session's statement.", signal(false))
	define("pg_terminate_backend", "Ends a session.", signal(true))
	define("pg_postmaster_start_time", "When the server started.", fact("timestamptz", func(env Env) int64 { return datetime.FromTime(env.Started()) }))

	define("pg_my_temp_schema", "The session's temporary schema, or 0.", fact("oid", func(env Env) int64 {
		if schema := env.Scope().Schema(catalog.TempSchemaAlias); schema != nil {
			return int64(schema.OID)
		}
		return 0
	}))
	define("pg_is_other_temp_schema", "Whether a schema holds another session's temporary objects.", kernel.F2("oid -> bool", func(r *kernel.Row, oid int64) bool {
		scope := envOf(r.Call).Scope()
		schema := catalog.Get[*catalog.Schema](scope.Catalog, catalog.OID(oid))
		return schema != nil && scope.IsOfOtherSession(schema)
	}, kernel.Stable))
}
