// Package rest is a read-only Iceberg REST catalog of the tables that are published as Iceberg.
//
// A warehouse is a database, and a namespace a schema. Each request acts as a role, and
// sees only the tables that the role could read whole. Any other is as if it did not exist.
//
// This package is part of the engine's inside and has no stable API.
package rest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/internal/web"
	"github.com/gpgo/gpgo/lake"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
)

// Catalog answers the requests.
type Catalog struct {
	store     *storage.Store
	publisher *lake.Publisher
	gate      *web.Gate
	// key signs tokens. It is nil until one is needed.
	keyMu sync.Mutex
	key   []byte
}

// defaultWarehouse is that of a client which names none.
const defaultWarehouse = "postgres"

// Mount adds the catalog's routes, all of which are below /v1/.
func Mount(mux *http.ServeMux, publisher *lake.Publisher, gate *web.Gate) {
	c := &Catalog{store: publisher.Store, publisher: publisher, gate: gate}
	// The routes with a prefix, and those without, would be ambiguous in one router.
	prefixed, unprefixed := c.routes("/v1/{database}"), c.routes("/v1")
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		mux.Handle(method+" /v1/", prefixed)
		mux.Handle(method+" /v1/namespaces", unprefixed)
		mux.Handle(method+" /v1/namespaces/", unprefixed)
	}
	mux.Handle("GET /v1/config", c.handler(c.config))
	mux.HandleFunc("POST /v1/oauth/tokens", c.issueToken)
}

func (c *Catalog) routes(prefix string) *http.ServeMux {
	mux := http.NewServeMux()
	namespaces := prefix + "/namespaces"
	mux.Handle("GET "+namespaces, c.handler(c.listNamespaces))
	mux.Handle("GET "+namespaces+"/{namespace}", c.handler(c.loadNamespace))
	mux.Handle("GET "+namespaces+"/{namespace}/tables", c.handler(c.listTables))
	mux.Handle("GET "+namespaces+"/{namespace}/tables/{table}", c.handler(c.loadTable))
	mux.Handle("GET "+namespaces+"/{namespace}/views", c.handler(c.listViews))
	// Java's client reports on each scan, and logs a refusal.
	mux.Handle("POST "+namespaces+"/{namespace}/tables/{table}/metrics", c.handler(func(*request) (any, error) { return nil, nil }))
	mux.Handle("/", c.handler(refuse))
	return mux
}

// request is one whose role is known.
type request struct {
	*http.Request
	catalog *catalog.Catalog
	role    catalog.OID
}

// failure is an error as the protocol has it.
type failure struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	Code    int    `json:"code"`
}

func (f *failure) Error() string { return f.Message }

func errMissing(kind, name string) error {
	return &failure{fmt.Sprintf("%s does not exist: %s", kind, name), "NoSuch" + kind + "Exception", http.StatusNotFound}
}

func (c *Catalog) handler(answer func(*request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		authenticated, err := c.authenticate(r)
		var body any
		if err == nil {
			body, err = answer(authenticated)
		}
		if err != nil {
			f, isWorded := errors.AsType[*failure](err)
			if !isWorded {
				f = &failure{err.Error(), "ServiceUnavailableException", http.StatusServiceUnavailable}
			}
			respond(w, f.Code, map[string]*failure{"error": f})
		} else if r.Method == http.MethodHead || body == nil {
			w.WriteHeader(http.StatusNoContent)
		} else {
			respond(w, http.StatusOK, body)
		}
	}
}

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func refuse(r *request) (any, error) {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil, &failure{"the catalog has no such route", "NotFoundException", http.StatusNotFound}
	}
	return nil, &failure{"the catalog is read-only: change its tables in gpgo", "ForbiddenException", http.StatusForbidden}
}

func (r *request) may(privilege catalog.Privilege, o catalog.Object) bool {
	return r.catalog.Require(r.role, o, privilege, nil) == nil
}

func (r *request) database(name string) (*catalog.Database, error) {
	if d := r.catalog.Database(name); d != nil && r.may(catalog.PrivConnect, d) {
		return d, nil
	}
	return nil, errMissing("Warehouse", name)
}

