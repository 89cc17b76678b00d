package regress

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestClientEncoding(t *testing.T) { checkClientEncoding(t, pgregress.Scratch(3)) }

func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// checkClientEncoding sends text by every way in WIN1252, where \x80 is the euro's sign and \x81 is no character.
func checkClientEncoding(t *testing.T, target pgregress.Target) {
	const text = "\x80 caf\xe9"
	ctx := t.Context()
	same := func(what string, got []byte, want string) {
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	fails := func(what string, err error, code string) {
		if sqlState(err) != code {
			t.Errorf("%s: got %v, want %s", what, err, code)
		}
	}
	rig.Must(t, target.WithDatabase(ctx, func(config *pgconn.Config) error {
		config = config.Copy()
		config.RuntimeParams["client_encoding"] = "windows-1252"
		config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { same("notice", []byte(n.Message), text) }
		config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { same("notification", []byte(n.Payload), text) }
		conn, err := pgconn.ConnectConfig(ctx, config)
		rig.Must(t, err)
		defer conn.Close(ctx)
		last := func(sql string) *pgconn.Result {
			results, err := conn.Exec(ctx, sql).ReadAll()
			rig.Must(t, err)
			return results[len(results)-1]
		}
		same("name", []byte(conn.ParameterStatus("client_encoding")), "WIN1252")

		last("create type mood as enum ('" + text + "'); create table t (\xe9 text, j jsonb, m mood, a text[], b bytea)")
		last(`insert into t values ('` + text + `', '"` + text + `"', '` + text + `', '{"` + text + `"}', '\xe9')`)
		last("listen c; notify c, '" + text + "'; do $$ begin raise notice '" + text + "'; end $$")
		for _, format := range []string{"text", "csv", "binary"} {
			var data bytes.Buffer
			_, err := conn.CopyTo(ctx, &data, "copy (table t limit 1) to stdout (format "+format+")")
			rig.Must(t, err)
			if strings.Count(data.String(), text) != 4 {
				t.Errorf("COPY as %s gave %q", format, data.String())
			}
			_, err = conn.CopyFrom(ctx, &data, "copy t from stdin (format "+format+")")
			rig.Must(t, err)
		}
		for _, format := range [][]int16{{0}, {1}} {
			result := conn.ExecParams(ctx, "insert into t (\xe9) values ($1) returning \xe9", [][]byte{[]byte(text)}, nil, format, format).Read()
			rig.Must(t, result.Err)
			same("parameter", result.Rows[0][0], text)
			same("column", []byte(result.FieldDescriptions[0].Name), "\xe9")
			fails("parameter", conn.ExecParams(ctx, "select $1::text", [][]byte{{0x81}}, nil, format, nil).Read().Err, "22P05")
			fails("result", conn.ExecParams(ctx, "select chr(1071)", nil, nil, nil, format).Read().Err, "22P05")
		}
		fails("query", conn.Exec(ctx, "select '\x81'").Close(), "22P05")
		_, err = conn.CopyFrom(ctx, strings.NewReader("\x81\n"), "copy t (\xe9) from stdin")
		fails("COPY", err, "22P05")
		if err := conn.Exec(ctx, "select '"+text+"'::int").Close(); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %q", err)
		}

		last("begin; set client_encoding = utf8")
		stored := last("select count(*), string_agg(distinct é, ''), string_agg(distinct concat(j, m, a, b), '') from t")
		same("stored", bytes.Join(stored.Rows[0], []byte("|")), `6|€ café|"€ café"€ café{"€ café"}\xe9`)
		last("rollback")
		same("after a rollback", last("select chr(8364)").Rows[0][0], "\x80")
		return nil
	}))
}
