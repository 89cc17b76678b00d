package lock

// Entry is a lock that is held or waited for.
type Entry struct {
	PID      uint32
	Resource Resource
	Mode     Mode
	Granted  bool
	// Row is set for a wait on a row, and Transaction for a wait on another owner.
	Row, Transaction bool
}

// List returns all waits, and all locks other than those on rows.
func (m *Manager) List() (entries []Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for resource, holders := range m.holders {
		for _, h := range holders {
			for mode := AccessShare; mode <= AccessExclusive; mode++ {
				if h.modes&setOf(mode) != 0 {
					entries = append(entries, Entry{PID: h.owner.PID, Resource: resource, Mode: mode, Granted: true})
				}
			}
		}
	}
	for _, r := range m.queue {
		entries = append(entries, Entry{
			PID:         r.owner.PID,
			Resource:    r.resource,
			Mode:        r.mode.plain(),
			Row:         r.resource.rows,
			Transaction: r.target != nil,
		})
	}
	return entries
}