// tables returns those that the role may read in the request's database, by their schemas' names.
func (r *request) tables() (map[string][]*catalog.Table, error) {
	database := r.catalog.Database(defaultWarehouse)
	if prefix := r.PathValue("database"); prefix != "" {
		oid, _ := strconv.ParseUint(prefix, 10, 32) // zero is no database's
		database = catalog.Get[*catalog.Database](r.catalog, catalog.OID(oid))
	}
	if database == nil || !r.may(catalog.PrivConnect, database) {
		return nil, errMissing("Warehouse", r.PathValue("database"))
	}
	bySchema := map[string][]*catalog.Table{}
	for _, t := range catalog.PublishedTables(r.catalog) {
		settings, _ := t.Publishing()
		schema := r.catalog.Object(t.Schema)
		if t.Database == database.OID && settings.Format == catalog.Iceberg && r.may(catalog.PrivUsage, schema) && r.may(catalog.PrivSelect, t) {
			bySchema[schema.Head().Name] = append(bySchema[schema.Head().Name], t)
		}
	}
	return bySchema, nil
}

// namespace returns the tables in the request's. Java's client writes a space as +.
func (r *request) namespace() (name string, _ []*catalog.Table, _ error) {
	bySchema, err := r.tables()
	for _, name := range spellings(r.PathValue("namespace")) {
		if bySchema[name] != nil {
			return name, bySchema[name], nil
		}
	}
	return "", nil, cmp.Or(err, errMissing("Namespace", r.PathValue("namespace")))
}

func spellings(name string) []string { return []string{name, strings.ReplaceAll(name, "+", " ")} }

// config tells the client the prefix of its further requests, which stands for its warehouse whatever characters that has.
func (c *Catalog) config(r *request) (any, error) {
	database, err := r.database(cmp.Or(r.URL.Query().Get("warehouse"), defaultWarehouse))
	if err != nil {
		return nil, err
	}
	return map[string]map[string]string{"defaults": {}, "overrides": {"prefix": fmt.Sprint(database.OID)}}, nil
}

func (c *Catalog) listNamespaces(r *request) (any, error) {
	bySchema, err := r.tables()
	names := [][]string{}
	if parent := r.URL.Query().Get("parent"); parent == "" {
		for _, name := range slices.Sorted(maps.Keys(bySchema)) {
			names = append(names, []string{name})
		}
	} else if bySchema[parent] == nil {
		err = cmp.Or(err, errMissing("Namespace", parent))
	}
	return map[string]any{"namespaces": names}, err
}

func (c *Catalog) loadNamespace(r *request) (any, error) {
	name, _, err := r.namespace()
	return map[string]any{"namespace": []string{name}, "properties": struct{}{}}, err
}

type identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

func (c *Catalog) listTables(r *request) (any, error) {
	namespace, tables, err := r.namespace()
	list := sliceutil.Map(tables, func(t *catalog.Table) identifier { return identifier{[]string{namespace}, t.Name} })
	slices.SortFunc(list, func(a, b identifier) int { return strings.Compare(a.Name, b.Name) })
	return map[string]any{"identifiers": list}, err
}

func (c *Catalog) listViews(r *request) (any, error) {
	_, _, err := r.namespace()
	return map[string]any{"identifiers": []identifier{}}, err
}

func (c *Catalog) loadTable(r *request) (any, error) {
	_, tables, _ := r.namespace() // without which there is no such table either
	for _, name := range spellings(r.PathValue("table")) {
		if at := slices.IndexFunc(tables, func(t *catalog.Table) bool { return t.Name == name }); at >= 0 {
			version, err := c.publisher.Current(r.Context(), tables[at].OID)
			return map[string]any{"metadata-location": version.File, "metadata": json.RawMessage(version.Metadata), "config": struct{}{}}, err
		}
	}
	return nil, errMissing("Table", r.PathValue("namespace")+"."+r.PathValue("table"))
}
