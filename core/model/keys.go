package model

import (
	"slices"
	"strings"
)

// Limits on a config. Each is far above any published model, and together they
// keep every count within an int.
const (
	MaxConfigBytes = 5 << 20

	maxLayers  = 1 << 10
	maxHidden  = 1 << 17
	maxWidth   = 1 << 19
	maxHeads   = 1 << 12
	maxExperts = 1 << 13
	maxVocab   = 1 << 24
	maxTokens  = 1 << 30
	maxFactor  = 1 << 7
	maxParams  = 100e12
)

// A key is a setting of config.json under the name that this package uses.
type key struct {
	name    string
	label   string // for people; a key with a label is an editable dimension
	limit   int
	aliases string // other families' names for it, the most trusted first
}

var keys = []key{
	{"num_hidden_layers", "Layers", maxLayers, "n_layer n_layers num_layers"},
	{"hidden_size", "Hidden size", maxHidden, "n_embd n_embed d_model dim"},
	{"num_attention_heads", "Attention heads", maxHeads, "n_head n_heads num_heads"},
	{"num_key_value_heads", "KV heads", maxHeads, "num_kv_heads n_head_kv n_kv_heads kv_n_heads multi_query_group_num num_query_groups num_attention_groups"},
	{"head_dim", "Head size", maxHeads, "attention_head_dim kv_channels"},
	{"intermediate_size", "MLP width", maxWidth, "ffn_dim ffn_hidden_size n_inner hidden_dim"},
	{"intermediate_size_mlp", "Dense MLP width", maxWidth, "prefix_dense_intermediate_size dense_intermediate_size"},
	{"block_ff_dim", "MLP width", maxWidth, ""},
	{"vocab_size", "Vocabulary", maxVocab, "padded_vocab_size"},
	{"max_position_embeddings", "Context limit", maxTokens, "n_positions n_ctx max_seq_len seq_length max_sequence_length model_max_length"},

	{"sliding_window", "Sliding window", maxTokens, "sliding_window_size interleaved_sliding_window"},
	{"attention_chunk_size", "Attention chunk", maxTokens, ""},
	{"sliding_window_pattern", "", maxLayers, "_sliding_window_pattern global_attn_every_n_layers layer_switch"},
	{"global_head_dim", "Head size in full layers", maxHeads, ""},
	{"num_global_key_value_heads", "KV heads in full layers", maxHeads, ""},
	{"swa_num_attention_heads", "Heads in sliding layers", maxHeads, "num_sliding_attention_heads"},
	{"swa_num_key_value_heads", "KV heads in sliding layers", maxHeads, ""},
	{"swa_head_dim", "", maxHeads, ""},
	{"swa_v_head_dim", "", maxHeads, ""},
	{"num_kv_shared_layers", "Layers without a cache", maxLayers, ""},
	{"hidden_size_per_layer_input", "Layer embedding size", maxHeads, ""},
	{"vocab_size_per_layer_input", "", maxVocab, ""},

	{"num_experts", "Experts", maxExperts, "num_local_experts n_routed_experts moe_num_experts"},
	{"num_experts_per_tok", "Experts per token", maxExperts, "experts_per_token num_experts_per_token moe_topk moe_top_k moe_k top_k_experts"},
	{"moe_intermediate_size", "Expert width", maxWidth, "expert_intermediate_size expert_ffn_hidden_size"},
	{"moe_latent_size", "Expert input size", maxHidden, "routed_expert_hidden_size"},
	{"n_shared_experts", "Shared experts", maxFactor, "num_shared_experts num_shared_expert moe_num_shared_experts"},
	{"shared_expert_intermediate_size", "Shared expert width", maxWidth, "shared_intermediate_size moe_shared_expert_intermediate_size share_expert_dim share_expert_dims"},
	{"first_k_dense_replace", "Leading dense layers", maxLayers, "num_dense_layers moe_layer_start_index"},
	{"expert_layer_period", "", maxLayers, "decoder_sparse_step interleave_moe_layer_step moe_layer_interval"},

	{"q_lora_rank", "Query rank", maxHidden, ""},
	{"kv_lora_rank", "KV rank", maxHidden, ""},
	{"qk_nope_head_dim", "Head size without position", maxHeads, ""},
	{"qk_rope_head_dim", "Rotary head size", maxHeads, ""},
	{"v_head_dim", "Value head size", maxHeads, ""},
	{"index_n_heads", "Indexer heads", maxHeads, "sparse_num_index_heads"},
	{"index_head_dim", "Indexer head size", maxHeads, "sparse_index_dim"},
	{"index_topk", "Tokens attended to", maxTokens, ""},
	{"indexer_types", "", 0, "index_topk_pattern"},
	{"sparse_topk_blocks", "Blocks attended to", maxHeads, ""},
	{"sparse_block_size", "", maxHeads, ""},
	{"o_groups", "Output groups", maxHeads, ""},
	{"o_lora_rank", "Output rank", maxHidden, ""},
	{"hc_mult", "", maxFactor, ""},

	{"attn_layer_period", "", maxLayers, "full_attention_interval"},
	{"attn_layer_indices", "", maxLayers, "full_attn_idxs"},
	{"linear_num_key_heads", "Linear key heads", maxHeads, ""},
	{"linear_num_value_heads", "Linear value heads", maxHeads, "linear_num_heads"},
	{"linear_key_head_dim", "Linear key size", maxHeads, ""},
	{"linear_value_head_dim", "Linear value size", maxHeads, "linear_head_dim"},
	{"mamba_num_heads", "Mamba heads", maxHeads, "mamba_n_heads"},
	{"mamba_head_dim", "Mamba head size", maxHeads, "mamba_d_head"},
	{"mamba_d_state", "Mamba state size", maxHeads, "ssm_state_size state_size mamba_state_dim"},
	{"mamba_n_groups", "Mamba groups", maxHeads, "n_groups mamba_num_groups"},
	{"mamba_expand", "", maxFactor, "expand"},
	{"mamba_dt_rank", "", maxHidden, "time_step_rank"},
	{"conv_kernel", "", maxFactor, "mamba_d_conv linear_conv_kernel_dim linear_short_conv_kernel_size conv_l_cache"},
	{"mamba_ssm_dtype", "", 0, "mamba_ssm_cache_dtype"},

	{"num_nextn_predict_layers", "", maxLayers, "mtp_num_hidden_layers num_mtp_modules"},
	{"layer_types", "", 0, "layers_block_type"},
	{"vision_parameters", "", maxParams, ""},
	{"torch_dtype", "", 0, "dtype"},
	{"quantization_config", "", 0, "compression_config quantization"},
	{"rope_scaling", "", 0, "rope_parameters"},
	{"partial_rotary_factor", "", 0, "rotary_pct rope_pct"},
	{"tie_word_embeddings", "", 0, "tie_embedding tie_embeddings tied_embeddings"},
	{"qkv_bias", "", 0, "use_qkv_bias add_qkv_bias"},
	{"attn_output_gate", "", 0, "attention_output_gate"},
	{"use_bias", "", 0, "bias add_bias_linear"},
	{"use_qk_norm", "", 0, "qk_norm qk_layernorm qk_ln"},
}

