// Package plan answers the questions that take many predictions.
//
//   - A [Sweep] varies one field and shows where the curve bends.
//   - A [Goal] searches for the cheapest set-up that meets latency targets, and prices its month.
//   - [Suggest] finds the changes that help one scenario most.
//
// A Sweep or a Goal is a scenario with a few more names, a [calc.Request]. Flags, links
// and JSON all give it as one flat set of names and values.
//
// Long work is an iterator, Steps, that makes one prediction at a time and
// yields the share that is done. Its caller may pause or stop after any step
// and read the results so far.
package plan
