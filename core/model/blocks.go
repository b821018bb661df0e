package model

import "cmp"

// layer builds one layer of a plan.
func (r *reader) layer(p plan, hidden int) Group {
	var g Group
	switch p.mixer {
	case noBlock, mlpBlock, expertsBlock:
	case fullBlock, slidingBlock, chunkedBlock:
		g.Attention, g.Latent = r.anyAttention(p, hidden)
	case deltaNetBlock, mambaBlock:
		// "linear_attention" may stand for any recurrent layer; the sizes tell which.
		if p.mixer == mambaBlock || r.given["mamba_d_state"] != nil && r.given["linear_num_value_heads"] == nil {
			g.Mamba = r.mamba(hidden)
		} else {
			g.DeltaNet = r.deltaNet()
		}
	case convolutionBlock:
		g.Mamba = &Mamba{Heads: hidden, HeadDim: 1, ConvKernel: r.size("conv_kernel", 3)}
	}
	if p.feedForward == expertsBlock {
		g.Experts, g.MLP = r.experts(hidden)
	} else if p.feedForward != noBlock {
		g.MLP = r.mlp(r.denseWidth(hidden))
		if p.borrowsCache && r.flag("use_double_wide_mlp", false) {
			g.MLP.Width *= 2
		}
	}
	g.inputWidth, g.bypassRank = r.count("hidden_size_per_layer_input", 0), r.count("laurel_rank", 0)
	g.ResidualStreams = r.count("hc_mult", 0)
	norms := 2
	if p.mixer == noBlock || p.feedForward == noBlock {
		norms = 1
	}
	g.vectorParams = r.count("norms_per_layer", norms)*r.normParams(hidden) + g.mixerVectorParams()
	return g
}

func (r *reader) anyAttention(p plan, hidden int) (*Attention, *Latent) {
	switch {
	case !isOff(r.given["compress_ratios"]):
		return nil, r.compressedLatent(p)
	case r.count("kv_lora_rank", 0) > 0:
		return nil, r.latent(p, hidden)
	}
	a := r.attention(p.mixer, hidden)
	a.borrowsCache, a.Indexer = p.borrowsCache, r.blockIndexer(p)
	return a, nil
}

func (r *reader) normParams(hidden int) int {
	if r.flag("norm_bias", false) {
		return 2 * hidden
	}
	return hidden
}

// mixerVectorParams counts a mixer's own norms, convolution taps and per-head constants.
func (g Group) mixerVectorParams() int {
	switch a, l, d, s := g.Attention, g.Latent, g.DeltaNet, g.Mamba; {
	case a != nil && a.QKNorm:
		return 2 * a.HeadDim
	case l != nil:
		return l.QRank + l.KVRank + 2*l.IndexDim
	case d != nil:
		return d.convChannels()*d.ConvKernel + 2*d.ValueHeads + d.ValueDim
	case s != nil && s.StateDim == 0:
		return s.convChannels() * s.ConvKernel
	case s != nil && s.StepRank > 0:
		return s.convChannels() * (s.ConvKernel + s.StateDim + 3)
	case s != nil:
		return s.convChannels()*(s.ConvKernel+1) + s.Heads*(s.HeadDim+3)
	}
	return 0
}

func (r *reader) attention(kind block, hidden int) *Attention {
	bias := r.flag("attention_bias", r.flag("use_bias", false))
	a := &Attention{
		Heads:      r.size("num_attention_heads", 0),
		QKNorm:     r.flag("use_qk_norm", false),
		WideQKNorm: r.flag("wide_qk_norm", false),
		Gated:      r.flag("attn_output_gate", false),
		inputBias:  r.flag("qkv_bias", bias),
		outputBias: r.flag("attention_out_bias", bias),
	}
	if r.value("head_dim") == nil && hidden%a.Heads != 0 {
		r.failf("num_attention_heads (%d) does not divide hidden_size (%d), and the config gives no head_dim", a.Heads, hidden)
	}
	a.HeadDim = r.size("head_dim", hidden/a.Heads)
	a.KVHeads = r.kvHeads(a.Heads)
	switch kind {
	case slidingBlock:
		a.Window = r.window()
		a.Heads, a.KVHeads = r.sizeOr("swa_num_attention_heads", a.Heads), r.sizeOr("swa_num_key_value_heads", a.KVHeads)
		a.HeadDim, a.ValueDim = r.sizeOr("swa_head_dim", a.HeadDim), r.count("swa_v_head_dim", 0)
	case chunkedBlock:
		a.Window, a.Chunked = r.size("attention_chunk_size", 0), true
	default:
		r.widenFullLayer(a)
	}
	a.ValueDim = cmp.Or(a.ValueDim, r.sizeOr("v_head_dim", a.HeadDim))
	if a.Heads%a.KVHeads != 0 {
		r.failf("num_key_value_heads (%d) does not divide num_attention_heads (%d)", a.KVHeads, a.Heads)
	}
	return a
}

// kvHeads follows Falcon, whose newer layout overrides multi_query.
func (r *reader) kvHeads(heads int) int {
	newLayout, multiQuery := r.flag("new_decoder_architecture", false), r.flag("multi_query", false)
	if multiQuery && !newLayout {
		r.pass("num_key_value_heads")
		return 1
	}
	return r.size("num_key_value_heads", heads)
}

// widenFullLayer applies Gemma 4's own sizes for layers without a window.
func (r *reader) widenFullLayer(a *Attention) {
	if size := r.count("global_head_dim", 0); size > 0 {
		a.HeadDim = size
	}
	r.pass("num_global_key_value_heads")
	if a.keyIsValue = r.flag("attention_k_eq_v", false); a.keyIsValue {
		a.KVHeads = r.size("num_global_key_value_heads", a.KVHeads)
	}
}

