package follow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/parse"
)

// survey is what decides whether a source can be followed. Its names are quoted.
type survey struct {
	Role           string `json:"role"`
	Database       string `json:"database"`
	WALLevel       string `json:"wal_level"`
	IsSuperuser    bool   `json:"is_superuser"`
	MayReplicate   bool   `json:"may_replicate"`
	MayCreate      bool   `json:"may_create"`
	IsStandby      bool   `json:"is_standby"`
	Slots          limit  `json:"slots"`
	Senders        limit  `json:"senders"`
	HasSlot        bool   `json:"has_slot"`
	HasPublication bool   `json:"has_publication"`
	// Unpublished are the commands, such as DELETE, that the publication leaves out.
	Unpublished []string `json:"unpublished"`
	// Tables are the publication's, or else those that it is to have.
	Tables []table `json:"tables"`
}

type limit struct {
	Max  int `json:"most"`
	Used int `json:"used"`
}

type table struct {
	Name        string `json:"name"`
	Schema      string `json:"schema"`
	IsOwned     bool   `json:"is_owned"`
	MayUse      bool   `json:"may_use"`
	MayRead     bool   `json:"may_read"`
	IsSecured   bool   `json:"is_secured"`
	IsInherited bool   `json:"is_inherited"`
	// WithoutIdentity are the table or its partitions, if they have no replica identity.
	WithoutIdentity []string `json:"nameless"`
}

// surveyQuery takes the names of the publication and the slot, and a JSON list of tables or null.
const surveyQuery = `
WITH chosen AS (
    SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_publication_tables WHERE pubname = $1
    UNION ALL
    SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE NOT EXISTS (SELECT FROM pg_publication WHERE pubname = $1) AND relkind IN ('r', 'p') AND pg_relation_is_publishable(c.oid)
        AND CASE WHEN $3::jsonb = 'null' THEN NOT relispartition
            ELSE c.oid IN (SELECT name::regclass FROM jsonb_array_elements_text($3::jsonb) name) END
)
SELECT json_build_object(
    'role', quote_ident(current_user), 'database', quote_ident(current_database()), 'wal_level', current_setting('wal_level'),
    'is_superuser', rolsuper, 'is_standby', pg_is_in_recovery(), 'may_create', has_database_privilege(current_database(), 'CREATE'),
    'slots', json_build_object('most', current_setting('max_replication_slots')::int, 'used', (SELECT count(*) FROM pg_replication_slots)),
    'senders', json_build_object('most', current_setting('max_wal_senders')::int, 'used', (SELECT count(*) FROM pg_stat_replication)),
    'has_slot', EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = $2),
    'has_publication', EXISTS (SELECT FROM pg_publication WHERE pubname = $1),
    'unpublished', (
        SELECT json_agg(command) FROM pg_publication,
            LATERAL (VALUES ('INSERT', pubinsert), ('UPDATE', pubupdate), ('DELETE', pubdelete), ('TRUNCATE', pubtruncate)) c (command, is_sent)
        WHERE pubname = $1 AND NOT is_sent),
    'tables', (
        SELECT json_agg(json_build_object(
            'name', format('%I.%I', nspname, relname), 'schema', quote_ident(nspname), 'is_owned', pg_has_role(relowner, 'USAGE'),
            'may_use', has_schema_privilege(n.oid, 'USAGE'), 'may_read', has_any_column_privilege(c.oid, 'SELECT'), 'is_secured', row_security_active(c.oid),
            'is_inherited', relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
            'nameless', (
                SELECT json_agg(format('%s.%I', l.relnamespace::regnamespace, l.relname) ORDER BY l.relname) FROM pg_class l
                WHERE l.oid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid))
                    AND l.relkind = 'r' AND l.relreplident <> 'f' AND pg_get_replica_identity_index(l.oid) IS NULL)
        ) ORDER BY nspname, relname)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE format('%I.%I', nspname, relname) IN (SELECT name FROM chosen) OR c.oid::regclass::text IN (SELECT name FROM chosen)))
FROM pg_roles WHERE rolname = current_user`

func takeSurvey(ctx context.Context, source *publisher.Source, c *publisher.Conn, o Options) (*survey, error) {
	tables, _ := json.Marshal(o.Tables) // which cannot fail
	// The user names tables as in any other session.
	if err := c.Exec(ctx, `SET search_path = "$user", public`); err != nil {
		return nil, err
	}
	s, err := publisher.QueryJSON[survey](ctx, c, surveyQuery, o.Publication, o.Name, string(tables))
	if err != nil {
		return nil, err
	}
	// Hosted servers have ways of their own to allow it, so only trying tells.
	sender, err := source.ConnectForReplication(ctx)
	s.MayReplicate = err == nil
	if s.MayReplicate {
		sender.Close()
	}
	return &s, nil
}

// problem is something that the source's administrator must change, and the SQL for it.
type problem struct {
	reason string
	remedy []string
}

