package estimate

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

var limits = map[mfu.Bound]string{
	mfu.MemoryBound: "memory bandwidth", mfu.ComputeBound: "compute",
	mfu.LaunchBound: "fixed overheads", mfu.NetworkBound: "the link between GPUs",
}

// verdict names the bottleneck: what makes requests queue, if they do, and what
// limits the kind of step that takes most of the time.
func verdict(x *calc.Explanation) g.Node {
	phase, bottleneck := "Decode", x.DecodeBottleneck
	if prefillLeads(x) {
		phase, bottleneck = "Prefill", x.PrefillBottleneck
		if len(x.Decode.Kernels) > 0 && x.Scenario.PrefillReplicas == 0 {
			phase = "Prefill takes " + format.Percent(x.PrefillShare) + " of the time and"
		}
	}
	share := bottleneck.PartShare
	if bottleneck.Bound == mfu.LaunchBound {
		share = bottleneck.Share // Overheads are spread over many parts.
	}
	return h.P(h.Class("sentence"),
		g.Map(troubles(x), func(trouble string) g.Node { return h.Strong(h.Class("queue"), g.Text(trouble+" ")) }),
		h.Strong(g.Text(phase+" is bound by "+limits[bottleneck.Bound]+":")),
		g.Text(" "+format.Percent(share)+" of a step "+activity(bottleneck)+"."))
}

func prefillLeads(x *calc.Explanation) bool {
	if x.Scenario.PrefillReplicas > 0 && len(x.Decode.Kernels) > 0 {
		return x.Bottleneck == calc.PrefillPart
	}
	return len(x.Decode.Kernels) == 0 || x.PrefillShare > 0.5
}

// troubles lists, as sentences, what keeps requests from being served at the speed of a step.
func troubles(x *calc.Explanation) (list []string) {
	s := &x.Scenario
	if x.Overloaded {
		list = append(list, "The server is overloaded.")
	}
	switch {
	case x.Bottleneck == calc.FrontEndPart && x.FrontEndBusy >= saturated:
		list = append(list, "The front end cannot tokenise and stream any faster.")
	case x.Bottleneck == calc.PrefillPart && x.PrefillBusy >= saturated:
		list = append(list, "The prefill replicas cannot keep up, so prompts wait.")
	case x.Bottleneck == calc.LinkPart && x.LinkBusy >= saturated:
		list = append(list, "The link cannot carry caches to decode any faster.")
	case x.KVFull:
		list = append(list, "The KV cache is full, so requests wait.")
	case x.SeqsFull:
		list = append(list, "Requests wait, since only "+format.Int(s.MaxSeqs*s.DP*s.Replicas)+" may run at once.")
	}
	switch {
	case x.HistoriesEvicted:
		list = append(list, "Histories are evicted before the user returns, and are computed again.")
	case s.Turns > 1 && s.Routing != calc.StickyRouting && prefillCaches(s) > 1:
		list = append(list, "The router sends turns away from their histories, so "+format.Percent(1-x.CacheHitRate)+" of prompt tokens are computed.")
	}
	return list
}

// prefillCaches counts the caches in which a history may be.
func prefillCaches(s *calc.Scenario) int {
	if s.PrefillReplicas > 0 {
		return s.PrefillReplicas * s.PrefillDP
	}
	return s.Replicas * s.DP
}

// activity says what a step does in its largest part, as the end of a sentence.
func activity(b roofline.Bottleneck) string {
	reading := map[roofline.Part]string{
		roofline.MatrixPart: "weights", roofline.ExpertPart: "experts' weights", roofline.AttentionPart: "the KV cache",
	}
	switch {
	case b.Bound == mfu.LaunchBound:
		return "goes to the host and to kernels too small to fill the GPU"
	case b.Bound == mfu.MemoryBound && reading[b.Part] != "":
		return "reads " + reading[b.Part]
	case b.Part == roofline.MatrixPart && b.Bound == mfu.ComputeBound:
		return "multiplies matrices"
	case b.Part == roofline.WaitPart:
		return "waits for the busiest rank"
	case b.Part == roofline.DispatchPart:
		return "sends tokens to their experts and back"
	case b.Part == roofline.NetworkPart:
		return "moves data between GPUs"
	}
	return "goes to " + strings.ToLower(b.Part.Label())
}
