package calc

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A remedy is one kind of change, from its mildest form on.
type remedy []Fix

// A mender tries changes until a deployment starts.
type mender struct {
	calculator *Calculator
	// tries are left. They bound the time that a hopeless scenario takes.
	tries int
}

const (
	mostTries = 600
	// mostChained obstacles, one behind another, are mended by one fix.
	mostChained = 5
)

// fixes returns the mildest form of each remedy with which the whole deployment
// starts, the cheapest remedy first. Behind earlier obstacles, one is enough.
func (m *mender) fixes(s *Scenario, o obstacle, earlier int) (fixes []Fix) {
	try := func(remedies ...remedy) {
		for _, forms := range remedies {
			if earlier > 0 && len(fixes) > 0 {
				return
			}
			if fix := m.mildest(s, o, forms, earlier); fix != nil {
				fixes = append(fixes, fix)
			}
		}
	}
	u := o.pool
	if o.refusal != nil {
		for _, field := range o.refusal.Fields {
			try(u.alternatives(field))
		}
		return fixes
	}
	// Settings cost the user least, then precision, then GPUs.
	tunings, cache := u.tunings(), u.narrowerCache()
	if try(u.shorter(), tunings, cache); len(fixes) == 0 {
		try(joined(cache, tunings))
	}
	if try(u.narrowerWeights(), u.largerLayouts()); len(fixes) == 0 {
		try(u.lastResorts())
	}
	return fixes
}

// mildest prefers a form that is enough by itself to one that needs a further fix.
func (m *mender) mildest(s *Scenario, o obstacle, forms remedy, earlier int) Fix {
	type partial struct {
		fix     Fix
		changed Scenario
		next    obstacle
	}
	var partials []partial
	for _, fix := range forms {
		if fix = o.pool.own(s, fix); len(fix) == 0 {
			continue
		}
		changed, next, ok := m.try(s, fix)
		if ok && next.pool != nil && o.pool.role == engine.Decode && next.pool.role == engine.Prefill {
			// What mends decode is the likeliest to mend prefill.
			both := fix.and(next.pool.own(&changed, fix))
			if _, last, ok := m.try(s, both); ok && last.pool == nil {
				return both
			}
		}
		switch {
		case !ok:
		case next.pool == nil:
			return fix
		case earlier+1 < mostChained && !next.same(o) && (o.refusal != nil || next.pool.role != o.pool.role):
			partials = append(partials, partial{fix, changed, next})
		}
	}
	for i := range partials {
		if p := &partials[i]; m.tries > 0 {
			if rest := m.fixes(&p.changed, p.next, earlier+1); len(rest) > 0 {
				return p.fix.and(rest[0])
			}
		}
	}
	return nil
}

// try reports false for a fix that is invalid.
func (m *mender) try(s *Scenario, fix Fix) (changed Scenario, next obstacle, ok bool) {
	if m.tries--; m.tries < 0 {
		return changed, next, false
	}
	changed, err := s.With(fix...)
	if err != nil {
		return changed, next, false
	}
	u, err := m.calculator.resolve(changed)
	if err != nil {
		return changed, next, false
	}
	return changed, u.obstacle(), true
}

// own gives a fix the names that this pool's fields have in the scenario, and drops what changes nothing.
func (u *setup) own(s *Scenario, fix Fix) (named Fix) {
	for _, change := range fix {
		if u.role == engine.Prefill {
			change.Field = prefillField(change.Field)
		}
		if s.Get(change.Field) != change.Value {
			named = append(named, change)
		}
	}
	return named
}

// and is f followed by more, which has the last word on a field.
func (f Fix) and(more Fix) (both Fix) {
	for _, change := range f {
		if !slices.ContainsFunc(more, func(later Change) bool { return later.Field == change.Field }) {
			both = append(both, change)
		}
	}
	return append(both, more...)
}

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
	gpus := u.TP * u.DP
	switch field {
	case "engine":
		for _, id := range engine.IDs() {
			if id != u.Engine {
				forms = append(forms, Fix{{field, string(id)}, {Field: "engine_version"}})
			}
		}
	case "gpu":
		return choices(field, "h100-sxm", "h200-sxm", "b200")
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

// layout changes the degrees that differ. Experts that are dealt out stay dealt over all GPUs.
func (u *setup) layout(p model.Parallel) (fix Fix) {
	if p.EP == 0 && u.EP > 1 {
		p.EP = p.TP * p.DP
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
			p.EP = p.TP * p.DP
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
