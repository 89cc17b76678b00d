package files

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/gpgo/gpgo/load"
	"github.com/gpgo/gpgo/regress/rig"
)

var weed = flag.String("weed", "", "the program of SeaweedFS, to run it in place of gofakes3")

// proxy stands before a server, and does harm on request.
type proxy struct {
	*httptest.Server
	// sent counts the bytes of the responses' bodies.
	sent atomic.Int64

	mu   sync.Mutex
	harm func(*http.Request) harm
}

type harm int

const (
	noHarm harm = iota
	// slowDown answers 503, hangUp not at all, and cutShort with half of the body.
	slowDown
	hangUp
	cutShort
)

func startProxy(t *testing.T, next http.Handler) *proxy {
	p := new(proxy)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		chosen := p.choose(r)
		switch chosen {
		case slowDown:
			_, _ = io.Copy(io.Discard, r.Body)
			http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
			return
		case hangUp:
			panic(http.ErrAbortHandler)
		default:
		}
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		for name, values := range whole.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(whole.Code)
		body := whole.Body.Bytes()
		if chosen == cutShort && len(body) > 0 {
			_, _ = w.Write(body[:len(body)/2])
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}
		p.sent.Add(int64(len(body)))
		_, _ = w.Write(body)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *proxy) choose(r *http.Request) harm {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.harm == nil {
		return noHarm
	}
	return p.harm(r)
}

func (p *proxy) set(choose func(*http.Request) harm) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.harm = choose
}

// everyOther harms the first and then every other request of each kind for each object, in each way in turn.
func everyOther() func(*http.Request) harm {
	seen := map[string]int{}
	total := 0
	return func(r *http.Request) harm {
		kind := r.Method + r.URL.Path + r.Header.Get("Range")
		seen[kind]++
		if seen[kind]%2 == 0 {
			return noHarm
		}
		total++
		if r.Method != http.MethodGet {
			return []harm{slowDown, hangUp}[total%2]
		}
		return []harm{cutShort, slowDown, hangUp}[total%3]
	}
}

