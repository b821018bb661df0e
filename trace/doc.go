// Package trace reads a log of requests, for replay as a scenario's Trace, and
// sums it up in the scenario's fields.
//
// [Read] takes the forms of Azure, Mooncake, BurstGPT, AIPerf and GuideLLM, or any
// CSV or JSON Lines of times and lengths under obvious names. It reads as a
// stream, and keeps no prompt's text.
package trace
