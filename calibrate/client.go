package calibrate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A client is what a benchmark of a server sent, whichever tool it was. Zero is unstated.
type client struct {
	modelID           string
	completed, failed float64
	unfinished        float64 // when its time ran out
	input, output     Lengths

	rate           float64 // requests a second; infinite if they were not paced
	burstiness     float64 // infinite for even gaps
	maxConcurrency float64
	durationS      float64
	warm           bool // it measured a server that was already under this load
}

// describe sets the run's scenario from its client, and then from what the file says of the server.
func (r *Run) describe(c client, server ...calc.Change) (err error) {
	switch {
	case !(c.completed >= 1 && c.output.Mean > 0):
		return errors.New("no request completed")
	case c.failed > 0:
		return fmt.Errorf("%.0f of its requests failed", c.failed)
	case c.unfinished > c.completed/2:
		return fmt.Errorf("%.0f requests were unfinished when its time ran out, so its figures are of the luckier %.0f; run it for longer", c.unfinished, c.completed)
	}
	if err := r.check(); err != nil {
		return err
	}
	load := c.load(r.Measured)
	if load == nil {
		r.Needs = append(r.Needs, "concurrency")
	}
	r.Needs, r.ModelID = append(r.Needs, "engine"), withoutCredentials(c.modelID)
	if _, err := model.Preset(c.modelID); err == nil { // Any other, such as a local path, is left for the user to give.
		server = slices.Insert(server, 0, calc.Change{Field: "model", Value: c.modelID})
	}
	r.Scenario, err = calc.Scenario{}.With(slices.Concat(LengthChanges(c.input, c.output), load, server)...)
	return err
}

// load finds which of the client's two limits, its rate and its concurrency, held the run back.
func (c client) load(measured Figures) []calc.Change {
	const rateReached, evenBurstiness = 0.9, 100
	const usersInFlight, batchInFlight = 0.7, 0.3 // the least shares, on average
	sent := c.completed + c.unfinished
	// By Little's law.
	inFlight := max(measured.E2EMs, measured.TTFTMs+measured.TPOTMs*(c.output.Mean-1)) / 1000 * c.completed / c.durationS
	unpaced := c.rate == 0 || math.IsInf(c.rate, 1)
	var load []calc.Change
	switch {
	case c.maxConcurrency > 0 && (unpaced || sent < rateReached*c.rate*c.durationS && inFlight > usersInFlight*c.maxConcurrency):
		load = []calc.Change{number("concurrency", min(c.maxConcurrency, sent))}
	case c.rate == 0 && !(c.durationS > 0 && inFlight > batchInFlight*sent):
		return nil // JSON tools turn an infinite rate into null, but these requests did not come together.
	case unpaced:
		return []calc.Change{number("batch", sent)}
	case c.burstiness >= evenBurstiness:
		load = []calc.Change{number("rate", c.rate), {Field: "arrivals", Value: calc.EvenArrivals}}
	case c.burstiness != 0 && c.burstiness != 1:
		load = []calc.Change{number("rate", c.rate), number("burstiness", c.burstiness)}
	default:
		load = []calc.Change{number("rate", c.rate)}
	}
	if requests, _ := calc.LookupField("requests"); !c.warm && sent <= requests.Max {
		load = append(load, number("requests", sent))
	}
	return load
}

// withoutCredentials takes the user, password and query out of a model that is given by its address.
func withoutCredentials(modelID string) string {
	scheme, rest, isAddress := strings.Cut(modelID, "://")
	if !isAddress {
		return modelID
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

func (r *Run) assume(format string, args ...any) {
	r.Assumed = append(r.Assumed, fmt.Sprintf(format, args...))
}
