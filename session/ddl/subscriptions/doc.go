// Package subscriptions runs the statements on subscriptions, and makes local tables fit
// their sources. Package replication does the following, and calls Mirror when a source changes.
//
// A statement locks its subscription and ends its worker, which commits nothing unless the
// subscription is as it found it. Only a data directory that a subscription has as its Home
// uses or drops its slot, so a restored copy leaves the original's alone.
//
// This package is part of the engine's inside and has no stable API.
package subscriptions
