package model

// readPositions sizes learned position embeddings or the engine's rotary
// table, which for a context of millions of tokens takes gigabytes.
func (r *reader) readPositions(m *Model) {
	if r.flag("alibi", false) || r.flag("without_positions", false) {
		r.pass("learned_pos_emb")
		return
	}
	if r.flag("learned_pos_emb", false) {
		m.outerParams += m.ContextTokens * m.Hidden
		return
	}
	rows := r.stretchContext(m)
	fraction := r.ratio("partial_rotary_factor", 1, 1)
	for _, g := range m.Groups {
		if g.Attention != nil {
			m.rotaryValues = max(m.rotaryValues, rows*int(fraction*float64(g.Attention.HeadDim)))
		} else if g.Latent != nil && !r.flag("mla_use_nope", false) {
			m.rotaryValues = max(m.rotaryValues, rows*g.Latent.RopeDim)
		}
	}
}

// stretchContext applies rope_scaling and returns the rows of the rotary table.
// YaRN extends the context limit; linear scaling enlarges only the table.
func (r *reader) stretchContext(m *Model) (rows int) {
	scaling := child(r.given, "rope_scaling")
	if full := child(scaling, "full_attention"); full != nil {
		scaling = full
	}
	inherit(r.given, scaling, "partial_rotary_factor")
	kind := word(scaling, "rope_type", "type")
	factor, _ := asNumber(scaling["factor"])
	original, _ := asNumber(scaling["original_max_position_embeddings"])
	stretches := func(tokens float64) bool { return tokens > float64(m.ContextTokens) && tokens <= maxTokens }
	switch linear := factor * float64(m.ContextTokens); {
	case kind == "linear" && stretches(linear):
		r.kept["rope_scaling"] = object{"rope_type": kind, "factor": factor}
		return int(linear)
	case kind == "yarn" && stretches(factor*original):
		r.kept["rope_scaling"] = object{"rope_type": kind, "factor": factor, "original_max_position_embeddings": original}
		m.ContextTokens = int(factor * original)
	}
	return m.ContextTokens
}
