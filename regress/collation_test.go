package regress

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func (s *testServer) use(database string) {
	config, err := pgconn.ParseConfig(s.server.URL())
	if err != nil {
		s.Fatal(err)
	}
	config.Database = database
	_ = s.conn.Close(s.Context()) // the server ends the session anyway
	if s.conn, err = pgconn.ConnectConfig(s.Context(), config); err != nil {
		s.Fatal(err)
	}
}

// The expected values are PostgreSQL's.
func TestCollationsOutlastARestart(t *testing.T) {
	s := &testServer{T: t, dir: t.TempDir()}
	s.start()
	defer s.stop()
	s.must("CREATE DATABASE swedish TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'sv'")
	s.must("CREATE DATABASE american TEMPLATE template0 LOCALE 'en_US.UTF-8'")
	s.use("swedish")
	s.must(`CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE DOMAIN german AS text COLLATE "de-x-icu";
		CREATE TABLE t (plain text, own german, reset german COLLATE "default", bytes text COLLATE "C", loose text COLLATE ci UNIQUE, label name);
		INSERT INTO t SELECT w, w, w, w, w, w FROM unnest(ARRAY['äpple', 'Zebra', 'bil']) w`)
	for range 2 {
		s.use("swedish")
		for query, want := range map[string]string{
			"SELECT string_agg(plain, ' ' ORDER BY plain) FROM t":                             "bil Zebra äpple",
			"SELECT string_agg(own, ' ' ORDER BY own) FROM t":                                 "äpple bil Zebra",
			"SELECT string_agg(reset, ' ' ORDER BY reset) FROM t":                             "bil Zebra äpple",
			"SELECT string_agg(bytes, ' ' ORDER BY bytes) FROM t":                             "Zebra bil äpple",
			"SELECT concat_ws(' ', min(plain), min(label::text), min(bytes || plain)) FROM t": "bil Zebra ZebraZebra",
			"SELECT plain FROM t WHERE loose = 'ZEBRA' AND plain > 'a'":                       "Zebra",
			"SELECT upper('ß')": "SS",
			"SELECT concat_ws(' ', datlocprovider, datlocale) FROM pg_database WHERE datname ~ 'sw'": "i sv",
		} {
			if got := s.must(query); got != want {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
		s.use("american")
		if got, want := s.must("SELECT unnest(ARRAY['De Luca', 'delacroix', 'Dean']) ORDER BY 1"), "Dean\ndelacroix\nDe Luca"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		s.stop()
		s.start()
	}
}
