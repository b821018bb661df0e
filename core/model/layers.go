package model

import (
	"slices"
)

// A block is a kind of mixer or feed-forward part.
type block int

const (
	noBlock block = iota
	fullBlock
	slidingBlock
	chunkedBlock
	deltaNetBlock
	mambaBlock
	convolutionBlock
	mlpBlock
	expertsBlock
)

// blockNames holds the spellings of layer_types and the patterns like it.
var blockNames = map[string]block{
	"full_attention": fullBlock, "attention": fullBlock, "deepseek_sparse_attention": fullBlock, "*": fullBlock, "G": fullBlock, "0": fullBlock,
	"sliding_attention": slidingBlock, "L": slidingBlock, "1": slidingBlock,
	"chunked_attention": chunkedBlock,
	"linear_attention":  deltaNetBlock,
	"mamba":             mambaBlock, "M": mambaBlock,
	"conv": convolutionBlock,
	"mlp":  mlpBlock, "dense": mlpBlock, "-": mlpBlock,
	"moe": expertsBlock, "sparse": expertsBlock, "E": expertsBlock,
}

// A plan is a layer's mixer and its feed-forward part.
type plan struct {
	mixer, feedForward block
	borrowsCache       bool

	dense, sharesIndex bool // in a model with sparse attention
	ratio              int  // of compressed attention
}

// layers returns the model's count layers in order, each as a group of one, and
// after them the prediction layer if it is asked for.
func (r *reader) layers(hidden int, predicts bool) (layers []Group, count int) {
	if r.given["block_configs"] != nil {
		layers = r.searchedLayers(hidden)
		return layers, len(layers)
	}
	plans := r.plans()
	r.planSparsity(plans)
	built := map[plan]Group{}
	for _, p := range plans {
		if _, ok := built[p]; !ok {
			built[p] = r.layer(p, hidden)
		}
		layers = append(layers, built[p])
	}
	if predicts {
		layers = append(layers, r.predictionLayer(plans, hidden))
	}
	return layers, len(plans)
}

func (r *reader) plans() []plan {
	pattern, _ := r.given["hybrid_override_pattern"].(string)
	count := r.size("num_hidden_layers", min(max(len(pattern), len(items(r.given, "layer_types"))), maxLayers))
	if r.value("num_hidden_layers") == nil {
		r.kept["num_hidden_layers"] = float64(count) // the kept list may be shorter
	}
	mixers, feedForwards := r.mixers(count), r.feedForwards(count)
	oneBlock, sideBySide := r.flag("one_block_per_layer", pattern != ""), r.flag("mamba_beside_attention", false)
	borrowing := r.count("num_kv_shared_layers", 0)
	if borrowing >= count {
		r.failf("num_kv_shared_layers (%d) leaves no layer with a cache: a draft model cannot run alone", borrowing)
	}
	var plans []plan
	for i, mixer := range mixers {
		switch {
		case mixer == mlpBlock || mixer == expertsBlock:
			plans = append(plans, plan{feedForward: mixer})
		case oneBlock:
			plans = append(plans, plan{mixer: mixer})
		case sideBySide:
			r.notef("Each layer runs Mamba beside attention, and is counted as two layers.")
			plans = append(plans, plan{mixer: mambaBlock}, plan{mixer: mixer, feedForward: feedForwards[i]})
		default:
			plans = append(plans, plan{mixer: mixer, feedForward: feedForwards[i], borrowsCache: i >= count-borrowing})
		}
	}
	return plans
}

