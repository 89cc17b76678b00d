package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Lease says which server ships its commits here. It keeps a restored copy from doing so beside the original.
type Lease struct {
	// Directory is the identity of the server's data directory.
	Directory string    `json:"directory"`
	Renewed   time.Time `json:"renewed"`
	// Backup is the one that the server adds segments to.
	Backup string `json:"backup"`
}

const leaseKey = "OWNER"

// A lease is renewed every LeaseRenewal, and may be taken over after leaseTerm.
const (
	LeaseRenewal = 10 * time.Second
	leaseTerm    = 3 * LeaseRenewal
)

// readLease returns the zero Lease if there is none.
func (a *Archive) readLease(ctx context.Context) (lease Lease, _ error) {
	text, err := objstore.ReadAll(ctx, a.Store, a.Root+leaseKey)
	if pgerr.Is(err, pgerr.UndefinedFile) {
		return lease, nil
	} else if err != nil {
		return lease, err
	}
	if err := stored.Unmarshal(text, &lease); err != nil {
		return lease, a.damaged("%s cannot be read, and can be removed", leaseKey)
	}
	return lease, nil
}

// Claim takes or renews the lease, unless another server has it.
func (a *Archive) Claim(ctx context.Context, own Lease) error {
	held, err := a.readLease(ctx)
	if err != nil {
		return err
	}
	if held.Directory != own.Directory && own.Renewed.Sub(held.Renewed) < leaseTerm {
		return fmt.Errorf("another server is archiving to %s, or was in the last %s", a.Name, leaseTerm)
	}
	text, err := json.Marshal(own)
	if err != nil {
		return err
	}
	existing := objstore.Replace
	if held == (Lease{}) {
		existing = objstore.Keep // of two servers that find no lease, only one gets it
	}
	return objstore.Put(ctx, a.Store, a.Root+leaseKey, text, existing)
}

// Release gives up a directory's lease, if it has it.
func (a *Archive) Release(ctx context.Context, directory string) error {
	held, err := a.readLease(ctx)
	if err != nil || held.Directory != directory {
		return err
	}
	return a.remove(ctx, leaseKey)
}
