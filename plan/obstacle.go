package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// obstacle says why a finished search has no offers. What would help is left to the remedies, which are predicted.
func (s *Search) obstacle() string {
	if s.closest == nil {
		return "Nothing can run" + s.whyNothingRuns()
	}
	o := cmp.Or(s.nearlyAsClose, s.closest)
	return fmt.Sprintf("Nothing meets the targets. Closest is %s, where %s. %s", o.Setup(s.calculator), s.miss(s.worstMiss(o)), s.cause(s.closest))
}

func (s *Search) worstMiss(o *Offer) Check {
	if o.Result.Overloaded && o.Scenario.Rate > 0 {
		return rateCheck(o.Scenario.Rate, &o.Result)
	}
	return o.Tightest(s.goal.Cautious)
}

func (s *Search) whyNothingRuns() string {
	if len(s.tried) > 0 {
		return ": the budget is too small for one replica, with its spares and the rest of its node."
	}
	l := s.largest
	if l == nil && s.goal.MaxUSDPerMonth > 0 {
		return ": the budget is too small for one replica."
	}
	if l == nil {
		return ": no way to split the model suits these GPUs and the degrees that are set."
	}
	largest := Offer{Fleet: l.scenario.DecodePool(), Replicas: 1, GPUs: l.replicaGPUs}
	_, err := s.calculator.Predict(largest.Fleet)
	if reason, failed := errors.AsType[*calc.FieldError](err); failed {
		cause, _, _ := strings.Cut(reason.Message, "; ") // The ways out that follow may break the goal's own limits.
		if !strings.Contains(cause, "not fit") {         // The engine refuses it at any size.
			return ": " + cause + "."
		}
		return fmt.Sprintf(". On the largest set-up tried, %s, %s.", largest.Setup(s.calculator), cause)
	}
	if !s.calculator.Advisable(largest.Fleet) {
		return ". The largest set-up tried, " + largest.Setup(s.calculator) +
			", may not start: it barely fits, or the engine may refuse the split. Set tp and pp to see it all the same."
	}
	return ": the engine refuses these pools, or they do not fit."
}

func (s *Search) miss(check Check) string {
	used := check.utilisation(s.goal.Cautious)
	atWorst := unless(!s.goal.Cautious, " at the slow end of the range")
	if check.Metric == RateMetric {
		asked := s.goal.Scenario.Rate
		return fmt.Sprintf("the highest rate is %s requests a second%s, against %s%s", short(asked/used), atWorst, short(asked), unless(used > 1, " with room to spare"))
	}
	return fmt.Sprintf("%s is %s%s, against %s target of %s",
		check.Label(), timeText(used*check.Limit), atWorst, cmp.Or(unless(!check.Assumed, "an assumed"), "a"), timeText(check.Limit))
}

func (s *Search) cause(o *Offer) string {
	check := s.worstMiss(o)
	best := timeText(check.utilisation(s.goal.Cautious) * check.Limit)
	crowded := check.Metric == RateMetric || (s.goal.HasTotal() && (o.Result.MeanBatch > 2 || queues(&o.Result)))
	switch {
	case crowded && o.Result.KVFull:
		return "Its KV cache is full, so requests wait."
	case crowded:
		return "Each replica has too much load."
	case strings.HasPrefix(check.Metric, "ttft"):
		return "Reading the prompt takes " + best + " at best."
	case strings.HasPrefix(check.Metric, "tpot") && o.Result.Bound == mfu.MemoryBound:
		return "Decode is bound by memory bandwidth, and takes " + best + " at best."
	default:
		return "It is " + best + " at best."
	}
}
