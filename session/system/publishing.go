package system

import (
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func init() {
	define("publish_table", "Publishes a table's commits so far, and returns the location of the current metadata file.",
		kernel.F3("regclass, take_over bool = false -> text", func(r *kernel.Row, table int64, takeOver bool) string {
			return pgerr.Must(envOf(r.Call).Guard().Publish(r.Ctx, catalog.OID(table), takeOver)).File
		}, kernel.Volatile))

	liveRows["gpgo_published_tables"] = func(l *lister) {
		for _, t := range objects[*catalog.Table](l) {
			status, allowed := l.Guard().PublishingStatus(t.OID)
			if !allowed {
				continue
			}
			settings := pgerr.Must(t.Publishing())
			r := row{
				"oid": t.OID, "schemaname": l.scope.FullName(t).Schema, "tablename": t.Name, "format": settings.Format, "location": settings.Location,
				"metadata_location": orNull(status.File), "snapshot": orNull(status.Snapshot), "published_at": status.Made, "lag": status.Lag,
				"text_columns": status.AsText,
			}
			if status.Err != nil {
				r["error"] = strings.ToValidUTF8(pgerr.From(status.Err).Message, "?")
			}
			l.add(r)
		}
	}
}