func (s session) useS3() (*proxy, *minio.Client) {
	address, client := rig.StartS3(s.t, *weed)
	p := startProxy(s.t, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
	s.do(fmt.Sprintf(`create server lake foreign data wrapper s3 options (endpoint '%s', region 'us-east-1');
		create user mapping for postgres server lake options (access_key_id '%s', secret_access_key '%s')`, p.URL, rig.S3KeyID, rig.S3SecretKey))
	return p, client
}

func put(t *testing.T, client *minio.Client, key, content string) {
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if _, err := client.PutObject(t.Context(), "lake", key, strings.NewReader(content), int64(len(content)), options); err != nil {
		t.Error(err)
	}
}

const sampleRows = "select i as id, md5(i::text) as digest, i / 100000 as part from generate_series(1, 270000) i"

func TestS3SurvivesFailedAndCutResponses(t *testing.T) {
	s := start(t)
	p, _ := s.useS3()
	s.do("create table t as " + sampleRows + "; create table back (like t)")
	p.set(everyOther())
	// The file of CSV takes two parts.
	s.do("copy t to 's3://lake/t.csv' (format csv, header); copy t to 's3://lake/p' (format parquet, partition_by part)")
	s.expectSame("select * from read_csv('s3://lake/t.csv')", "table t")
	s.expectSame("select * from read_parquet('s3://lake/p/*/*.parquet')", "table t")
	s.do("copy back from 's3://lake/t.csv' (format csv, header)")
	s.expectSame("table back", "table t")

	s.do(`create writable external table w (id int) location ('s3://lake/out/day') format 'csv'; insert into w values (1); insert into w values (2);
		create external table e (id int) location ('s3://lake/out/d') format 'csv'`)
	s.expect("table e", "1; 2")
}

func TestS3Failures(t *testing.T) {
	s := start(t)
	p, client := s.useS3()
	s.refuse("select * from read_csv('s3://lake/nothing*')", "58P01")
	s.refuse("select * from read_csv('s3://lake/nothing')", "58P01")

	// The second file of a folder cannot be completed, so the first must go again.
	p.set(func(r *http.Request) harm {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && strings.Contains(r.URL.Path, "k=2") {
			return slowDown
		}
		return noHarm
	})
	s.refuse("copy (select i, i as k from generate_series(1, 2) i) to 's3://lake/p' (partition_by k)", "58030")
	s.refuse("select * from read_csv('s3://lake/p')", "58P01")

	// The upload is completed, and only the response is lost.
	var completions atomic.Int32
	p.set(func(r *http.Request) harm {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && completions.Add(1) == 1 {
			return cutShort
		}
		return noHarm
	})
	s.do("copy (select 7 as n) to 's3://lake/once.csv' (header)")
	s.expect("select * from read_csv('s3://lake/once.csv')", "7")

	// An object changes between the survey and the scan.
	put(t, client, "f.csv", "n\n1\n")
	gets := 0
	p.set(func(r *http.Request) harm {
		if r.Method == http.MethodGet {
			if gets++; gets == 2 {
				put(t, client, "f.csv", "n\n2\n")
			}
		}
		return noHarm
	})
	s.refuse("select * from read_csv('s3://lake/f.csv')", "changed while it was being read")

	if *weed != "" { // gofakes3 checks no signature
		s.do("alter user mapping for postgres server lake options (set secret_access_key 'wrong')")
		s.refuse("select * from read_csv('s3://lake/f.csv')", "42501")
	}
}

func TestS3TakesTheEnvironment(t *testing.T) {
	address, client := rig.StartS3(t, *weed)
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://"+address)
	t.Setenv("AWS_REGION", "us-east-1")
	t.Setenv("AWS_ACCESS_KEY_ID", rig.S3KeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", rig.S3SecretKey)
	t.Setenv("AWS_SESSION_TOKEN", "")
	put(t, client, "sales/year=2025/a b+c.csv", "n\n1\n")
	s := startAlone(t)
	_, err := load.Files(t.Context(), s.PgConn, []string{"s3://lake/sales/"}, load.Options{})
	rig.Must(t, err)
	s.expect("table sales union all select * from read_csv('s3://lake/sales')", "1|2025; 1|2025")
}

func TestS3ListingsArePaged(t *testing.T) {
	s := start(t)
	_, client := s.useS3()
	const files = 1005
	for i := range files {
		content := ""
		if i%100 == 4 {
			content = "n\n1\n"
		}
		put(t, client, fmt.Sprintf("many/%04d.csv", i), content)
	}
	s.expect("select count(*), max(filename) from read_csv('s3://lake/many')", "11|s3://lake/many/1004.csv")
}

func TestCredentialsAreShownToNoOther(t *testing.T) {
	s := start(t)
	_, client := s.useS3()
	put(t, client, "f.csv", "n\n1\n")
	s.do(`create role other in role pg_read_server_files; grant usage on foreign server lake to other;
		create view v as select * from read_csv('s3://lake/f.csv'); grant select on v to other`)
	other := s.as("other")
	other.expect("table v", "1")
	other.refuse("select * from read_csv('s3://lake/f.csv')", "user mapping not found")
	other.refuse("table pg_user_mapping", "42501")
	other.refuse("create user mapping for public server lake", "42501")
	other.refuse("alter user mapping for postgres server lake options (drop access_key_id)", "42501")
	other.refuse("create server mine foreign data wrapper s3", "42501")
	for _, query := range []string{"table pg_user_mappings", "table pg_foreign_server", "explain (analyze, verbose) table v", "table pg_stat_activity"} {
		if shown := other.do(query); strings.Contains(shown, rig.S3SecretKey) || strings.Contains(shown, rig.S3KeyID) {
			t.Errorf("%s shows %s", query, shown)
		}
	}
	other.do(fmt.Sprintf("create user mapping for current_user server lake options (access_key_id '%s', secret_access_key '%s')", rig.S3KeyID, rig.S3SecretKey))
	other.expect("select * from read_csv('s3://lake/f.csv')", "1")
	other.expect("select usename from pg_user_mappings where umoptions is not null", "other")

	s.refuse("drop role other", "2BP01")
	s.refuse("drop server lake", "2BP01")
	s.expect("drop owned by other; drop role other; select usename from pg_user_mappings", "postgres")
	s.expect("drop server lake cascade; select count(*) from pg_foreign_server", "0")
}

func TestRemoteParquetIsReadInPart(t *testing.T) {
	s := start(t)
	s.do("copy (" + sampleRows + ") to '$DIR/f.parquet' (format parquet); create table keys as select 270000 as id")
	size := int64(len(s.read("f.parquet")))
	p := startProxy(t, http.FileServer(http.Dir(s.dir)))
	from := " from read_parquet('" + p.URL + "/f.parquet')"
	for _, c := range []struct {
		query, want string
		percent     int64
	}{
		{"select count(*)" + from, "270000", 1},
		{"select max(id)" + from, "270000", 15},
		{"select length(digest)" + from + " where id = 270000", "32", 20},
		{"select length(digest)" + from + " join keys using (id)", "32", 20},
	} {
		p.sent.Store(0)
		if s.expect(c.query, c.want); p.sent.Load() > size*c.percent/100 {
			t.Errorf("%s fetched %d of %d bytes", c.query, p.sent.Load(), size)
		}
	}
	p.set(everyOther())
	s.expectSame("select *"+from, sampleRows)
}

func TestWebServers(t *testing.T) {
	s := start(t)
	s.do("copy (select 1 as n) to '$DIR/f.parquet' (format parquet)")
	parquet := s.read("f.parquet")
	// This one takes no ranges.
	p := startProxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/f.csv":
			_, _ = io.WriteString(w, "n\n1\n2\n3\n")
		case "/f.parquet":
			_, _ = io.Copy(w, bytes.NewBufferString(parquet))
		default:
			http.NotFound(w, r)
		}
	}))
	s.expect("select sum(n), min(filename) from read_csv('"+p.URL+"/f.csv?token=hidden')", "6|"+p.URL+"/f.csv")
	s.expect("select * from read_parquet('"+p.URL+"/f.parquet')", "1")
	s.expect("create external web table e (n int) location ('"+p.URL+"/f.csv') format 'csv' (header); select sum(n) from e", "6")
	if _, err := s.rows("select * from read_csv('" + p.URL + "/missing?token=hidden')"); !strings.Contains(inFull(err), "58P01") || strings.Contains(inFull(err), "hidden") {
		t.Errorf("a missing file gave %s", inFull(err))
	}
	s.refuse("copy (select 1) to '"+p.URL+"/f.csv'", "0A000")
	p.set(func(*http.Request) harm { return cutShort })
	s.refuse("table e", "cut short")
}

func TestAResumedReadTakesOnlyItsRange(t *testing.T) {
	s := start(t)
	content := lines(1000, func(i int) string { return fmt.Sprint(i) })
	p := startProxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Range"), "bytes=0-") { // as another server behind the same name might
			r.Header.Del("Range")
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}))
	p.set(func(r *http.Request) harm {
		if r.Header.Get("Range") == fmt.Sprint("bytes=0-", len(content)-1) {
			return cutShort
		}
		return noHarm
	})
	s.do("create table t (n text)")
	s.refuse("copy t from '"+p.URL+"/f'", "changed while it was being read")
}
