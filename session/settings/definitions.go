package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/charset"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// ServerVersion is the release of PostgreSQL that gpgo follows, and tells clients that it is.
const ServerVersion = "17.6"

// The settings that the session itself reads or guards.
const (
	Role                 = "role"
	SessionAuthorization = "session_authorization"
	IsSuperuser          = "is_superuser"
	Isolation            = "transaction_isolation"
	ReadOnly             = "transaction_read_only"
	LogSlow              = "log_min_duration_statement"
	Deferrable           = "transaction_deferrable"
)

var isolationLevels = []string{"read committed", "read uncommitted", "repeatable read", "serializable"}

// MessageLevels lists the values of client_min_messages, lowest first.
var MessageLevels = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error"}

var definitions = withPostgres(slices.Concat(effective, facts, unchangeable, accepted()))

// effective are the settings that change what gpgo does.
var effective = []*Definition{
	choice("gpgo.motion", "auto", "redistribute", "broadcast").planned().doc("Forces how a join's rows move, where there is a choice.").
		then(func(v *Values, value string) { v.Motion = value }),
	text("gpgo.disabled_rules", "").list(false).check(parseDisabledRules).planned().doc("Switches off rules of the optimizer, by name."),
	boolean("enable_seqscan", "on").planned().doc("If off, has the planner take any index that serves, whatever it costs.").
		then(func(v *Values, value string) { v.AvoidScans = value == "off" }),
	integer("gp_interconnect_queue_depth", "8", "", 1, 4096).doc("Sets the number of batches that a motion's queue holds.").
		then(func(v *Values, value string) { v.QueueDepth, _ = strconv.Atoi(value) }),
	boolean("gpgo.track_statements", "on").doc("Measures statements for pg_stat_statements, their history and their progress.").
		then(func(v *Values, value string) { v.TracksStatements = value == "on" }),
	boolean("gpgo.portable_dump", "off").planned().doc("Hides the table options that PostgreSQL would refuse."),

	timeout("statement_timeout", func(v *Values) *time.Duration { return &v.StatementTimeout }).doc("Cancels a statement that runs longer."),
	timeout("lock_timeout", func(v *Values) *time.Duration { return &v.LockTimeout }).doc("Cancels a statement that waits longer for a lock."),
	timeout("transaction_timeout", func(v *Values) *time.Duration { return &v.TransactionTimeout }).doc("Ends a session whose transaction lasts longer."),
	timeout("idle_session_timeout", func(v *Values) *time.Duration { return &v.IdleTimeout }).doc("Ends a session that is idle for longer."),
	timeout("idle_in_transaction_session_timeout", func(v *Values) *time.Duration { return &v.IdleInTransactionTimeout }).
		doc("Ends a session that is idle for longer within a transaction."),

	timeout(LogSlow, func(v *Values) *time.Duration { return &v.SlowStatement }).forSuperusers().doc("Logs statements that take at least this long; -1 logs none."),

	choice("default_"+Isolation, isolationLevels...).doc("Sets the isolation level of each new transaction."),
	boolean("default_"+ReadOnly, "off").reported().doc("Makes each new transaction read-only."),
	choice(Isolation, isolationLevels...).doc("Sets the current transaction's isolation level.").then(func(v *Values, value string) { v.Isolation = value }),
	boolean(ReadOnly, "off").doc("Makes the current transaction read-only.").then(func(v *Values, value string) { v.ReadOnly = value == "on" }),
	text(Role, "none").doc("Sets the current role."),
	text(SessionAuthorization, "").reported().doc("Sets the session's role."),

	text("search_path", `"$user", public`).list(true).planned().doc("Sets the schemas in which unqualified names are looked up.").check(searchPath),
	text("TimeZone", "UTC").reported().planned().doc("Sets the time zone of input and output.").check(timeZone),
	text("DateStyle", "ISO, MDY").list(false).reported().planned().doc("Sets the format of dates and times.").check(dateStyle),
	choice("IntervalStyle", "postgres", "postgres_verbose", "sql_standard", "iso_8601").reported().planned().doc("Sets the format of intervals.").
		then(func(v *Values, value string) { v.Format.IntervalStyle, _ = datetime.ParseIntervalStyle(value) }),
	integer("extra_float_digits", "1", "", -15, 3).planned().doc("Sets the digits that floats print with; above zero, the shortest exact form.").
		then(func(v *Values, value string) { v.Format.ExtraFloatDigits, _ = strconv.Atoi(value) }),
	choice("bytea_output", "hex", "escape").planned().doc("Sets the format of bytea.").
		then(func(v *Values, value string) { v.Format.EscapeBytea = value == "escape" }),
	choice("xmloption", "content", "document").planned().doc("Sets whether XML input must be a document.").
		then(func(v *Values, value string) { v.Format.XMLDocument = value == "document" }),
	choice("xmlbinary", "base64", "hex").planned().doc("Sets how bytea is written in XML.").
		then(func(v *Values, value string) { v.Format.XMLHex = value == "hex" }),
	text("default_text_search_config", "pg_catalog.english").planned().doc("Sets the configuration of text search functions that are given none.").check(searchConfig),
	text("client_encoding", "UTF8").reported().planned().doc("Names the client's encoding. SQL_ASCII passes UTF-8 as it is.").check(clientEncoding),
	text("application_name", "").reported().doc("Names the client in pg_stat_activity."),
	choice("client_min_messages", append([]string{"notice"}, MessageLevels...)...).doc("Sets the least level of the messages that the client gets."),
	choice("session_replication_role", "origin", "replica", "local").forSuperusers().planned().
		doc("Says which triggers fire. As a replica, the session fires no ordinary ones, and checks no foreign key.").
		then(func(v *Values, value string) { v.Replica = value == "replica" }),
	boolean("check_function_bodies", "on").doc("Checks a function's body when it is created."),
	fraction("pg_trgm.similarity_threshold", "0.3", 0, 1).doc("Sets the least similarity that the operator % accepts."),
	fraction("pg_trgm.word_similarity_threshold", "0.6", 0, 1).doc("Does so for <% and %>."),
	fraction("pg_trgm.strict_word_similarity_threshold", "0.5", 0, 1).doc("Does so for <<% and %>>."),
	boolean("plpgsql.check_asserts", "on").doc("Checks the conditions of ASSERT."),
	boolean("plpgsql.print_strict_params", "off").doc("Shows a statement's variables in the error of INTO STRICT."),
	text("plpgsql.extra_warnings", "none").list(false).check(extraChecks).doc("Lists the doubtful things in a body that draw a warning."),
	text("plpgsql.extra_errors", "none").list(false).check(extraChecks).doc("Lists those that are an error."),
	choice("plpgsql.variable_conflict", "error", "use_variable", "use_column").forSuperusers().
		doc("Says what a name means that both a variable and a column have."),
	integer("temp_file_limit", "-1", "kB", -1, math.MaxInt32).forSuperusers().doc("Limits the size of a transaction's temporary files; -1 does not.").
		then(func(v *Values, value string) {
			kB, _ := scaled(value, "kB")
			v.TempFileLimit = max(int64(kB)<<10, -1)
		}),
	boolean("row_security", "on").doc("If off, refuses a statement whose rows a policy would limit."),
	text("restrict_nonsystem_relation_kind", "").list(false).doc("Refuses access to users' relations of the listed kinds.").check(restrictedKinds),
	boolean("gp_create_table_random_default_distribution", "off").doc("Distributes a table without a key or a DISTRIBUTED clause randomly.").
		then(func(v *Values, value string) { v.RandomByDefault = value == "on" }),
}

