package system

import (
	"cmp"
	"net/netip"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types/charset"
)

const (
	defaultTablespace = 1663
	globalTablespace  = 1664
)

func init() {
	definitionRows["pg_namespace"] = func(l *lister) {
		for _, s := range objects[*catalog.Schema](l) {
			l.add(row{"oid": s.OID, "nspname": s.Name, "nspowner": s.Owner, "nspacl": l.acl(s.Grants)})
		}
	}
	definitionRows["pg_init_privs"] = func(l *lister) {
		// Dumps leave out the grants of built-in objects, and those that a new database's public schema starts with.
		for _, o := range catalog.All[catalog.Object](l.scope.System) {
			if h := o.Head(); h.Grants != nil && !inToolkit(o) {
				l.add(row{"objoid": h.OID, "classoid": catalogOf(o), "privtype": 'i', "initprivs": l.acl(h.Grants)})
			}
			for _, c := range catalog.ColumnsOf(o) {
				if c.Grants != nil {
					l.add(row{"objoid": o.Head().OID, "classoid": classCatalog, "objsubid": c.ID, "privtype": 'i', "initprivs": l.acl(c.Grants)})
				}
			}
		}
		if s := l.scope.Schema("public"); s != nil {
			l.add(row{"objoid": s.OID, "classoid": schemaCatalog, "privtype": 'i', "initprivs": l.acl(catalog.PublicSchemaGrants(s.Owner))})
		}
	}
	definitionRows["pg_database"] = func(l *lister) {
		for _, d := range objects[*catalog.Database](l) {
			r := row{
				"oid": d.OID, "datname": d.Name, "datdba": d.Owner, "encoding": charset.UTF8, "datallowconn": !d.NoConnections,
				"datconnlimit":  cmp.Or(d.ConnectionLimit, new(-1)),
				"dattablespace": defaultTablespace, "datacl": l.acl(d.Grants),
			}
			describeLocale(r, d.Locale)
			l.add(r)
		}
	}
	definitionRows["pg_tablespace"] = func(l *lister) {
		l.add(row{"oid": defaultTablespace, "spcname": "pg_default", "spcowner": catalog.BootstrapRole})
		l.add(row{"oid": globalTablespace, "spcname": "pg_global", "spcowner": catalog.BootstrapRole})
	}
	liveRows["pg_settings"] = (*lister).settings
	liveRows["pg_stat_activity"] = (*lister).activities
	liveRows["pg_stat_ssl"] = func(l *lister) {
		for _, a := range l.Guard().Activities() {
			if tls := a.Encryption; !a.Hidden {
				l.add(row{"pid": a.PID, "ssl": tls.Version != "", "version": orNull(tls.Version), "cipher": orNull(tls.Cipher), "bits": orNull(tls.Bits)})
			}
		}
	}
	defineListing("pg_show_all_settings", "pg_settings")
	liveRows["pg_prepared_statements"] = func(l *lister) {
		for _, s := range l.Statements() {
			if !s.Cursor {
				l.add(row{"name": s.Name, "statement": s.Text, "prepare_time": s.Created, "parameter_types": s.Params, "result_types": s.Results, "from_sql": s.FromSQL})
			}
		}
	}
	liveRows["pg_cursors"] = func(l *lister) {
		for _, s := range l.Statements() {
			if s.Cursor {
				l.add(row{"name": s.Name, "statement": s.Text, "is_holdable": s.Hold, "is_binary": s.Binary, "is_scrollable": s.Scroll, "creation_time": s.Created})
			}
		}
	}
}

func (l *lister) settings() {
	values := l.Settings()
	for _, d := range settings.All() {
		initial := settings.Defaults().Number(d)
		l.add(row{
			"name": d.Name, "setting": values.Number(d), "unit": orNull(d.Unit), "context": d.Context, "vartype": d.Type, "enumvals": d.Choices,
			"category": d.Category, "short_desc": d.Description(),
			"source": pick(values.Number(d) == initial, "default", "session"), "min_val": orNull(d.Min), "max_val": orNull(d.Max),
			"boot_val": initial, "reset_val": l.StartSettings().Number(d),
		})
	}
}

func (l *lister) nameOf(oid catalog.OID) string {
	if o := l.scope.Object(oid); o != nil {
		return o.Head().Name
	}
	return ""
}

func (l *lister) activities() {
	waits := map[uint32]string{}
	for _, e := range l.Guard().Locks() {
		if !e.Granted {
			waits[e.PID] = lockTypeOf(e)
		}
	}
	for _, a := range l.Guard().Activities() {
		r := row{
			"datid": a.Database, "datname": l.nameOf(a.Database), "pid": a.PID, "usesysid": a.Role, "usename": l.nameOf(a.Role),
			"application_name": a.Application, "query": "<insufficient privilege>", "backend_type": cmp.Or(a.Worker, "client backend"), "sess_id": a.PID,
		}
		if !a.Hidden {
			r["query"], r["state"] = a.Query, orNull(a.State)
			r["query_id"] = orNull(a.Progress.QueryID)
			l.describeWait(r, waits[a.PID], &a)
			r["backend_start"], r["xact_start"], r["query_start"], r["state_change"] = a.Connected, a.TransactionStart, a.QueryStart, a.StateChange
			if address, err := netip.ParseAddrPort(a.Address); err == nil {
				r["client_addr"], r["client_port"] = string(inetOf(address.Addr())), address.Port()
			} else {
				r["client_port"] = -1 // a Unix socket
			}
		}
		l.add(r)
	}
}

// gateReasons has Greenplum's waiting_reason for each place where a statement can queue.
var gateReasons = map[admission.Gate]string{
	admission.GroupGate:  "resgroup",
	admission.QueueGate:  "resqueue",
	admission.ShareGate:  "memory",
	admission.GrowthGate: "memory",
}

// describeWait adds to a row of pg_stat_activity what the session waits for: a type of lock, if any, or something else.
func (l *lister) describeWait(r row, lockType string, a *guard.Activity) {
	state := a.Admission
	r["waiting"] = lockType != "" || state.Waiting != admission.NoGate
	switch {
	case lockType != "":
		r["wait_event_type"] = "Lock"
		r["wait_event"] = lockType
		r["waiting_reason"] = "lock"
	case state.Waiting != admission.NoGate:
		r["wait_event_type"] = "Admission"
		r["wait_event"] = string(state.Waiting)
		r["waiting_reason"] = gateReasons[state.Waiting]
	case a.Progress.Wait != nil:
		r["wait_event_type"], r["wait_event"] = a.Progress.Wait.Type, a.Progress.Wait.Event
	case a.Worker != "":
	case a.State != "active" || a.AwaitsClient && a.Progress.Task.Command == progress.CopyFrom:
		r["wait_event_type"], r["wait_event"] = "Client", "ClientRead"
	case a.AwaitsClient:
		r["wait_event_type"], r["wait_event"] = "Client", "ClientWrite"
	}
	if group := l.scope.Catalog.ResourceClass(state.Group); group != nil {
		r["rsgid"] = group.OID
		r["rsgname"] = group.Name
	}
}
