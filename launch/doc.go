// Package launch writes the commands that start and benchmark a deployment, and
// reads the ones that people already run.
//
// [Write] and [Read] share one table of flags, embed_data/flags.csv, which names
// the source of each. Nothing here runs a command.
package launch
