package session_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

// heard returns the payloads that a listener gets before the payload "end".
func heard(t *testing.T, listener *pgx.Conn) (payloads []string) {
	t.Helper()
	for {
		n, err := listener.WaitForNotification(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if n.Payload == "end" {
			return payloads
		}
		payloads = append(payloads, n.Payload)
	}
}

func TestNotificationsFollowCommits(t *testing.T) {
	server := rig.Start(t, gpgo.Config{})
	listener := connect(t, server, "listen jobs; listen dropped; unlisten dropped")
	connect(t, server, `begin; notify jobs, 'first'; notify jobs, 'first'; notify dropped, 'unheard';
		savepoint s; notify jobs, 'undone'; rollback to s;
		do $$ begin perform pg_notify('jobs', 'handled'); raise 'no'; exception when others then notify jobs, 'second'; end $$; commit;
		begin; notify jobs, 'rolled back'; rollback; notify jobs, 'end'`)
	if got := heard(t, listener); !slices.Equal(got, []string{"first", "second"}) {
		t.Errorf("the listener heard %q", got)
	}
	if got := firstColumn(t, listener, "select pg_listening_channels()"); !slices.Equal(got, []string{"jobs"}) {
		t.Errorf("the listener's channels are %q", got)
	}
}

func TestNotificationsStayInTheirDatabase(t *testing.T) {
	server := rig.Start(t, gpgo.Config{})
	connect(t, server, "create database other")
	listener := connect(t, server, "listen jobs")
	connect(t, server+"?dbname=other", "notify jobs, 'foreign'")
	connect(t, server, "notify jobs, 'end'")
	if got := heard(t, listener); got != nil {
		t.Errorf("the listener heard %q", got)
	}
}

func TestChangesOfViewsAndKeyedTablesAreAnnounced(t *testing.T) {
	server := rig.Start(t, gpgo.Config{})
	listener := connect(t, server, `create table plain (n int); create table keyed (id int) with (record_key = 'id');
		create incremental materialized view total as select sum(n) from plain`)
	if _, err := listener.Exec(t.Context(), "listen gpgo_changes"); err != nil {
		t.Fatal(err)
	}
	connect(t, server, "begin; insert into plain values (1); commit; begin; insert into keyed values (1); commit; notify gpgo_changes, 'end'")
	if got := heard(t, listener); !slices.Equal(got, []string{"public.total", "public.keyed"}) {
		t.Errorf("the listener heard %q", got)
	}
}
