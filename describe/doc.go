// Package describe turns what the owner of a running server has at hand into a
// scenario: launch commands, start-up logs, Prometheus scrapes, configs, traces
// and benchmark results, in any mix. It says what it took from where, what it
// ignored that affects speed, and what is still missing. It runs nothing.
package describe
