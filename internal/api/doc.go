// Package api is the daemon's JSON-RPC 2.0 interface: its types, its methods,
// and the client that the CLI uses.
package api
