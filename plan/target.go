package plan

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Time per token stays bounded however long the queue grows. So a goal that
// does not limit the wait gets this limit, or its cheapest offer would be one
// GPU with nearly everyone waiting.
const (
	usualWaitMs         = 2000
	usualWaitPerTokenMs = 0.5
)

// A Target is a limit on one figure of a result.
type Target struct {
	Metric string  `json:"metric"`
	Limit  float64 `json:"limit"`
	// Assumed is true of a target that the goal did not state.
	Assumed bool `json:"assumed,omitempty"`
}

// RateMetric is the figure that a check holds against a replica's highest rate.
const RateMetric = "request_rate"

// Label names the figure for a sentence: "the p99 time to first token".
func (t Target) Label() string {
	parts := strings.Split(t.Metric, "_")
	name, isTime := map[string]string{"ttft": "time to first token", "tpot": "time per token", "e2e": "time end to end"}[parts[0]]
	switch {
	case !isTime:
		return "the request rate"
	case len(parts) == 3:
		return "the " + parts[1] + " " + name
	default:
		return "the mean " + name
	}
}

// A Check holds a prediction against a target. For "request_rate" the limit is
// the highest rate that the replica sustains.
type Check struct {
	Target
	Value float64 `json:"value"`
	High  float64 `json:"high"` // at the slow end of the prediction's range
}

// A target is a Target that is ready to judge results.
type target struct {
	Target
	figure, mean calc.Metric
}

func (g *Goal) targets(full calc.Scenario) (targets []target) {
	var assumedWaitMs float64
	if g.MaxTTFTMs == 0 && g.MaxE2EMs == 0 && full.Batch == 0 {
		assumedWaitMs = usualWaitMs + 100*math.Round(usualWaitPerTokenMs*float64(full.InputTokens-full.CachedTokens)/100)
	}
	for _, t := range []struct {
		name            string
		stated, assumed float64
	}{{"tpot", g.MaxTPOTMs, 0}, {"ttft", g.MaxTTFTMs, assumedWaitMs}, {"e2e", g.MaxE2EMs, 0}} {
		if limit := cmp.Or(t.stated, t.assumed); limit > 0 {
			name := latencyName(t.name, g.Percentile)
			targets = append(targets, target{Target{name, limit, t.stated == 0}, metric(name), metric(t.name + "_ms")})
		}
	}
	return targets
}

func latencyName(latency string, percentile int) string {
	return latency + unless(percentile == 0, fmt.Sprint("_p", percentile)) + "_ms"
}

// metric looks up a name that this package wrote.
func metric(name string) calc.Metric {
	m, err := calc.LookupMetric(name)
	if err != nil {
		panic(err)
	}
	return m
}

// check gives a percentile the relative range of its mean.
func (t target) check(r *calc.Result) Check {
	value := t.figure.Of(r)
	_, high := t.mean.Range(r)
	return Check{t.Target, value, value * slowdown(t.mean.Of(r), high)}
}

// rateCheck takes the server's capacity to be as uncertain as its time for a request.
func rateCheck(rate float64, r *calc.Result) Check {
	return Check{Target{Metric: RateMetric, Limit: r.MaxRate}, rate, rate * slowdown(r.E2EMs, r.E2EHighMs)}
}

func slowdown(ms, highMs float64) float64 {
	if ms == 0 {
		return 1
	}
	return highMs / ms
}

// strain is the share of the limit that is used: above 1, the target is missed.
func (c Check) strain(cautious bool) float64 {
	if cautious {
		return c.High / c.Limit
	}
	return c.Value / c.Limit
}
