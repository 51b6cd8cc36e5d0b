// Package e2e tests hashloomd, hashloom cluster and package cluster together, as
// real processes that are killed, frozen and restarted.
package e2e