// problems lists all that keeps the source from being followed.
func (s *survey) problems(o Options) []problem {
	list := slices.Concat(s.serverProblems(o), s.readProblems())
	if !s.HasPublication {
		list = append(list, s.publicationProblems(o)...)
	}
	return list
}

func newProblem(reason string, remedy ...string) problem { return problem{reason, remedy} }

// serverProblems are those of the server's settings, and of the slot.
func (s *survey) serverProblems(o Options) (list []problem) {
	// The first copy needs a slot and a sender beside the subscription's own.
	const needed = 2
	if s.WALLevel != "logical" {
		list = append(list, newProblem("wal_level is "+s.WALLevel+". Change it, and restart the server.", "ALTER SYSTEM SET wal_level = logical;"))
	}
	if s.Slots.Max < s.Slots.Used+needed {
		list = append(list, newProblem("Too few replication slots are free. Allow more, and restart the server.",
			fmt.Sprintf("ALTER SYSTEM SET max_replication_slots = %d;", s.Slots.Used+needed)))
	}
	if s.Senders.Max < s.Senders.Used+needed {
		list = append(list, newProblem("Too few WAL senders are free. Allow more, and restart the server.",
			fmt.Sprintf("ALTER SYSTEM SET max_wal_senders = %d;", s.Senders.Used+needed)))
	} else if !s.MayReplicate { // which a lack of senders would explain too
		list = append(list, newProblem("The role may not replicate.", "ALTER ROLE "+s.Role+" REPLICATION;"))
	}
	if s.HasSlot {
		list = append(list, newProblem("A slot has the subscription's name. Choose another with --name, or drop the slot if nobody uses it.",
			"SELECT pg_drop_replication_slot("+parse.QuoteLiteral(o.Name)+");"))
	}
	return list
}

// readProblems keep the role from reading every row of the tables.
func (s *survey) readProblems() (list []problem) {
	var grants []string
	for _, t := range s.Tables {
		if !t.MayUse {
			grants = append(grants, "GRANT USAGE ON SCHEMA "+t.Schema+" TO "+s.Role+";")
		}
		if !t.MayRead {
			grants = append(grants, "GRANT SELECT ON "+t.Name+" TO "+s.Role+";")
		}
	}
	if grants != nil {
		list = append(list, newProblem("The role may not read some tables.", slices.Compact(grants)...))
	}
	if slices.ContainsFunc(s.Tables, func(t table) bool { return t.IsSecured }) {
		list = append(list, newProblem("Row security hides some rows from the role.", "ALTER ROLE "+s.Role+" BYPASSRLS;"))
	}
	return list
}

// publicationProblems are those of creating the publication.
func (s *survey) publicationProblems(o Options) (list []problem) {
	var alters []string
	for _, t := range s.Tables {
		for _, name := range t.WithoutIdentity {
			alters = append(alters, "ALTER TABLE "+name+" REPLICA IDENTITY FULL;")
		}
	}
	if alters != nil {
		list = append(list, newProblem("Some tables have no replica identity, so a publication would make their UPDATE and DELETE fail. "+
			"Give each a primary key, leave it out with --table, or:", slices.Compact(alters)...))
	}
	ownsAll := !slices.ContainsFunc(s.Tables, func(t table) bool { return !t.IsOwned })
	if s.IsStandby || !s.MayCreate || !ownsAll {
		list = append(list, newProblem("This connection cannot create the publication. Have the tables' owner or a superuser do so, on the primary.",
			s.createPublication(o, o.Tables == nil)+";"))
	}
	return list
}

// warnings tell where the replica will differ from the source.
func (s *survey) warnings(o Options) (list []string) {
	if s.Unpublished != nil {
		list = append(list, fmt.Sprintf("Publication %s leaves out %s, so the tables will come to differ", o.Publication, strings.Join(s.Unpublished, " and ")))
	}
	for _, t := range s.Tables {
		if t.IsInherited {
			list = append(list, fmt.Sprintf("Table %s will have only its own rows. Those that inherit from it become tables apart", t.Name))
		}
	}
	return list
}

// createPublication takes all tables, those to come too, only if it may.
func (s *survey) createPublication(o Options, mayTakeAll bool) string {
	tables := ""
	switch {
	case o.Tables == nil && mayTakeAll:
		tables = " FOR ALL TABLES"
	case len(s.Tables) > 0:
		tables = " FOR TABLE " + strings.Join(sliceutil.Map(s.Tables, func(t table) string { return "ONLY " + t.Name }), ", ")
	}
	options := ""
	if o.History { // which a partition cannot have
		options = " WITH (publish_via_partition_root = true)"
	}
	return "CREATE PUBLICATION " + parse.QuoteAlways(o.Publication) + tables + options
}

func errProblems(list []problem) error {
	var text strings.Builder
	text.WriteString("the source cannot be followed yet, and nothing was changed")
	for _, p := range list {
		fmt.Fprintf(&text, "\n\n-- %s\n%s", p.reason, strings.Join(p.remedy, "\n"))
	}
	return errors.New(text.String())
}
