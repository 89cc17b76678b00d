package lake

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/storage/objstore"
)

var seed = flag.Uint64("seed", 0, "the first seed of the fault simulation")

// outage stands before a store, which it cuts off from some request on. To the store that is the publisher's crash.
type outage struct {
	*httptest.Server
	// mu is held for each request, and by whoever needs the store to stand still.
	mu sync.Mutex
	// left counts the requests until the cut, unless it is negative.
	left int
	// losesResponse lets the store carry out the first request that fails.
	losesResponse bool
}

func startOutage(t *testing.T, address string) *outage {
	o := &outage{left: -1}
	store := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	store.ErrorLog = log.New(io.Discard, "", 0)
	o.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.left != 0 {
			o.left--
			store.ServeHTTP(w, r)
			return
		}
		if o.losesResponse {
			store.ServeHTTP(httptest.NewRecorder(), r)
			o.losesResponse = false
		}
		// The client does not repeat a request that is refused in this way.
		http.Error(w, "<Error><Code>Outage</Code></Error>", http.StatusBadRequest)
	}))
	t.Cleanup(o.Close)
	return o
}

func (o *outage) cutAfter(requests int, losesResponse bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.left, o.losesResponse = requests, losesResponse
}

// simulation changes a table and publishes it through outages and restarts. Another server reads what the store then has.
type simulation struct {
	*server
	random  *rand.Rand
	outage  *outage
	reader  session
	format  string
	columns int
	// states has the digest after each commit. Readers have got one that is no older than that at seen, unless it is negative.
	states []string
	seen   int
	// snapshots has the digest of each that has been acknowledged.
	snapshots map[string]string
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for n := range uint64(rig.Scale(4, 100)) {
		format := formats[n%2]
		t.Run(fmt.Sprint(format, " ", *seed+n), func(t *testing.T) {
			t.Parallel()
			simulate(t, format, *seed+n)
		})
	}
}

func simulate(t *testing.T, format string, seed uint64) {
	address, client := rig.StartS3(t, "")
	s := &simulation{
		outage: startOutage(t, address), server: start(t), reader: start(t).session, random: rand.New(rand.NewPCG(seed, 0)), format: format,
		seen: -1, snapshots: map[string]string{},
	}
	s.useS3(s.outage.URL)
	s.reader.useS3("http://" + address)
	s.outage.cutAfter(0, false)
	s.commit(`create table t (id int, part int, n numeric(9,2)) with (record_key = 'id', partition_path = 'part', index_type = 'global_simple',
		publish = '` + format + `', publish_location = 's3://lake/t', publish_every = '1 day')`)
	const steps = 40
	for step := range steps {
		if step == steps/2 {
			s.checkSnapshots()
			s.do("alter table t set (publish_retain_for = '0')")
		}
		for range 1 + s.random.IntN(2) {
			s.commit(s.randomChange())
		}
		s.attempt()
	}

	s.outage.cutAfter(-1, false)
	s.sync("t", "truncate t")
	s.expect("select error from gpgo_published_tables", "")
	var left []string
	for o := range client.ListObjectsIter(t.Context(), "lake", minio.ListObjectsOptions{Recursive: true}) {
		left = append(left, o.Key)
	}
	for upload := range client.ListIncompleteUploads(t.Context(), "lake", "", true) {
		left = append(left, upload.Key)
	}
	// An empty table has two versions and its hint, a list, and manifests that say what was removed.
	if len(left) > 6 || strings.Contains(strings.Join(left, " "), ".parquet") {
		t.Errorf("these are left: %q", left)
	}
}

func (s *simulation) commit(change string) {
	s.do(change)
	s.states = append(s.states, s.do(digestOf("t")))
}

func (s *simulation) randomChange() string {
	n := s.random.IntN(10000)
	switch s.random.IntN(12) {
	case 0:
		return fmt.Sprintf("insert into t (id, part, n) select i, i %% 2, %d from generate_series(%[1]d, %[1]d + 4500) i", n)
	case 1:
		return "vacuum full t"
	case 2:
		s.columns++
		return fmt.Sprintf("alter table t add c%d int default %s", s.columns, []string{"null", "1"}[n%2])
	case 3, 4:
		return fmt.Sprintf("delete from t where id %% %d = 0", 2+n%40)
	case 5, 6, 7:
		return fmt.Sprintf("update t set n = n + 0.25, part = %d where id %% 50 = %d", n%3, n%50)
	}
	return fmt.Sprintf("insert into t (id, part, n) select i, i %% 3, 1 from generate_series(%d, %[1]d + 30) i", n)
}

