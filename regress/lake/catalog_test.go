package lake

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

// ask makes a request of the catalog, and returns the status and the body.
func (s *server) ask(method, path, authorization, form string) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.HTTPAddr().String()+path, strings.NewReader(form))
	rig.Must(s.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if name, password, isBasic := strings.Cut(authorization, ":"); isBasic {
		request.SetBasicAuth(name, password)
	} else if authorization != "" {
		request.Header.Set("Authorization", "Bearer "+authorization)
	}
	response, err := http.DefaultClient.Do(request)
	rig.Must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	rig.Must(s.t, err)
	return response.StatusCode, string(body)
}

func (s *server) expectAnswer(route, authorization string, status int, part string) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if got, body := s.ask(method, path, authorization, ""); got != status || !strings.Contains(body, part) {
		s.t.Errorf("%s as %s\ngot  %d %.300s\nwant %d %s", route, authorization, got, body, status, part)
	}
}

func TestCatalogShowsWhatTheRoleMayRead(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create role ann login password 'pw'; create schema hidden")
	s.do(`create table open (a int); create table secret (a int, b int); create table hidden.t (a int); create table keyed (a int) with (record_key = 'a');
		grant select on open, hidden.t, keyed to ann; grant select (a) on secret to ann`)
	for table, format := range map[string]string{"open": "iceberg", "secret": "iceberg", "hidden.t": "iceberg", "keyed": "hudi"} {
		s.publish(table, format)
	}
	prefix := s.do("select oid from pg_database where datname = 'postgres'")
	namespaces := " /v1/" + prefix + "/namespaces"
	const ann = "ann:pw"
	s.expectAnswer("GET /v1/config?warehouse=postgres", ann, 200, `"prefix":"`+prefix+`"`)
	s.expectAnswer("GET /v1/config?warehouse=none", ann, 404, "none")
	s.expectAnswer("GET /v1/config", "ann:wrong", 401, "NotAuthorized")
	s.expectAnswer("GET"+namespaces, "", 200, `[["hidden"],["public"]]`)
	s.expectAnswer("GET"+namespaces, ann, 200, `[["public"]]`)
	s.expectAnswer("GET"+namespaces+"/public/tables", ann, 200, `[{"namespace":["public"],"name":"open"}]`)
	s.expectAnswer("GET"+namespaces+"/public/tables/open", ann, 200, `"metadata-location":"`+s.dir+"/open/metadata/v1.metadata.json")
	s.expectAnswer("GET /v1/namespaces/public/tables", ann, 200, `"name":"open"`)
	s.expectAnswer("HEAD"+namespaces+"/public/tables/open", ann, 204, "")
	for _, unseen := range []string{"/public/tables/secret", "/public/tables/keyed", "/hidden/tables/t", "/hidden"} {
		s.expectAnswer("GET"+namespaces+unseen, ann, 404, "NoSuch")
	}
	s.expectAnswer("DELETE"+namespaces+"/public/tables/open", "", 403, "read-only")
	s.expectAnswer("GET /metrics", "", 200, "gpgo_publish_lag_seconds")

	_, body := s.ask("POST", "/v1/oauth/tokens", "", "grant_type=client_credentials&client_id=ann&client_secret=pw")
	var issued struct {
		Token string `json:"access_token"`
	}
	rig.Must(t, json.Unmarshal([]byte(body), &issued))
	s.restart()
	s.expectAnswer("GET"+namespaces+"/public/tables/open", issued.Token, 200, "v1.metadata.json")
	_, rest, _ := strings.Cut(issued.Token, "-")
	s.expectAnswer("GET"+namespaces, "10-"+rest, 401, "token")
	s.do("revoke connect on database postgres from public")
	s.expectAnswer("GET"+namespaces, issued.Token, 404, "Warehouse")
	s.do("alter role ann password 'other'; alter role postgres password 'set'")
	s.expectAnswer("GET"+namespaces, issued.Token, 401, "token")
	s.expectAnswer("GET"+namespaces, "", 401, "NotAuthorized")
}
