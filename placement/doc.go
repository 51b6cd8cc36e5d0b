// Package placement answers "which node owns this key?" with even load and the
// least movement when nodes come and go.
//
// A [Table] maps keys to nodes. [Table.Replicas] extends the owner to a list,
// [NewPlan] prices the change from one table to another, a [Balancer] keeps hot
// keys from swamping a node, and a [Catalog] holds the tables of a whole system
// under one version.
//
// # Guarantee
//
// The same nodes, [Config] and key give the same owner in every release and on
// every CPU. Unless an [Algorithm] says otherwise, neither the order of the
// nodes nor that of past changes affects an owner.
//
// # Cost
//
// With the default algorithm a lookup is one hash and one read from a table of
// 512 KiB, whatever the number of nodes. No lookup allocates.
//
// # Concurrency
//
// A Table is immutable and takes no lock: a change builds a new one. A Balancer
// and a Catalog are safe for concurrent use.
package placement
