package lake

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gpgo/gpgo/format/hudi"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Options configure a Publisher.
type Options struct {
	Store *storage.Store
	// Access returns what a table's owner may reach.
	Access      func(c *catalog.Catalog, owner catalog.OID) *objstore.Access
	MemoryLimit int64
	Logger      *slog.Logger
}

const (
	// tick is how often the publisher looks for tables that are due.
	tick = 250 * time.Millisecond
	// writers is how many data files are written at once, for all tables.
	writers = 2
)

// Publisher publishes a server's tables. Any goroutine may use it.
type Publisher struct {
	Options
	// writing has a token for each data file that is being written.
	writing chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// tables are those of catalog, by their locations.
	catalog      *catalog.Catalog
	tables       map[string]*catalog.Table
	publications map[string]*publication
}

// New returns a publisher that does nothing by itself until Start.
func New(options Options) *Publisher {
	return &Publisher{Options: options, writing: make(chan struct{}, writers), stop: func() {}, publications: map[string]*publication{}}
}

// Start publishes each table as often as it asks for, until Close.
func (p *Publisher) Start() {
	ctx, stop := context.WithCancel(context.Background())
	p.stop = stop
	p.running.Go(func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for ctx.Err() == nil {
			p.startDue(ctx)
			select {
			case <-ticker.C:
			case <-ctx.Done():
			}
		}
	})
}

// Close abandons what is under way in the background.
func (p *Publisher) Close() {
	p.stop()
	p.running.Wait()
}

// follow brings the publications up to the newest catalog. It needs the lock.
func (p *Publisher) follow() {
	if c := p.Store.Catalog(); c != p.catalog {
		p.catalog = c
		p.tables = catalog.PublishedTables(c)
	}
	for location, table := range p.tables {
		pub := p.publications[location]
		if pub == nil {
			pub = &publication{publisher: p, location: location, mirrorLock: make(chan struct{}, 1)}
			p.publications[location] = pub
		}
		pub.follow(table)
	}
	for location, pub := range p.publications {
		switch {
		case p.tables[location] != nil:
		case pub.users == 0:
			delete(p.publications, location)
		case pub.cancel != nil:
			pub.cancel()
		}
	}
}

func (p *Publisher) startDue(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.follow()
	for location, table := range p.tables {
		pub := p.publications[location]
		if pub.isCurrent(p.catalog) {
			pub.currentAt = time.Now()
		}
		if pub.users > 0 || !pub.isDue() {
			continue
		}
		pub.users++
		round, cancel := context.WithCancel(ctx)
		pub.cancel = cancel
		p.running.Go(func() {
			defer cancel()
			defer p.release(pub)
			_, _ = pub.publish(round, table.OID, false) // its status has any error
		})
	}
}

// publicationOf needs the lock.
func (p *Publisher) publicationOf(oid catalog.OID) (*publication, error) {
	p.follow()
	table := p.catalog.Table(oid)
	if table == nil || !table.IsPublished() {
		return nil, errNotPublished()
	}
	settings, _ := table.Publishing()
	if p.tables[settings.Location].OID != oid {
		return nil, ErrLocationTaken(settings.Location)
	}
	return p.publications[settings.Location], nil
}

func (p *Publisher) release(pub *publication) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pub.users--
}

// Publish returns once the mirror of a table has every commit before the call. It checks no privilege.
// To take over is to go on in a location that another server has published to, which that one then cannot.
func (p *Publisher) Publish(ctx context.Context, table catalog.OID, takeOver bool) (Version, error) {
	p.mu.Lock()
	pub, err := p.publicationOf(table)
	if err != nil {
		p.mu.Unlock()
		return Version{}, err
	}
	pub.users++
	p.mu.Unlock()
	defer p.release(pub)
	return pub.publish(ctx, table, takeOver)
}

// Current returns the newest version of a table's mirror. If it knows of none, as after a start, it publishes the table.
func (p *Publisher) Current(ctx context.Context, table catalog.OID) (Version, error) {
	if status := p.Status(table); status.File != "" {
		return status.Version, nil
	}
	return p.Publish(ctx, table, false)
}

// Version is a state of a mirror.
type Version struct {
	// File is the location of Iceberg's metadata file, or of Hudi's commit.
	File string
	// Snapshot is Iceberg's id for it, or Hudi's instant.
	Snapshot string
	Made     time.Time
	// Metadata is the content of Iceberg's file.
	Metadata []byte
	// AsText names the columns that are text only because their types in the mirror could not hold some value.
	AsText []string
}

// Status is how publishing a table goes.
type Status struct {
	// Version is zero until the table has been published since the server started.
	Version
	// Lag is for how long the table has had changes that the mirror lacks.
	Lag time.Duration
	// Err is that of the last attempt.
	Err error
}

// Status describes a published table.
func (p *Publisher) Status(table catalog.OID) Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	pub, err := p.publicationOf(table)
	if err != nil {
		return Status{Err: err}
	}
	return pub.status(p.catalog)
}

func (p *Publisher) statuses() (all []Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for location := range p.tables {
		all = append(all, p.publications[location].status(p.catalog))
	}
	return all
}

// LagSeconds returns the greatest lag of any table.
func (p *Publisher) LagSeconds() (seconds float64) {
	for _, status := range p.statuses() {
		seconds = max(seconds, status.Lag.Seconds())
	}
	return seconds
}

// Failing counts the tables whose last attempts failed.
func (p *Publisher) Failing() float64 {
	return float64(len(slices.DeleteFunc(p.statuses(), func(s Status) bool { return s.Err == nil })))
}

// CheckPublishable refuses a table that cannot be published in a format.
func CheckPublishable(c *catalog.Catalog, table *catalog.Table, format string) error {
	switch {
	case table.RowSecurity:
		return pgerr.Unsupported("publishing a table with row security").Detail(`Other engines would see all rows of "%s".`, table.Name)
	case table.TableKind == catalog.ForeignTable:
		return pgerr.Unsupported("publishing a foreign table")
	case strings.HasPrefix(c.Object(table.Schema).Head().Name, catalog.TempSchemaAlias):
		return pgerr.Unsupported("publishing a temporary table")
	case len(table.Columns) == 0:
		return pgerr.Unsupported("publishing a table without columns")
	case format != catalog.Hudi:
		return nil
	case table.Keyed == nil:
		return pgerr.New(pgerr.WrongObjectType, `cannot publish "%s" to Hudi, since it is not a keyed table`, table.Name).Hint("Use publish = 'iceberg'.")
	}
	for _, column := range table.Columns {
		if err := hudi.CheckName(column.Name); err != nil {
			return err
		}
	}
	return nil
}

// ErrLocationTaken is for the second table with one location.
func ErrLocationTaken(location string) error {
	return pgerr.New(pgerr.ObjectInUse, `another table is published to "%s"`, location)
}

func errNotPublished() error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the table is not published").
		Hint("Set its options publish and publish_location, and commit that first.")
}
