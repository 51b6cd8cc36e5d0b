// Package socialhash keeps related keys on one node, and keeps the nodes level.
//
// It places keys in two steps, as in Shalita et al., "Social Hash", NSDI 2016.
// [Partition] puts the objects of a [Workload], a graph or an access log, into groups;
// it is costly and run rarely. [Balance] puts groups on nodes by their load; it is
// cheap and run often. A [Table] joins the two results, and answers lookups.
//
// # Guarantee
//
// Every object gets a group. With a total weight W, k groups and an imbalance e, none
// weighs more than max(ceil(W/k), floor((1+e)W/k)), and none is empty while there are
// enough objects. The same input and seed give the same groups on any number of threads.
// A table file gives the same answers in every release.
//
// # Cost
//
// Partition takes time and memory about linear in the edges, or in the total size of
// the queries. A table takes 6 to 8 bytes a key, and a lookup reads two places in it
// and does not allocate.
//
// # Concurrency
//
// Workloads and tables never change, and any number of goroutines may use them. A
// [Builder], or an [Assignment] that is being added to, is for one at a time.
package socialhash
