// Package servers runs the statements on foreign servers and their user mappings, which hold credentials.
//
// Only a superuser creates a server, since its endpoint decides where other roles' requests go.
// No message shows the value of a mapping's option.
//
// This package is part of the engine's inside and has no stable API.
package servers
