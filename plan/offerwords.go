package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Setup words the hardware of an offer: "4 × H100 SXM: 2 replicas of TP 2".
func (o *Offer) Setup(c *calc.Calculator) string {
	text := fmt.Sprintf("%d × %s", o.GPUs, Describe(c, o.Scenario, "gpu"))
	switch split := degrees(o.Scenario); {
	case o.Replicas > 1 && split != "":
		return fmt.Sprintf("%s as %d replicas of %s", text, o.Replicas, split)
	case o.Replicas > 1:
		return text + ", a replica on each"
	case split != "":
		return text + " as " + split
	}
	return text
}

// degrees words the parallel degrees above 1: "TP 4, PP 2".
func degrees(s calc.Scenario) string {
	var words []string
	for i, degree := range []int{s.TP, s.PP, s.EP} {
		if degree > 1 {
			words = append(words, fmt.Sprint([]string{"TP ", "PP ", "EP "}[i], degree))
		}
	}
	return strings.Join(words, ", ")
}

// Replica words what one replica of an offer is given: "TP 2, FP8 weights, 50 users".
func (o *Offer) Replica(c *calc.Calculator) string {
	s := o.Scenario
	chosen := slices.DeleteFunc([]string{"weights", "kv_cache", loadField(s), "max_batch_tokens"}, func(name string) bool { return s.Get(name) == "" })
	return strings.TrimPrefix(degrees(s)+", "+Describe(c, s, chosen...), ", ")
}
