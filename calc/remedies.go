package calc

import (
	"math"
	"sort"
	"strconv"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A remedy is one kind of change, from its mildest form on.
type remedy []Fix

func number(field string, value int) Fix { return Fix{{field, strconv.Itoa(value)}} }

func choices(field string, values ...string) (forms remedy) {
	for _, value := range values {
		forms = append(forms, Fix{{field, value}})
	}
	return forms
}

// joined has each form of one remedy beside each of another.
func joined(first, second remedy) (forms remedy) {
	for _, a := range first {
		for _, b := range second {
			forms = append(forms, a.and(b))
		}
	}
	return forms
}

// alternatives lists other values of a field that the engine has refused.
func (u *setup) alternatives(field string) (forms remedy) {
	gpus := u.Parallel().StageGPUs()
	switch field {
	case "engine":
		for _, id := range engine.IDs() {
			if id != u.Engine {
				forms = append(forms, Fix{{field, string(id)}, {Field: "engine_version"}})
			}
		}
	case "gpu":
		for _, g := range gpu.All() {
			if isUsualServer(&g) {
				forms = append(forms, Fix{{field, g.ID}})
			}
		}
	case "weights":
		if u.Weights.ValueBytes() < 1 {
			return choices(field, string(gpu.INT4), string(gpu.FP8), string(gpu.BF16))
		}
		return choices(field, string(gpu.FP8), string(gpu.BF16), string(gpu.INT4), string(gpu.FP32))
	case "kv_cache":
		if u.KVCache == gpu.FP32 {
			return choices(field, string(gpu.BF16))
		}
		return choices(field, string(gpu.FP8), string(gpu.BF16))
	case "ep":
		return remedy{number(field, gpus), number(field, 1)}
	case "dp":
		return remedy{number("tp", 1).and(number("dp", gpus)), number("tp", gpus).and(number("dp", 1))}
	case "tp":
		for tp := u.TP / 2; tp >= 1; tp /= 2 {
			forms = append(forms, u.layout(model.Parallel{TP: tp, DP: u.DP, PP: u.PP}))
		}
	case "pp":
		return remedy{u.layout(model.Parallel{TP: u.TP * u.PP, DP: u.DP, PP: 1}), number(field, 1)}
	case "speculation":
		return remedy{{{Field: "speculation"}, {Field: "draft_tokens"}, {Field: "draft_model"}, {Field: "accepted_tokens"}}}
	}
	return forms
}

// isUsualServer picks the GPUs that engines support best: Hopper and the first Blackwell, rented by the host.
func isUsualServer(g *gpu.GPU) bool {
	return g.CommonlyRented && g.DomainGPUs == g.GPUsPerHost && gpu.Hopper <= g.ComputeCapability && g.ComputeCapability <= gpu.Blackwell
}

// layout changes the degrees that differ. Experts that are dealt out stay dealt over all GPUs.
func (u *setup) layout(p model.Parallel) (fix Fix) {
	if p.EP == 0 && u.EP > 1 {
		p.EP = p.StageGPUs()
	}
	now, then := [...]int{u.TP, u.DP, u.PP, u.EP}, [...]int{p.TP, p.DP, p.PP, max(p.EP, 1)}
	for i, field := range [...]string{"tp", "dp", "pp", "ep"} {
		if then[i] != now[i] {
			fix = append(fix, number(field, then[i])...)
		}
	}
	return fix
}

// largerLayouts lists layouts by their number of GPUs: wider within a host, then
// more attention ranks if there are some, and more stages.
func (u *setup) largerLayouts() (forms remedy) {
	m, widest := u.spec.Model, u.spec.Parallel
	add := func(p model.Parallel) {
		p.EP = 0
		if forms = append(forms, u.layout(p)); u.EP == 1 && m.Experts() != nil {
			p.EP = p.StageGPUs()
			forms = append(forms, u.layout(p))
		}
	}
	const usualTP = 8
	for tp := u.TP + 1; u.DP == 1 && tp <= min(u.gpu.DomainGPUs, usualTP); tp++ {
		if m.Check(model.Parallel{TP: tp}) == nil {
			widest.TP = tp
			add(widest)
		}
	}
	for factor := 2; factor*u.PP <= maxDegree; factor *= 2 {
		if u.DP > 1 {
			add(model.Parallel{TP: u.TP, DP: factor * u.DP, PP: u.PP})
		}
		add(model.Parallel{TP: widest.TP, DP: u.DP, PP: factor * u.PP})
		if u.Speculation != "" { // A pipeline may be refused.
			add(model.Parallel{TP: factor * widest.TP, DP: u.DP, PP: u.PP})
		}
	}
	return forms
}

// shorter gives the longest sequence that fits: as a round number, if that is long enough.
func (u *setup) shorter() remedy {
	m, _ := u.spare()
	fitting := sort.Search(u.MaxModelLen, func(tokens int) bool { return m.SpareGiB(tokens+1) < 0 })
	if fitting < 1 {
		return nil
	}
	unit := int(math.Pow10(max(len(strconv.Itoa(fitting))-2, 0)))
	return remedy{number("max_model_len", fitting/unit*unit), number("max_model_len", fitting)}
}

// tunings give the cache more of the same memory. None lowers the running limit below the load.
func (u *setup) tunings() (forms remedy) {
	m, _ := u.spare()
	if seqs := u.seqsThatFit(false); seqs < u.MaxSeqs {
		forms = append(forms, number("max_seqs", seqs))
	}
	const usualSeqs, leastTokens = 32, 2048
	seqs := max(usualSeqs, (u.Concurrency+u.Replicas*u.DP-1)/(u.Replicas*u.DP))
	var smaller Fix
	if seqs < u.MaxSeqs {
		smaller = number("max_seqs", seqs)
	}
	smallest := smaller
	if tokens := max(leastTokens, seqs*(u.DraftTokens+1)); tokens < u.MaxBatchTokens {
		smallest = smaller.and(number("max_batch_tokens", tokens))
	}
	shares := remedy{nil}
	const usualShare = 0.95
	highest := u.spec.Engine.HighestUtilization(m.Footprint)
	for _, share := range [...]float64{min(usualShare, highest), highest} {
		if share > u.MemoryUtilization {
			shares = append(shares, Fix{{"memory_utilization", strconv.FormatFloat(share, 'f', -1, 64)}})
		}
	}
	// A higher share alone comes first, since it limits nothing.
	forms = append(forms, shares[1:min(2, len(shares))]...)
	for _, share := range shares {
		forms = append(forms, share.and(smaller), share.and(smallest))
	}
	return forms
}

func narrower(field string, now gpu.Precision, candidates ...gpu.Precision) (forms remedy) {
	for _, p := range candidates {
		if p.ValueBytes() < now.ValueBytes() {
			forms = append(forms, Fix{{field, string(p)}})
		}
	}
	return forms
}

func (u *setup) narrowerCache() remedy { return narrower("kv_cache", u.KVCache, gpu.BF16, gpu.FP8) }

func (u *setup) narrowerWeights() remedy {
	fourBits := gpu.INT4
	if u.gpu.FP4Format != "" {
		fourBits = u.gpu.FP4Format
	}
	return narrower("weights", u.Weights, gpu.BF16, gpu.FP8, fourBits)
}

// lastResorts join the remedies that have each failed alone.
func (u *setup) lastResorts() remedy {
	var smallest Fix
	for _, r := range [...]remedy{u.narrowerCache(), u.narrowerWeights()} {
		if len(r) > 0 {
			smallest = smallest.and(r[len(r)-1])
		}
	}
	smallest = append(smallest, Change{Field: "max_model_len"}, Change{Field: "max_seqs"})
	return joined(remedy{smallest}, append(remedy{nil}, u.largerLayouts()...))
}