func (r *reader) latent(p plan, hidden int) *Latent {
	if p.mixer != fullBlock {
		r.failf("the config has latent attention with a window, which Ridgepoint cannot model")
	}
	r.pass("num_key_value_heads", "head_dim", "use_mla")
	l := &Latent{
		Heads:   r.size("num_attention_heads", 0),
		QRank:   r.count("q_lora_rank", 0),
		KVRank:  r.size("kv_lora_rank", 0),
		NopeDim: r.size("qk_nope_head_dim", 0),
		RopeDim: r.size("qk_rope_head_dim", 0),
	}
	l.VDim = r.size("v_head_dim", hidden/l.Heads)
	l.Gated, l.Indexer = r.flag("mla_use_output_gate", false), r.tokenIndexer(p)
	return l
}

func (r *reader) deltaNet() *DeltaNet {
	d := &DeltaNet{
		KeyHeads:        r.size("linear_num_key_heads", 0),
		ValueHeads:      r.size("linear_num_value_heads", 0),
		KeyDim:          r.size("linear_key_head_dim", 0),
		ValueDim:        r.size("linear_value_head_dim", 0),
		ConvKernel:      r.size("conv_kernel", 4),
		StateValueBytes: r.stateValueBytes(),
	}
	if r.flag("linear_decay_per_channel", false) {
		r.notef("Kimi delta attention is timed as Gated DeltaNet, whose kernels do a little less.")
		if d.decayRank = d.KeyDim; !r.flag("linear_use_full_rank_gate", false) {
			d.gateRank = d.KeyDim
		}
	}
	return d
}

func (r *reader) mamba(hidden int) *Mamba {
	s := &Mamba{
		Groups:          r.size("mamba_n_groups", 1),
		StateDim:        r.size("mamba_d_state", 0),
		ConvKernel:      r.size("conv_kernel", 4),
		StateValueBytes: r.stateValueBytes(),
	}
	r.pass("mamba_dt_rank", "mamba_d_ssm", "intermediate_size", "num_attention_heads")
	inner := r.size("mamba_expand", 2) * hidden
	if r.count("mamba_version", 2) == 1 {
		s.Heads, s.HeadDim, s.StepRank = inner, 1, r.size("mamba_dt_rank", ceilDiv(hidden, 16))
		return s
	}
	if s.Heads = r.count("mamba_num_heads", 0); s.Heads > 0 {
		s.HeadDim = r.size("mamba_head_dim", inner/s.Heads)
		return s
	}
	s.HeadDim = r.size("mamba_head_dim", r.count("head_dim", 0))
	s.Heads = ceilDiv(inner, s.HeadDim)
	return s
}

// stateValueBytes follows vLLM: the state is 16-bit unless the config asks for more.
func (r *reader) stateValueBytes() int {
	if r.word("mamba_ssm_dtype") == "float32" {
		return 4
	}
	return 2
}

func (r *reader) mlp(width int) *MLP {
	return &MLP{Width: width, Gated: r.flag("gated_mlp", true), bias: r.flag("mlp_bias", r.flag("use_bias", false))}
}

func (r *reader) denseWidth(hidden int) int {
	if width := r.count("intermediate_size_mlp", 0); width > 0 {
		return width
	}
	// A Granite 4 without experts keeps only its shared expert.
	if r.count("num_experts", 0) == 0 && r.count("shared_expert_intermediate_size", 0) > 0 {
		r.pass("intermediate_size")
		return r.size("shared_expert_intermediate_size", 0)
	}
	r.pass("intermediate_size", "block_ffn_dim_multiplier", "block_multiple_of")
	width := r.count("block_ff_dim", 0)
	if width == 0 {
		width = r.size("intermediate_size", int(r.ratio("expansion_ratio", 0, maxFactor)*float64(hidden)))
	}
	if r.flag("block_auto_adjust_ff_dim", false) {
		// LFM2 states the width of an MLP without a gate, and keeps its parameter count.
		width = int(r.ratio("block_ffn_dim_multiplier", 1, maxFactor) * float64(2*width/3))
		return roundUp(max(width, 1), r.size("block_multiple_of", 256))
	}
	if r.flag("intermediate_size_counts_gate", false) {
		return ceilDiv(width, 2)
	}
	return width
}

// experts returns the routed experts, and the shared ones as one MLP or nil.
func (r *reader) experts(hidden int) (*Experts, *MLP) {
	e := &Experts{Count: r.size("num_experts", 0), TopK: r.size("num_experts_per_tok", 0), Hidden: hidden}
	if e.TopK > e.Count {
		r.failf("num_experts_per_tok (%d) is more than num_experts (%d)", e.TopK, e.Count)
	}
	if e.Width = r.count("moe_intermediate_size", 0); e.Width == 0 {
		e.Width = r.size("intermediate_size", 0)
	}
	if latent := r.count("moe_latent_size", 0); latent > 0 {
		e.Hidden = latent
	}
	like := r.mlp(e.Width)
	e.Local, e.Gated, e.bias = e.Count, like.Gated, like.bias

	shared := r.count("shared_expert_intermediate_size", 0)
	r.pass("n_shared_experts")
	if r.flag("mlp_beside_experts", false) {
		shared = r.size("intermediate_size", 0)
	} else if shared == 0 {
		shared = r.count("n_shared_experts", 0) * e.Width
	}
	if shared == 0 {
		return e, nil
	}
	return e, r.mlp(shared)
}
