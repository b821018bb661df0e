// Package study fits the engine overheads and the ranges to published serving
// runs, and says by cross-validation how well they predict runs that the fit has
// not seen. It is for maintainers: cmd/fit writes its results to embed_data.
//
// Replaying every run for every overhead in every fold would take hours. Each run
// is replayed four times instead, to learn its typical steps and how its figures
// follow them. Fits then time those steps alone, and every reported error comes
// from a whole replay again.
package study
