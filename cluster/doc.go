// Package cluster is the client of hashloomd, which keeps placement tables live
// while nodes join, leave and die. [Client.Join] makes a process a node,
// [Client.Watch] keeps local copies of tables, and a [Transport] routes HTTP
// requests by them.
//
// One version gives one owner everywhere, and versions only rise between resets
// of the store. Two nodes can briefly serve one key while a change spreads, so
// this is routing, not a lock.
//
// A lookup costs what it does in package placement. It never blocks and never
// touches the network; with the service down, the last table keeps working. All
// types are safe for concurrent use.
package cluster
