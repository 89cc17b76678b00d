package files

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/regress/rig"
)

// linkTo makes the server named other, which is that of a session. The mapping has the given options.
func (s session) linkTo(other session, mapping string) {
	config, err := pgconn.ParseConfig(other.url)
	rig.Must(s.t, err)
	s.do(fmt.Sprintf(`create extension postgres_fdw;
		create server other foreign data wrapper postgres_fdw options (host '%s', port '%d', dbname '%s');
		create user mapping for public server other options (%s)`, config.Host, config.Port, config.Database, mapping))
}

func TestForeignTableOnAnotherGpgo(t *testing.T) {
	s, other := start(t), startAlone(t)
	other.do(`create user guest password 'it''s \ secret'; create table t as select g as id, 'n' || g as name from generate_series(1, 5000) g;
		grant select, insert on t to guest`)
	s.linkTo(other, `user 'guest', password 'it''s \ secret'`)
	s.do("import foreign schema public from server other into public; create user plain; grant all on t to plain")
	plain := s.as("plain")
	plain.do("insert into t values (0, 'zero')")
	plain.expect("select count(*), min(name) from t where id in (0, 7, 9999)", "2|n7")

	s.do("alter user mapping for public server other options (set password 'wrong')")
	plain.refuse("table t", "08001", "password authentication failed")
	s.do("alter user mapping for public server other options (set user 'postgres')")
	plain.refuse("table t", "2F003", "does not request a password")
}
