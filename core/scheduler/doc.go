// Package scheduler replays one replica of an inference engine: its queues, its
// batches and its caches. It is handed jobs and knows no workload.
//
// A [Replica] is cheap because a run of like steps is one jump, costed at its
// middle, and because decoding jobs are filed under the step in which they end,
// so that a step need not visit them. A job that arrives cuts the jump short.
package scheduler
