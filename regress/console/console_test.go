package console

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

type site struct {
	*testing.T
	url   string
	admin *pgx.Conn
}

func start(t *testing.T, config gpgo.Config) *site {
	config.Segments, config.HTTP, config.SocketDirs = 3, "127.0.0.1:0", []string{}
	server, err := gpgo.Start(config)
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, server.Close()) })
	s := &site{T: t, url: "http://" + server.HTTPAddr().String(), admin: rig.Connect(t, server.URL())}
	s.exec("create role ann login password 'secret'; create table private as select 'hidden' as word")
	return s
}

func (s *site) exec(sql string) {
	s.Helper()
	rig.Must(s, s.admin.PgConn().Exec(s.Context(), sql).Close())
}

// post returns the status and the body of the answer. The headers are pairs of a name and a value.
func (s *site) post(path, token, body string, headers ...string) (int, string) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, s.url+"/api/"+path, strings.NewReader(body))
	rig.Must(s, err)
	request.Header.Set("Authorization", "Bearer "+token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	rig.Must(s, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	rig.Must(s, err)
	return response.StatusCode, string(answer)
}

func (s *site) expect(path, token, body string, status int, part string, headers ...string) {
	s.Helper()
	if got, answer := s.post(path, token, body, headers...); got != status || !strings.Contains(answer, part) {
		s.Errorf("%s %s %v\ngave %d %s\nand not %d with %s", path, body, headers, got, answer, status, part)
	}
}

const annsLogin = `{"role": "ann", "password": "secret", "database": "postgres"}`

func (s *site) logIn() string {
	s.Helper()
	_, body := s.post("login", "", annsLogin)
	var answer struct{ Token string }
	if rig.Must(s, json.Unmarshal([]byte(body), &answer)); answer.Token == "" {
		s.Fatal(body)
	}
	return answer.Token
}

func TestLoggingInFollowsTheProtocolsRules(t *testing.T) {
	s := start(t, gpgo.Config{})
	s.expect("login", "", `{"role": "ann", "password": "guess"}`, 403, "password is wrong")
	s.expect("login", "", `{"role": "nobody"}`, 403, "password is wrong")
	s.expect("query", "", `{"sql": "select 1"}`, 401, "Log in")
	s.exec("revoke connect on database postgres from public")
	s.expect("login", "", annsLogin, 422, "permission denied for database")
	s.exec("grant connect on database postgres to ann")

	token := s.logIn()
	s.expect("logout", token, "{}", 200, "")
	s.expect("run", token, `{"sql": "select 1"}`, 401, "Log in")
	token = s.logIn()
	s.exec("alter role ann nologin")
	s.expect("query", token, `{"sql": "select 1"}`, 401, "Log in")
	s.exec("alter role ann login")
	token = s.logIn()
	s.exec("alter role ann password 'changed'")
	s.expect("query", token, `{"sql": "select 1"}`, 401, "Log in")
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := start(t, gpgo.Config{})
	token := s.logIn()
	for path, body := range map[string]string{"login": annsLogin, "run": `{"sql": "select 1"}`} {
		s.expect(path, token, body, 200, "", "Sec-Fetch-Site", "same-origin")
		s.expect(path, token, body, 403, "", "Sec-Fetch-Site", "cross-site")
		s.expect(path, token, body, 403, "", "Sec-Fetch-Site", "same-site")
		s.expect(path, token, body, 403, "", "Origin", "http://other.example")
		s.expect(path, token, body, 421, "localhost", "Host", "rebound.example", "Sec-Fetch-Site", "same-origin")
	}
}

func TestEveryActionIsTheRolesOwn(t *testing.T) {
	s := start(t, gpgo.Config{})
	token := s.logIn()
	s.expect("query", token, `{"sql": "select current_user, host(inet_client_addr())"}`, 200, `{"current_user":"ann","host":"127.0.0.1"}`)
	s.expect("query", token, `{"sql": "table public.private"}`, 422, "42501")
	s.expect("run", token, `{"sql": "table private"}`, 200, "42501")

	s.expect("upload?name=../../*.csv", token, "word\nadded\n", 200, "")
	s.expect("load", token, `{"schema": "public", "table": "private"}`, 422, "permission denied")
	s.exec("grant create on schema public to ann")
	s.expect("load", token, `{"schema": "public", "table": "a\"; drop table private; --", "header": "yes"}`, 200, `"rows":1`)
	s.exec(`table private; table "a""; drop table private; --"`)
}

func TestALostSessionRunsNothing(t *testing.T) {
	s := start(t, gpgo.Config{})
	token := s.logIn()
	s.expect("run", token, `{"sql": "begin"}`, 200, `"transaction":"T"`)
	s.expect("run", token, `{"sql": "select 1"}`, 200, `"transaction":"T"`)
	s.exec("select pg_terminate_backend(pid, 10000) from pg_stat_activity where usename = 'ann'")
	if _, answer := s.post("run", token, `{"sql": "select 1"}`); strings.Contains(answer, `"tag"`) || !strings.Contains(answer, `"error"`) {
		t.Errorf("a statement ran outside its transaction: %s", answer)
	}
	s.expect("run", token, `{"sql": "select 1"}`, 200, `"transaction":"I"`)
	s.expect("query", token, `{"sql": "select 1 as n"}`, 200, `[{"n":1}]`)
	s.expect("run", token, `{"sql": "create temp table t (n int); copy t from stdin"}`, 200, "Data page")
}
