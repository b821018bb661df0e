// Package uncertainty says how far a prediction may be from a measurement.
//
// [Evidence] is a summary of the published runs and of the errors made on them.
// A [Case] lies at some distance from each measured [Setup], by physical traits
// alone. Its range adds independent causes of doubt in quadrature: that distance,
// the errors on its nearest set-ups, and traits that make any prediction harder.
// docs/accuracy.md has the method and the ranges' coverage.
package uncertainty
