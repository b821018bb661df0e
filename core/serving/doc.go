// Package serving replays traffic against a cluster, to turn step times into
// what users see: time to first token, time per token and throughput.
//
// One event loop joins a source of requests, a router, the replicas' schedulers
// and the link between two pools. The rest of the package decides how little of
// a long run need be replayed to stand for it; docs/architecture.md says why each
// such shortcut is safe.
package serving
