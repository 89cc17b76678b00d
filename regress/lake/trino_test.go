package lake

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/big"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/regress/rig"
	trinosource "github.com/gpgo/gpgo/source/trino"
)

// make test-lake gives these.
var (
	trinoHome = flag.String("trino", "", "the environment that has conda-forge's trino-server")
	tpchScale = flag.String("tpch", "", "the scale of TPC-H on Trino, if it is to run")
)

// cluster is a coordinator and two workers of Trino, with these catalogs:
//
//	gpgo      the server's published tables, through its REST catalog
//	iceberg   tables that Trino writes below s3://lake/trino, as delta does
//	hudi      tables that hive has declared
type cluster struct {
	t   *testing.T
	url string
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func startTrino(s *server, s3 string) *cluster {
	t := s.t
	s.do("create role trino login password 'pw' in role pg_read_all_data")
	ports := []int{freePort(t), freePort(t), freePort(t)}
	c := &cluster{t: t, url: fmt.Sprint("http://127.0.0.1:", ports[0])}
	storage := fmt.Sprintf("hive.s3.endpoint=%s\nhive.s3.region=us-east-1\nhive.s3.path-style-access=true\nhive.s3.aws-access-key=%s\nhive.s3.aws-secret-key=%s\n",
		s3, rig.S3KeyID, rig.S3SecretKey)
	metastore := storage + "hive.metastore.catalog.dir=file://" + s.dir + "/metastore\n"
	published := trinosource.Catalog{URL: "http://" + s.HTTPAddr().String(), Database: "postgres", Role: "trino", S3Endpoint: s3, S3Keys: true}
	for i, port := range ports {
		node := filepath.Join(s.dir, fmt.Sprint("trino", i))
		for name, content := range map[string]string{
			"jvm.config":      "-Xmx3G\n-XX:+ExitOnOutOfMemoryError\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n-XX:ReservedCodeCacheSize=256M\n-Djdk.attach.allowAttachSelf=true\n-Dfile.encoding=UTF-8\n-Duser.timezone=UTC\n",
			"node.properties": fmt.Sprintf("node.environment=test\nnode.id=node%d\nnode.internal-address=127.0.0.1\nnode.bind-ip=127.0.0.1\n", i),
			"config.properties": fmt.Sprintf("coordinator=%t\nhttp-server.http.port=%d\ndiscovery.uri=%s\nhttp-server.log.enabled=false\n", i == 0, port, c.url) +
				"node-scheduler.include-coordinator=false\nplugin.dir=" + filepath.Join(s.dir, "plugins") + "\n",
			"catalog/gpgo.properties":    published.Properties(),
			"catalog/iceberg.properties": "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\n" + metastore,
			"catalog/delta.properties":   "connector.name=delta_lake\nhive.metastore=file\ndelta.enable-non-concurrent-writes=true\n" + metastore,
			"catalog/hive.properties":    "connector.name=hive\nhive.metastore=file\nhive.allow-register-partition-procedure=true\n" + metastore,
			"catalog/hudi.properties":    "connector.name=hudi\nhive.metastore=file\n" + metastore,
		} {
			s.write(filepath.Join(filepath.Base(node), "etc", name), content)
		}
		c.launch(node, filepath.Join(s.dir, "plugins"))
	}
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(time.Second) {
		rows, err := c.query("select count(*) from system.runtime.nodes where state = 'active'")
		if err == nil && rows[0][0] == "3" {
			return c
		} else if time.Now().After(deadline) || t.Failed() {
			t.Fatal("Trino did not start: ", err)
		}
	}
}

// launch runs a node with only the plugins that it needs, since loading all takes minutes.
func (c *cluster) launch(node, plugins string) {
	home := filepath.Join(*trinoHome, "opt", "trino-server")
	rig.Must(c.t, os.MkdirAll(plugins, 0o755))
	for _, plugin := range []string{"iceberg", "delta-lake", "hive", "hudi"} {
		if err := os.Symlink(filepath.Join(home, "plugin", plugin), filepath.Join(plugins, plugin)); !errors.Is(err, fs.ErrExist) {
			rig.Must(c.t, err)
		}
	}
	command := exec.CommandContext(c.t.Context(), "python3", filepath.Join(home, "bin", "launcher.py"), "run", "--etc-dir", filepath.Join(node, "etc"), "--data-dir", node)
	command.Env = append(os.Environ(), "PATH="+filepath.Join(*trinoHome, "lib", "jvm", "bin")+":"+os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true")
	command.Env = append(command.Env, trinosource.PasswordVariable+"=pw", "AWS_ACCESS_KEY_ID="+rig.S3KeyID, "AWS_SECRET_ACCESS_KEY="+rig.S3SecretKey)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	rig.Must(c.t, command.Start())
	var running sync.WaitGroup
	running.Go(func() {
		if err := command.Wait(); c.t.Context().Err() == nil { // the end of the test kills it
			c.t.Errorf("Trino ended: %v\n%s", err, output.Bytes()[max(output.Len()-4000, 0):])
		}
	})
	c.t.Cleanup(running.Wait)
}

// query returns rows of texts, in which NULL is empty.
func (c *cluster) query(sql string) (rows [][]string, _ error) {
	for method, url := http.MethodPost, c.url+"/v1/statement"; url != ""; method, sql = http.MethodGet, "" {
		request, err := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(sql))
		rig.Must(c.t, err)
		request.Header = http.Header{
			"X-Trino-User": {"test"}, "X-Trino-Catalog": {"gpgo"}, "X-Trino-Schema": {"public"}, "X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"},
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		var page struct {
			NextURI string
			Data    [][]json.RawMessage
			Error   *struct{ Message string }
		}
		if err := errors.Join(json.NewDecoder(response.Body).Decode(&page), response.Body.Close()); err != nil {
			return nil, err
		} else if page.Error != nil {
			return nil, errors.New(page.Error.Message)
		}
		for _, row := range page.Data {
			rows = append(rows, sliceutil.Map(row, func(value json.RawMessage) (text string) {
				if json.Unmarshal(value, &text) != nil {
					return string(value)
				}
				return text
			}))
		}
		url = page.NextURI
	}
	return rows, nil
}

// do runs statements, and returns the last one's rows as session.do does.
func (c *cluster) do(statements ...string) string {
	c.t.Helper()
	var rows [][]string
	for _, sql := range statements {
		var err error
		if rows, err = c.query(sql); err != nil {
			c.t.Errorf("%s: %v", sql, err)
		}
	}
	return strings.Join(sliceutil.Map(rows, func(row []string) string { return strings.Join(row, "|") }), "; ")
}

func TestTrino(t *testing.T) {
	s := startWith(t, trinoHome)
	address, _ := rig.StartS3(t, *weed)
	s.useS3("http://" + address)
	trino := startTrino(s, "http://"+address)
	trino.do("create schema hive.own")
	run := func(name string, step func(*server, *cluster)) {
		t.Run(name, func(t *testing.T) {
			own := *s
			own.t = t
			step(&own, &cluster{t: t, url: trino.url})
		})
	}
	run("Query", gpgoQueriesTrino)
	run("ReadsIceberg", trinoReadsIceberg)
	run("ReadsHudi", trinoReadsHudi)
	run("Writes", trinoWrites)
	if *tpchScale != "" {
		run("TPCH", trinoRunsTPCH)
	}
}

// publishToS3 publishes a table at s3://lake/NAME.
func (s session) publishToS3(table, format string) {
	s.do("alter table %s set (publish = '%s', publish_location = 's3://lake/%[1]s')", table, format)
	s.sync(table)
}

func trinoReadsIceberg(s *server, trino *cluster) {
	s.do(everyType)
	s.publishToS3("every_type", "iceberg")
	const plain = "id, small, big, price, wide, words, short, padded, day, uid, doc, span, address, feeling, counts[1], tags[1]"
	s.expect("select "+plain+" from every_type where id <> 2 order by id", trino.do("select "+plain+" from every_type where id <> 2 order by id"))
	const others = "select yes, f4, f8, free, to_hex(bytes), at, instant from every_type where id = 1"
	if got := trino.do(others); got != "true|1.5|-2.25E100|1.125|00FF|2026-01-02 03:04:05.678901|1999-12-31 23:59:59.000000 UTC" {
		s.t.Errorf("%s gave %s", others, got)
	}

	s.do(`create table parted (id int, at timestamptz, "Region" text, n int) partition by range (at);
		create table p1 partition of parted for values from ('2026-01-01') to ('2026-02-01') partition by hash (id);
		create table p1a partition of p1 for values with (modulus 2, remainder 0); create table p1b partition of p1 for values with (modulus 2, remainder 1);
		create table p2 partition of parted default;
		insert into parted select i, timestamptz '2025-12-01' + i * interval '10 min', 'r' || i % 3, 0 from generate_series(1, 20000) i`)
	s.publishToS3("parted", "iceberg")
	first := s.snapshotOf("parted")
	for _, change := range []string{
		"update parted set n = 1 where id % 50 = 0", "delete from parted where id % 70 = 0", `alter table parted rename "Region" to place`,
		"alter table parted alter n type bigint", "alter table parted drop place; alter table parted add place text; update parted set place = 'x' where id = 5001",
	} {
		s.sync("parted", change)
		for _, condition := range []string{"true", "id = 5001", "at >= timestamp '2026-01-31 23:00:00'"} {
			query := "select count(*), sum(id), sum(n) from parted where " + condition
			s.expect(query, trino.do(query))
		}
	}
	s.expect("select count(place), 20000 from parted", trino.do("select count(place), (select count(*) from parted for version as of "+first+") from parted"))
	if _, err := trino.query("drop table parted"); err == nil {
		s.t.Error("Trino dropped a table")
	}
}

// trinoReadsHudi declares the table as Hudi's own tool for that does, as a table of Hive's with Hudi's input format.
func trinoReadsHudi(s *server, trino *cluster) {
	s.do(`create table trips (id int, fare numeric(9,2), day date, city text) with (record_key = 'id', partition_path = 'city', index_type = 'global_simple');
		insert into trips select i, i / 4.0, date '2026-01-01' + i % 9, 'c' || i % 2 from generate_series(1, 9000) i`)
	s.publishToS3("trips", "hudi")
	trino.do(`create table hive.own.trips (_hoodie_commit_time varchar, _hoodie_record_key varchar, id int, fare decimal(9,2), day date, city varchar)
		with (format = 'PARQUET', external_location = 's3://lake/trips', partitioned_by = array['city'])`,
		"call hive.system.register_partition('own', 'trips', array['city'], array['c0'], 's3://lake/trips/c0')",
		"call hive.system.register_partition('own', 'trips', array['city'], array['c1'], 's3://lake/trips/c1')")
	// Trino cannot say that itself, so it is written into its metastore.
	const definition = "metastore/own/trips/.trinoSchema"
	declared, err := os.ReadFile(filepath.Join(s.dir, definition))
	rig.Must(s.t, errors.Join(err, os.RemoveAll(filepath.Join(s.dir, "metastore/own/trips/..trinoSchema.crc"))))
	s.write(definition, regexp.MustCompile(`"storageFormat" *: *"PARQUET"`).ReplaceAllString(string(declared), `"originalStorageFormat": {
		"serde": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe", "inputFormat": "org.apache.hudi.hadoop.HoodieParquetInputFormat",
		"outputFormat": "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"}`))
	for _, change := range []string{"select", "insert into trips values (1, 0, null, 'c0'), (0, 5, null, 'c1')", "delete from trips where id % 10 = 3", "vacuum full trips"} {
		s.sync("trips", change)
		const query = "select city, count(*), sum(fare), max(day), max(_hoodie_commit_time), min(_hoodie_record_key) from %s group by 1 order by 1"
		s.expect(fmt.Sprintf(query, "trips"), trino.do(fmt.Sprintf(query, "hudi.own.trips")))
	}
}

func trinoWrites(s *server, trino *cluster) {
	const rows = `select i as id, 'c' || cast(i % 3 as varchar) as city, date '1969-10-01' + i / 10 * interval '1' day as day, cast(i / 8e0 as decimal(20,3)) as fare,
		cast(timestamp '2026-01-01 00:00:00.123 UTC' + i * interval '1' minute as timestamp(PRECISION) with time zone) as at,
		cast(row(i, 'x') as row(a int, b varchar)) as nested from unnest(sequence(1, 3000)) t(i)`
	for format, c := range map[string]struct {
		precision, options string
		changes            []string
	}{
		"iceberg": {"6", "partitioning = array['month(day)', 'bucket(id, 2)']", []string{
			"alter table %s set properties partitioning = array['truncate(city, 1)', 'day(at)', 'truncate(id, 2000)']",
			"alter table %s alter column fare set data type decimal(25,3)",
		}},
		"delta": {"3", "partitioned_by = array['city'], column_mapping_mode = 'id', checkpoint_interval = 3", nil},
	} {
		table, location := format+".own.by_"+format, "s3://lake/trino/"+format
		trino.do(fmt.Sprintf("create table %s with (location = '%s', %s) as %s", table, location, c.options, strings.Replace(rows, "PRECISION", c.precision, 1)))
		for _, change := range append(c.changes,
			"delete from %s where id %% 7 = 0", "alter table %s rename column nested to renamed", "alter table %s add column nested varchar",
			"update %s set fare = -fare, nested = 'new' where id %% 11 = 0", "alter table %s execute optimize", "delete from %s where id %% 13 = 0") {
			trino.do(fmt.Sprintf(change, table))
			for _, condition := range []string{"true", "id = 1001", "day = date '1970-02-01' and city = 'c1'", "at > timestamp '2026-01-02 23:59:00'"} {
				const query = "select count(*), sum(id), sum(fare), max(day), min(city) from %s where %s"
				s.expect(fmt.Sprintf(query, "read_"+format+"('"+location+"')", condition), trino.do(fmt.Sprintf(query, table, condition)))
			}
		}
		s.expect("select sum((renamed->'a')::int), count(nested), sum(extract(epoch from at) * 1000)::bigint from read_"+format+"('"+location+"')",
			trino.do("select sum(renamed.a), count(nested), sum(cast(to_unixtime(at) * 1000 as bigint)) from "+table))
	}
}

// trinoRunsTPCH has the benchmark load the tables and write out the queries.
func trinoRunsTPCH(s *server, trino *cluster) {
	work := filepath.Join(os.TempDir(), "gpgo-bench")
	load := exec.CommandContext(s.t.Context(), "go", "run", ".", "-suite", "tpch", "-scale", *tpchScale, "-runs", "0", "-work", work, "-server", s.URL())
	load.Dir = "../bench"
	if output, err := load.CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, output)
	}
	for _, table := range []string{"region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"} {
		s.publishToS3(table, "iceberg")
	}
	s.sync("lineitem", "update lineitem set l_discount = 0.06, l_quantity = l_quantity + 1 where l_orderkey % 101 = 0", "delete from lineitem where l_orderkey % 53 = 0")
	s.sync("orders", "delete from orders where o_orderkey % 53 = 0", "update orders set o_orderpriority = '1-URGENT' where o_custkey % 97 = 0")
	s.sync("customer", "update customer set c_acctbal = c_acctbal + 1000 where c_custkey % 10 = 0")
	for number := 1; number <= 22; number++ {
		text, err := os.ReadFile(filepath.Join(work, "tpch-"+*tpchScale, fmt.Sprintf("q%02d.sql", number)))
		rig.Must(s.t, err)
		// DuckDB's query 15 groups by an alias, which the standard's does not and Trino cannot.
		query := regexp.MustCompile(`GROUP BY\s+supplier_no`).ReplaceAllString(strings.TrimRight(string(text), "; \n"), "GROUP BY l_suppkey")
		want, err := s.query(query)
		rig.Must(s.t, err)
		got, err := trino.query(query)
		if err != nil || !slices.EqualFunc(want, got, func(a [][]byte, b []string) bool { return slices.EqualFunc(a, b, isRounded) }) {
			s.t.Errorf("query %d\ngot  %.300s (%v)\nwant %.300s", number, fmt.Sprint(got), err, fmt.Sprintf("%s", want))
		}
	}
}

// isRounded reports whether Trino's value is gpgo's, to as many decimals as it has.
func isRounded(exact []byte, rounded string) bool {
	_, decimals, hasDecimals := strings.Cut(rounded, ".")
	number, isNumber := new(big.Rat).SetString(string(exact))
	return string(exact) == rounded || hasDecimals && isNumber && number.FloatString(len(decimals)) == rounded
}