// attempt publishes, and mostly fails on the way.
func (s *simulation) attempt() {
	s.outage.cutAfter(-1, false)
	if s.random.IntN(4) > 0 {
		s.outage.cutAfter(s.random.IntN(10<<s.random.IntN(4)), s.random.IntN(2) == 0)
	}
	_, failure := s.try("select publish_table('t')")
	if failure != nil && !strings.Contains(failure.Error(), "S3 refused") {
		s.t.Fatal(failure)
	}
	s.outage.mu.Lock()
	digest, err := s.reader.try(digestOf("read_" + s.format + "('s3://lake/t')"))
	s.outage.mu.Unlock()
	oldest := max(s.seen, 0)
	if failure == nil {
		oldest = len(s.states) - 1
	}
	switch at := slices.Index(s.states[oldest:], digest); {
	case at >= 0:
		s.seen = oldest + at
	case failure == nil || s.seen >= 0 || err == nil || !strings.Contains(err.Error(), "there is no"):
		s.t.Fatalf("after publishing (%v), a reader got %s (%v), which is none of %q", failure, digest, err, s.states[oldest:])
	}
	if failure == nil {
		s.snapshots[s.snapshotOf("t")] = digest
	}
	if s.random.IntN(5) == 0 {
		s.restart()
	}
}

func (s *simulation) checkSnapshots() {
	for snapshot, digest := range s.snapshots {
		s.reader.expect(digestOf(fmt.Sprintf("read_%s('s3://lake/t', snapshot => '%s')", s.format, snapshot)), digest)
	}
}

func TestAStoreThatHangsHoldsUpNothing(t *testing.T) {
	t.Parallel()
	address, _ := rig.StartS3(t, "")
	store := startOutage(t, address)
	s := start(t)
	s.useS3(store.URL)
	store.mu.Lock()
	s.do(`create table t (id int) with (publish = 'iceberg', publish_location = 's3://lake/t', publish_every = '1s'); create table u (id int)`)
	s.refuse("set statement_timeout = '500ms'; select publish_table('t')", "57014", "timeout")
	s.do("insert into t values (1); truncate t; alter table t add n int; insert into t values (2, 2)")
	s.do("vacuum full t")
	s.expectSame(s.publish("u", "iceberg"), "u")
	s.expect("select lag > '0' from gpgo_published_tables where tablename = 't'", "t")
	store.mu.Unlock()
	s.eventually("select * from read_iceberg('s3://lake/t')", "2|2")
}

// TestKills ends a real server while it publishes a table in which money only moves.
func TestKills(t *testing.T) {
	t.Parallel()
	dataDir, reader := t.TempDir(), start(t)
	for round := range rig.Scale(5, 100) {
		child := rig.StartChild(t, dataDir, 2)
		s := connect(t, child.URL, reader.dir)
		for _, format := range formats {
			if round == 0 {
				s.do("create table %s (id int, balance int) with (record_key = 'id'); insert into %[1]s select i, 10 from generate_series(1, 20000) i", format)
				s.publish(format, format)
			}
			s.do("alter table %s set (publish_retain_for = '0')", format)
		}
		var working sync.WaitGroup
		for _, format := range formats {
			worker := connect(t, child.URL, reader.dir)
			working.Go(func() {
				for n, err := 0, error(nil); err == nil; n++ {
					if _, err = worker.try(fmt.Sprintf("update %s set balance = balance + 2 * (id %% 2) - 1 where id %% 100 / 2 = %d", format, n%50)); err == nil {
						_, err = worker.try("select publish_table('" + format + "')")
					}
				}
			})
		}
		time.Sleep(time.Duration(100+37*round%300) * time.Millisecond)
		child.Kill()
		working.Wait()
		for _, format := range formats {
			reader.expect(fmt.Sprintf("select count(distinct id), sum(balance) from read_%s('$DIR/%[1]s')", format), "20000|200000")
		}
	}
	s := startIn(t, dataDir, reader.dir)
	for _, format := range formats {
		s.sync(format)
		s.expectSame(fmt.Sprintf("read_%s('$DIR/%[1]s')", format), format)
		s.sync(format, "truncate "+format)
		for name := range s.files(format) {
			if strings.HasSuffix(name, ".parquet") || strings.Contains(name, objstore.HiddenPrefix) {
				t.Errorf("%s is left", name)
			}
		}
	}
}
