// Package traffic says who sends which request, and when: users, rates,
// batches, conversations and logs. It knows nothing of servers.
//
// Nothing is left to chance. Lengths, gaps and pauses are the quantiles of
// their distributions in a fixed order, so a result repeats exactly, and a short
// stretch of requests has the stated mean and the stated tail.
package traffic
