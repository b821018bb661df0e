package model

import (
	"fmt"
	"math"
	"strings"
)

// searchedLayers reads the block_configs of Llama-Nemotron, whose architecture
// search gave each layer its own sizes and removed some blocks.
func (r *reader) searchedLayers(hidden int) []Group {
	const widthMultiple = 256
	var layers []Group
	var kept []any
	r.pass("num_hidden_layers", "intermediate_size")
	for _, item := range r.list("block_configs") {
		headsInGroup, factor := r.searchedBlock(item)
		var g Group
		if headsInGroup > 0 {
			g.Attention = r.attention(fullBlock, hidden)
			g.Attention.KVHeads = ceilDiv(g.Attention.Heads, headsInGroup)
			g.vectorParams += hidden
		}
		if factor != 0 {
			width := r.whole("the width from ffn_mult", math.Trunc(2*factor*float64(hidden)/3), 2*maxWidth)
			g.MLP = r.mlp(roundUp(max(width, 1), widthMultiple))
			g.vectorParams += hidden
		}
		layers, kept = append(layers, g), append(kept, fmt.Sprintf("%d:%g", headsInGroup, factor))
	}
	if len(layers) == 0 {
		r.failf("block_configs lists no layers")
	}
	r.kept["block_configs"] = kept
	delete(r.sizes, "num_key_value_heads")
	return layers
}

// searchedBlock reads a layer's query heads for each KV head and its MLP's
// factor, where 0 marks a removed block. [Model.Config] writes them as "8:2.625".
func (r *reader) searchedBlock(item any) (headsInGroup int, factor float64) {
	if text, short := item.(string); short {
		heads, mult, _ := strings.Cut(text, ":")
		factor, _ = asNumber(mult)
		return r.whole("n_heads_in_group", heads, maxHeads), factor
	}
	config, _ := item.(object)
	attention, ffn := child(config, "attention"), child(config, "ffn")
	if !isOff(attention["window_length"]) || !isOff(attention["replace_with_linear"]) ||
		!isOff(ffn["replace_with_linear"]) || attention == nil || ffn == nil {
		r.failf("block_configs has a kind of block that Ridgepoint cannot model")
	}
	if isOff(attention["no_op"]) {
		headsInGroup = max(1, r.whole("n_heads_in_group", attention["n_heads_in_group"], maxHeads))
	}
	if isOff(ffn["no_op"]) {
		factor, _ = asNumber(ffn["ffn_mult"])
	}
	return headsInGroup, factor
}