// named reads a pattern of blocks, or returns nil if there is none.
func (r *reader) named(name string, layers int) (blocks []block) {
	for _, item := range r.perLayer(name, layers) {
		b, ok := blockNames[item]
		if !ok {
			r.failf("%s has layers of type %q, which Ridgepoint cannot model", name, clip(item))
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// mixers says how each layer mixes tokens. A list wins over any rule.
func (r *reader) mixers(layers int) []block {
	for _, name := range []string{"layer_types", "hybrid_override_pattern", "hybrid_layer_pattern"} {
		if listed := r.named(name, layers); listed != nil {
			r.pass("hybrid_override_pattern", "hybrid_layer_pattern", "sliding_window_pattern", "attn_layer_period", "attn_layer_offset",
				"attn_layer_indices", "sliding_window", "use_sliding_window", "attention_chunk_size")
			return listed
		}
	}
	mixers := r.attentionKinds(layers)
	recurrent := blockNames[r.word("recurrent_layer_type")]
	if recurrent == noBlock && r.given["linear_num_value_heads"] != nil {
		recurrent = deltaNetBlock
	}
	if recurrent != noBlock {
		listed, periodic := r.indices("attn_layer_indices"), r.periodic("attn_layer", 0)
		for i := range mixers {
			if !listed[i] && !periodic(i) {
				mixers[i] = recurrent
			}
		}
	}
	return mixers
}

// periodic reads a rule of the form "every nth layer, from this one".
func (r *reader) periodic(prefix string, defaultPeriod int) func(layer int) bool {
	period := r.count(prefix+"_period", defaultPeriod)
	offset := r.count(prefix+"_offset", period-1)
	return func(layer int) bool { return period > 0 && layer%period == offset }
}

// attentionKinds says which layers have a window, in a config that lists none.
func (r *reader) attentionKinds(layers int) []block {
	kinds := slices.Repeat([]block{fullBlock}, layers)
	switch {
	case r.count("attention_chunk_size", 0) > 0:
		flags, fullEvery := r.perLayer("no_rope_layers", layers), r.size("no_rope_layer_interval", 4)
		for i := range kinds {
			if flags != nil && flags[i] != "0" || flags == nil && (i+1)%fullEvery != 0 {
				kinds[i] = chunkedBlock
			}
		}
	case r.window() == 0:
		r.pass("sliding_window_pattern")
	case word(r.given, "sliding_window_pattern") != "" && !isNumber(r.given["sliding_window_pattern"]):
		return r.named("sliding_window_pattern", layers)
	default:
		fullEvery := r.count("sliding_window_pattern", 0)
		for i := r.count("max_window_layers", 0); i < layers; i++ {
			if fullEvery == 0 || (i+1)%fullEvery != 0 {
				kinds[i] = slidingBlock
			}
		}
	}
	return kinds
}

func isNumber(value any) bool {
	_, ok := asNumber(value)
	return ok
}

// window is the sliding window in tokens, or 0 if there is none or it is off.
func (r *reader) window() int {
	if !r.flag("use_sliding_window", true) {
		r.pass("sliding_window")
		return 0
	}
	return r.count("sliding_window", 0)
}

// feedForwards says which layers have experts, and which an MLP.
func (r *reader) feedForwards(layers int) []block {
	kinds := slices.Repeat([]block{mlpBlock}, layers)
	rules := []string{"first_k_dense_replace", "moe_layer_end_index", "expert_layer_period", "expert_layer_offset",
		"moe_layer_freq", "mlp_only_layers", "moe_layers"}
	r.pass(rules...)
	if r.count("num_experts", 0) <= 1 {
		if selected, _ := asNumber(r.given["num_experts_per_tok"]); selected > 1 && r.given["num_experts"] == nil {
			r.failf("the config gives num_experts_per_tok but no num_experts")
		}
		r.pass("num_experts_per_tok", "mlp_layer_types")
		return kinds
	}
	r.pass("intermediate_size", "intermediate_size_mlp", "enable_moe_block")
	if listed := r.named("mlp_layer_types", layers); listed != nil {
		return listed
	}
	hasExperts := r.expertRule(layers)
	for i := range kinds {
		if hasExperts(i) {
			kinds[i] = expertsBlock
		}
	}
	return kinds
}

// expertRule joins the families' rules for which layers have experts.
func (r *reader) expertRule(layers int) func(layer int) bool {
	if listed := r.indices("moe_layers"); len(listed) > 0 {
		return func(i int) bool { return listed[i] }
	}
	from, to := r.count("first_k_dense_replace", 0), layers
	if r.given["moe_layer_end_index"] != -1.0 {
		to = r.count("moe_layer_end_index", layers)
	}
	dense, periodic := r.indices("mlp_only_layers"), r.periodic("expert_layer", 1)
	every, flags := 1, []string(nil)
	if items(r.given, "moe_layer_freq") != nil {
		flags = r.perLayer("moe_layer_freq", layers)
	} else {
		every = r.size("moe_layer_freq", 1)
	}
	return func(i int) bool {
		return from <= i && i <= to && !dense[i] && periodic(i) && i%every == 0 && (flags == nil || flags[i] != "0")
	}
}

// isLike compares two layers by their blocks' values.
func (g Group) isLike(other Group) bool {
	like := same(g.Attention, other.Attention) && same(g.Latent, other.Latent) && same(g.DeltaNet, other.DeltaNet) &&
		same(g.Mamba, other.Mamba) && same(g.MLP, other.MLP) && same(g.Experts, other.Experts)
	g.Attention, g.Latent, g.DeltaNet, g.Mamba, g.MLP, g.Experts = other.Attention, other.Latent, other.DeltaNet, other.Mamba, other.MLP, other.Experts
	return like && g == other
}

func same[Block comparable](a, b *Block) bool { return a == b || a != nil && b != nil && *a == *b }

// group gathers like layers, and returns each layer's index among the groups.
func group(layers []Group) (groups []Group, layout []int) {
	for _, layer := range layers {
		i := slices.IndexFunc(groups, layer.isLike)
		if i < 0 {
			i, groups = len(groups), append(groups, layer)
		}
		layout = append(layout, i)
	}
	for _, i := range layout {
		groups[i].Layers++
	}
	return groups, layout
}
