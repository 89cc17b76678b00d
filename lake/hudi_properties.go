package lake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/format/hudi"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
)

var notInName = regexp.MustCompile(`\W`)

// hudiProperties returns the content of hoodie.properties for a keyed table.
func hudiProperties(table *catalog.Table) hudi.Properties {
	k := table.Keyed
	names := func(ids []catalog.ColumnID) string {
		return strings.Join(sliceutil.Map(ids, func(id catalog.ColumnID) string { return table.Column(id).Name }), ",")
	}
	p := hudi.Properties{
		"hoodie.table.name":                               notInName.ReplaceAllString(table.Name, "_"),
		"hoodie.table.type":                               "COPY_ON_WRITE",
		"hoodie.table.version":                            "6",
		"hoodie.timeline.layout.version":                  "1",
		"hoodie.table.timeline.timezone":                  "UTC",
		"hoodie.table.base.file.format":                   "PARQUET",
		"hoodie.archivelog.folder":                        "archived",
		"hoodie.table.recordkey.fields":                   names(k.RecordKey),
		"hoodie.populate.meta.fields":                     strconv.FormatBool(!k.VirtualKeys),
		"hoodie.datasource.write.drop.partition.columns":  "false",
		"hoodie.datasource.write.hive_style_partitioning": "false",
		"hoodie.datasource.write.partitionpath.urlencode": "true",
	}
	generator := "Complex"
	switch {
	case k.Partition == nil:
		generator = "Nonpartitioned"
	case slices.ContainsFunc(k.Partition, func(f catalog.PartitionField) bool { return f.Timestamp }):
		generator = "TimestampBased"
	case len(k.RecordKey) == 1 && len(k.Partition) == 1:
		generator = "Simple"
	}
	p["hoodie.table.keygenerator.class"] = "org.apache.hudi.keygen." + generator + "KeyGenerator"
	if k.Partition != nil {
		p["hoodie.table.partition.fields"] = names(k.PartitionColumns())
	}
	if k.Ordering != 0 {
		p["hoodie.table.precombine.field"] = table.Column(k.Ordering).Name
	}
	return p
}
