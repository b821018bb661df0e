// Package launch writes the commands that start and benchmark a deployment.
package launch