// limitOf is the greatest value of a key. Those not listed are small counts.
func limitOf(name string) int {
	if i := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); i >= 0 {
		return keys[i].limit
	}
	return maxLayers
}

// unmodelled holds keys that, when on, mark a design that cannot be sized here.
var unmodelled = []struct{ key, design string }{
	{"is_encoder_decoder", "an encoder and a decoder"},
	{"type_vocab_size", "an encoder, which generates no text"},
	{"add_cross_attention", "cross-attention"},
	{"cross_attention_layers", "cross-attention"},
	{"use_cla", "a KV cache shared between layers"},
	{"linear_attn_config", "linear attention of its own design"},
	{"layer_group_size", "lightning attention"},
	{"num_attention_heads_per_layer", "attention heads that differ by layer"},
	{"zero_expert_num", "experts that compute nothing"},
	{"blocksparse_block_size", "block-sparse attention"},
}

// Keys that leave the cost of serving alone, by name, ending and part: those
// of training, sampling, routing, scaling and the library's own bookkeeping.
// Any other key that is on and unread earns a note.
var (
	harmlessKeys = strings.Fields(`
		activation activation_function activation_sparsity_pattern activation_type altup_coef_clip architectures
		attn_impl attn_type attn_uses_sequence_id auto_map bf16 block_dim block_use_swiglu chunk_size
		cla_share_factor clip_qkv conv_dim conv_dim_out dense_list dim_model_base do_layer_norm_before
		do_sample embedding_fraction ep_size for_llm_compressor fp16 hidden_activation
		initial_context_length is_decoder layerdrop linear_allow_neg_eigval linear_gate_lower_bound mamba_chunk_size max_length
		max_window_layers min_length mlp_intermediate_size mlp_type model_type multi_query_attention
		n_group name_or_path num_expert_group num_logits_to_keep num_return_sequences
		order_of_interleaved_layers org_vocab_size original_max_position_embeddings parallel_attn
		pool_type position_embedding_type prefix problem_type qk_head_dim scoring_func seq_aux
		shared_moe_mode swiglu_limit temperature top_k top_p topk_group topk_method torchscript
		typical_p use_associative_scan use_bfloat16 use_cache use_dynamic_ntk use_embedding_sharing
		use_flash_attn use_gated_activation use_grouped_topk use_logn_attn use_mamba_kernels
		use_mixed_mlp_moe use_pos_enc vocab_size_per_layer_input
		activation_situ_beta activation_situ_linear_beta att_impl_type attention_projection_layout attn_res_block_size
		hc_sinkhorn_iters moe_every_n_layer moe_layer_offset num_hash_layers output_gate_type sparse_disable_index_value
		sparse_local_block sparse_score_type swiglu_alpha swiglu_limits swiglu_limits_shared use_head_wise_attn_gate
		use_moe yarn_only_types`)
	harmlessEndings = strings.Fields(`_act _bias _fn _id _index _strategy _version`)
	harmlessParts   = strings.Fields(`
		_dt_ _eps _log_ _token_ alibi attn_temperature beam checkpointing drop fp32 fusion
		implementation init jitter label loss mtp multiplier nextn norm output_router overlap
		penalty pretraining return_dict rope rotary router_ scal softcap summary_ task time_step
		tokenizer unsloth use_parallel_`)
)

func isHarmless(name string) bool {
	return strings.HasPrefix(name, "_") || slices.Contains(harmlessKeys, name) || containsAny(name, harmlessParts...) ||
		slices.ContainsFunc(harmlessEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