// GreenplumVersion is the release whose syntax and catalogs gpgo follows.
const GreenplumVersion = "6.24.3"

// facts describe the server.
var facts = []*Definition{
	fixed("server_version", ServerVersion).reported(),
	fixed("server_version_num", "170006"),
	fixed("gp_server_version", GreenplumVersion+" build gpgo"),
	fixed("gp_server_version_num", "62403"),
	fixed("gp_session_id", "-1"),
	fixed("server_encoding", "UTF8").reported(),
	fixed("integer_datetimes", "on").reported(),
	fixed("in_hot_standby", "off").reported(),
	fixed(IsSuperuser, "off").reported(),
	fixed("max_identifier_length", strconv.Itoa(types.MaxNameLen)),
	fixed("max_index_keys", "32"),
	fixed("max_function_args", "100"),
	fixed("max_connections", "0"),
	fixed("max_prepared_transactions", "0"),
	fixed("block_size", "8192"),
	fixed("listen_addresses", ""),
	fixed("port", "0"),
	fixed("unix_socket_directories", ""),
	boolean("ssl", "off").internal(),
	fixed("fsync", "on"),
	fixed("data_checksums", "on"),
	fixed("autovacuum", "on"),
	choice("wal_level", "minimal", "replica", "logical").internal(),
	choice("archive_mode", "off", "on", "always").internal(),
	fixed("hot_standby", "off"),
	fixed("max_wal_senders", "0"),
	fixed("max_replication_slots", "0"),
	fixed("superuser_reserved_connections", "0"),
	fixed("shared_preload_libraries", ""),
	fixed("track_commit_timestamp", "off"),
	fixed("cluster_name", ""),
	fixed("lc_collate", "C"),
	fixed("lc_ctype", "C.UTF-8"),
	fixed("gpgo.memory_limit", "0").doc("Shows the server's memory limit, in bytes."),
	fixed("gpgo.segments", "0").doc("Shows the number of segments."),
}

