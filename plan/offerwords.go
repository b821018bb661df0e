package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Hardware words what an offer rents: "4 × H100 SXM".
func (o *Offer) Hardware(c *calc.Calculator) string {
	chip, _ := c.GPU(o.Fleet) // The search has read it.
	return fmt.Sprint(o.GPUs, " × ", chip.Name)
}

// Setup words the hardware of an offer and its layout: "4 × H100 SXM as 2 replicas of TP 2".
func (o *Offer) Setup(c *calc.Calculator) string {
	text := o.Hardware(c)
	switch split := degrees(o.Fleet); {
	case o.PrefillReplicas > 0:
		return fmt.Sprintf("%s as %d prefill and %d decode replicas", text, o.PrefillReplicas, o.Replicas)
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
	for i, degree := range []int{s.TP, s.DP, s.PP, s.EP} {
		if degree > 1 {
			words = append(words, fmt.Sprint([]string{"TP ", "DP ", "PP ", "EP "}[i], degree))
		}
	}
	return strings.Join(words, ", ")
}

// Replica words what the search chose for the replicas, and the load of each: "TP 2, FP8 weights, 50 users".
func (o *Offer) Replica(c *calc.Calculator) string {
	s := o.Scenario
	words := []string{degrees(s)}
	if o.PrefillReplicas > 0 {
		words[0] = fmt.Sprintf("prefill on %s; decode on %s", cmp.Or(degrees(s.PrefillPool()), "one GPU"), cmp.Or(words[0], "one GPU"))
	}
	if s.Speculation != "" {
		words = append(words, ValueText("speculation", string(s.Speculation))+unless(s.DraftTokens == 0, " with "+plural(s.DraftTokens, "draft")))
	}
	given := &o.layout.search.goal.Scenario
	chosen := slices.DeleteFunc([]string{"weights", "kv_cache", "concurrency", "rate", "max_batch_tokens"}, func(name string) bool {
		if name == loadField(s) {
			return s.Replicas > 0 // That load is the whole fleet's.
		}
		return s.Get(name) == given.Get(name)
	})
	words = append(words, Describe(c, s, chosen...), unless(s.MaxSeqs == given.MaxSeqs, fmt.Sprint(s.MaxSeqs, " running")))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}

// complexity names what a simple set-up would do without.
func (o *Offer) complexity() string {
	switch dataParallel := o.Fleet.DP > 1 || o.Fleet.PrefillDP > 1; {
	case o.PrefillReplicas == 0:
		return "data-parallel attention"
	case dataParallel:
		return "separate prefill and data-parallel attention"
	}
	return "separate prefill"
}
