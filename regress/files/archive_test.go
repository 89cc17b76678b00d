package files

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/archive"
)

func TestArchiveInS3ThatFails(t *testing.T) {
	address, _ := rig.StartS3(t, *weed)
	p := startProxy(t, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
	for name, value := range map[string]string{"ENDPOINT_URL_S3": p.URL, "REGION": "us-east-1", "ACCESS_KEY_ID": rig.S3KeyID, "SECRET_ACCESS_KEY": rig.S3SecretKey} {
		t.Setenv("AWS_"+name, value)
	}
	const location, summary = "s3://lake/archive", "select count(*), sum(hashtext(t::text)::bigint) from t"
	connect := func(config gpgo.Config) session {
		config.Segments, config.SocketDirs = 2, []string{}
		return session{t: t, dir: t.TempDir(), url: rig.Start(t, config)}.as("postgres")
	}
	s := connect(gpgo.Config{Archive: location})
	s.do("select gpgo_archive_flush()")

	// Commits go on while it takes nothing, and the files that they leave behind wait for it.
	p.set(func(*http.Request) harm { return hangUp })
	s.do("create table t as select g as id, md5(g::text) as word from generate_series(1, 100000) g")
	want := s.do(summary)
	moment := time.Now()
	s.do("delete from t where id % 2 = 0")
	s.do("vacuum full t")
	s.expect("select lag_seconds > 0 from gpgo_archive_status()", "t")
	p.set(nil)
	s.do("select gpgo_archive_flush()")

	p.set(everyOther())
	from, err := archive.Open(location)
	rig.Must(t, err)
	dir := t.TempDir()
	_, err = storage.Restore(t.Context(), from, moment, dir, storage.Options{})
	p.set(nil)
	rig.Must(t, err)
	connect(gpgo.Config{Dir: dir}).expect(summary, want)
}