// unchangeable are the settings whose other values would change an answer, a limit or a privilege.
var unchangeable = []*Definition{
	boolean("standard_conforming_strings", "on").reported().only(),
	boolean("array_nulls", "on").only(),
	boolean("transform_null_equals", "off").only(),
	boolean("default_with_oids", "off").only(),
	boolean("quote_all_identifiers", "off").only(),
	choice("password_encryption", "scram-sha-256", "md5").only(),
	count("scram_iterations", "4096").only(),
	text("createrole_self_grant", "").only(),
	text("seed", "unavailable").only(),
	choice("backslash_quote", "safe_encoding", "on", "off").only("on"),
	text("timezone_abbreviations", "Default").only(),
	text("default_table_access_method", "heap").only("ao_row", "ao_column"),
	count("gin_fuzzy_search_limit", "0").only(),
	integer("max_stack_depth", "2MB", "kB", 100, math.MaxInt32).only(),
	boolean("track_activities", "on").only(),
	boolean("exit_on_error", "off").only(),
	boolean("ignore_checksum_failure", "off").only(),
	boolean("zero_damaged_pages", "off").only(),
	text("local_preload_libraries", "").only(),
	text("session_preload_libraries", "").only(),

	// These locales name months and mark decimals as C does. Each has its own currency sign.
	locale("lc_messages", "en"),
	locale("lc_time", "en_US"),
	locale("lc_numeric", "en_US"),
	locale("lc_monetary"),

	text("gp_role", "dispatch").only(),
	text("gp_session_role", "dispatch").only(),
	boolean("dml_ignore_target_partition_check", "off").only(),
	boolean("gp_select_invisible", "off").only(),
	boolean("gp_allow_date_field_width_5digits", "off").only(),
	boolean("gp_recursive_cte", "on").only(),
	count("gp_max_slices", "0").only(),
	count("gp_max_partition_level", "0").only(),
	count("gp_initial_bad_row_limit", "0").only(),
	count("gp_workfile_limit_files_per_query", "0").only(),
	noLimit("gp_workfile_limit_per_query"),
	noLimit("gp_workfile_limit_per_segment"),
	noLimit("gp_vmem_limit_per_query"),
	noLimit("gp_vmem_protect_limit"),
	noLimit("gp_max_plan_size"),
}

// accepted returns the settings without an effect that postgres.txt lacks, or has in another form.
func accepted() []*Definition {
	return []*Definition{
		boolean("optimizer", "off"), boolean("enable_groupagg", "on"), boolean("enable_parallel", "on"), boolean("jit", "off"),
		boolean("allow_system_table_mods", "off").forSuperusers(), // Greenplum's dumps set it. Changing a catalog still fails.
		integer("statement_mem", "125MB", "kB", -1, math.MaxInt32), integer("max_statement_mem", "2000MB", "kB", -1, math.MaxInt32),
		integer("vacuum_cost_delay", "0", "ms", 0, math.MaxInt32), count("ssl_renegotiation_limit", "0"),
		text("log_min_messages", "warning"), text("log_min_error_statement", "error"), text("log_error_verbosity", "default"),
		text("track_functions", "none"), text("stats_fetch_consistency", "cache"),
	}
}

func searchPath(d *Definition, v *Values, value string) (string, error) {
	var ok bool
	if v.SearchPath, ok = parse.SplitNames(value, ','); !ok {
		return "", d.invalid(value).Detail("List syntax is invalid.")
	}
	return value, nil
}

func restrictedKinds(d *Definition, v *Values, value string) (string, error) {
	kinds, ok := parse.SplitNames(value, ',')
	if !ok || slices.ContainsFunc(kinds, func(kind string) bool { return kind != "view" && kind != "foreign-table" }) {
		return "", d.invalid(value)
	}
	v.RestrictsViews = slices.Contains(kinds, "view")
	return value, nil
}

func extraChecks(d *Definition, _ *Values, value string) (string, error) {
	checks, ok := parse.SplitNames(value, ',')
	known := []string{"shadowed_variables", "too_many_rows", "strict_multi_assignment"}
	if len(checks) == 1 {
		known = append(known, "all", "none")
	}
	if !ok || slices.ContainsFunc(checks, func(check string) bool { return !slices.Contains(known, check) }) {
		return "", d.invalid(value)
	}
	return strings.Join(checks, ", "), nil
}

func timeZone(d *Definition, v *Values, value string) (string, error) {
	zone, err := datetime.ParseZone(value)
	if err != nil {
		return "", d.invalid(value)
	}
	v.Format.TimeZone = zone
	return zone.String(), nil
}

func searchConfig(d *Definition, v *Values, value string) (string, error) {
	oid, err := tsearch.Configurations.Lookup(value)
	if pgerr.Is(err, pgerr.UndefinedObject) {
		return "", d.invalid(value)
	}
	if err != nil {
		return "", err
	}
	name, _ := tsearch.Configurations.Name(oid)
	v.Format.SearchConfig = "pg_catalog." + name
	return v.Format.SearchConfig, nil
}

func dateStyle(d *Definition, v *Values, value string) (string, error) {
	style, err := v.Format.DateStyle.With(value)
	if err != nil {
		return "", d.invalid(value)
	}
	v.Format.DateStyle = style
	return style.String(), nil
}

func clientEncoding(d *Definition, v *Values, value string) (_ string, err error) {
	number := charset.Number(value)
	if number < 0 {
		return "", d.invalid(value)
	}
	v.Format.ClientEncoding, err = charset.Find(value)
	return charset.Name(number), err
}
