// Package calc turns a [Scenario] into a [Result]. It owns the public names, the
// defaults, the limits and the wording of what cannot run.
//
// [Fields] and [Metrics] define the vocabulary once, for JSON, CSV columns,
// links, element attributes and flags.
package calc
