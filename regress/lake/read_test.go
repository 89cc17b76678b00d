package lake

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := start(t)
	const commit = "/_delta_log/00000000000000000000.json"
	delta := func(protocol, columnType, more string) string {
		schema := `{"type": "struct", "fields": [{"name": "c", "type": "` + columnType + `"}]}`
		return fmt.Sprintf(`{"protocol": {%s}} {"metaData": {"format": {"provider": "parquet"}, "schemaString": %q}} %s`, protocol, schema, more)
	}
	iceberg := func(version int, columnType string) string {
		return fmt.Sprintf(`{"format-version": %d, "schemas": [{"fields": [{"id": 1, "name": "c", "type": %q}]}]}`, version, columnType)
	}
	for i, c := range []struct{ function, file, content, code, words string }{
		{"delta", commit, delta(`"minReaderVersion": 3, "readerFeatures": ["catalogManaged"]`, "long", ""), "0A000", "catalogManaged"},
		{"delta", commit, delta(`"minReaderVersion": 4`, "long", ""), "0A000", "version 4"},
		{"delta", commit, delta("", "geometry", ""), "0A000", "geometry"},
		{"delta", commit, delta("", "long", `{"add": {"path": "lost.parquet", "size": 9}}`), "58P01", "lost.parquet"},
		{"delta", commit, delta("", "long", `{"add": {"path": "`+s.dataDir+`/FORMAT", "size": 9}}`), "42501", "permission denied"},
		{"delta", commit, delta("", "long", `{"add": {"pa`), "22P04", "damaged"},
		{"delta", "/_delta_log/00000000000000000001.json", delta("", "long", ""), "XX001", "gap"},
		{"delta", "/other", "", "58P01", "no Delta table"},
		{"iceberg", "/metadata/v1.metadata.json", iceberg(4, "long"), "0A000", "version 4"},
		{"iceberg", "/metadata/v1.metadata.json", iceberg(3, "geography"), "0A000", "geography"},
		{"iceberg", "/metadata/v1.metadata.json", "{}", "22P04", "not the metadata"},
		{"iceberg", "/other", "", "58P01", "no Iceberg table"},
		{"hudi", "/.hoodie/hoodie.properties", "hoodie.table.name=t\nhoodie.table.base.file.format=ORC", "0A000", "ORC"},
		{"hudi", "/.hoodie/hoodie.properties", "hoodie.table.name=t\nhoodie.table.version=10", "0A000", "version 10"},
		{"hudi", "/other", "", "58P01", "no Hudi table"},
	} {
		s.write(fmt.Sprint(i, c.file), c.content)
		s.refuse(fmt.Sprintf("select * from read_%s('$DIR/%d')", c.function, i), c.code, c.words)
	}
}

func TestTheNewestMetadataIsFound(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create table t ("Id" int); insert into t values (1)`)
	first := s.publish("t", "iceberg")
	s.do("create view v as select * from " + first)
	s.sync("t", "alter table t add n int; insert into t values (2)")
	for _, hint := range []string{"1\n", "9", "", "v2"} {
		s.write("t/metadata/version-hint.text", hint)
		s.expect("select sum(id) from v", "3")
	}
	rig.Must(t, os.Remove(filepath.Join(s.dir, "t/metadata/version-hint.text")))
	s.expect("select sum(id) from v", "3")
	s.expect("select * from read_iceberg('$DIR/t/metadata/v1.metadata.json')", "1")
	s.write("t/metadata/00002-other.metadata.json", "{}")
	s.refuse("table v", "42P08", "several newest")
}

func TestMetadataOfAnotherLineIsNotPassedOver(t *testing.T) {
	t.Parallel()
	s := start(t)
	write := func(name, uuid string) {
		s.write(name+".metadata.json", `{"format-version": 2, "table-uuid": "`+uuid+`", "schemas": [{"fields": [{"id": 1, "name": "c", "type": "long"}]}]}`)
	}
	for folder, second := range map[string]string{"retried": "first", "remade": "second"} {
		write(folder+"/metadata/00000-a", "first")
		write(folder+"/metadata/00000-b", second)
		write(folder+"/metadata/00001-a", "first")
	}
	s.expect("select count(*) from read_iceberg('$DIR/retried')", "0")
	s.refuse("select * from read_iceberg('$DIR/remade')", "42P08", "several newest")
	write("adopted/metadata/v3", "first")
	s.write("adopted/metadata/version-hint.text", "3")
	write("adopted/metadata/00000-a", "first")
	s.refuse("select * from read_iceberg('$DIR/adopted')", "42P08", "several newest")
}

func TestHudiFilesOfNoCommitAreNotRead(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create table t (id int) with (record_key = 'id'); insert into t values (1)")
	published, instant := s.publish("t", "hudi"), s.snapshotOf("t")
	for name := range s.files("t") {
		if strings.HasSuffix(name, ".parquet") {
			content := s.read(filepath.Join(s.dir, "t", name))
			s.write("t/stray-0_0-1-1_"+instant+".parquet", content)
			s.write("t/inner/old-0_0-1-1_20000101000000000.parquet", content)
		}
	}
	s.write("t/inner/.hoodie/hoodie.properties", "hoodie.table.name=inner")
	s.expectSame(published, "t")
}

func TestAHudiInstantThatLacksFilesIsNotRead(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create table t (id int, n int) with (record_key = 'id'); insert into t values (1, 1)")
	published, first := s.publish("t", "hudi"), s.snapshotOf("t")
	s.sync("t", "update t set n = 2")
	for name := range s.files("t") {
		if strings.HasSuffix(name, first+".parquet") {
			rig.Must(t, os.Remove(filepath.Join(s.dir, "t", name)))
		}
	}
	s.expectSame(published, "t")
	s.refuse("select * from read_hudi('$DIR/t', snapshot => '"+first+"')", "58P01", "lacks a file")
}
