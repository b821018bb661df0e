package roofline

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// addCausal adds attention in which a token sees at most window tokens, or all if that is 0.
func (c *compiler) addCausal(name string, decode, prefill mfu.Op, window, layers int) {
	reach := math.Inf(1)
	if window > 0 {
		reach = float64(window)
	}
	decodeTuning, prefillTuning := c.attentionTunings(decode.Family)
	spared := 1 - c.Overheads[engine.SharedPrefixReads]
	sliding := window > 0 && decode.Family == mfu.AttentionDecode
	k := kernel{
		name: name + ", decode", part: AttentionPart, calls: layers, axis: decodeAxis, op: decode, tuning: decodeTuning,
		work: func(s *Step) (batch, length float64) {
			if sliding && s.WindowedTokens > 0 {
				return s.Decodes, fast.Min(s.WindowedTokens, reach)
			}
			return s.Decodes, fast.Min(s.ContextTokens-spared*s.SharedTokens*(1-1/fast.Max(s.Decodes, 1)), reach)
		},
	}
	// On data-centre Blackwell the table already times TensorRT-LLM's kernel.
	if c.Engine.VendorKernels && !c.onBlackwell() && decode.Family == mfu.AttentionDecode && decode.KVDType.ValueBytes() == 1 {
		decode.KVDType = gpu.BF16
		k.curve = narrowed{c.table(decode), 0.5}
	}
	c.add(k)
	c.add(kernel{
		name: name + ", prefill", part: AttentionPart, calls: layers, axis: prefillAxis, op: prefill, tuning: prefillTuning,
		work: func(s *Step) (batch, length float64) { return likeWholePrompts(s, reach) },
	})
}

func (c *compiler) attentionTunings(family mfu.Family) (decode, prefill tuning) {
	decodeScale := engine.VendorAttentionScale
	if family == mfu.AttentionDecode && !c.Engine.VendorKernels {
		decodeScale = engine.DecodeAttentionScale
	}
	decode = scaled(c.Overheads[decodeScale] * c.Scales.Attention)
	prefill = scaled(c.Overheads[engine.PrefillAttentionScale] * c.Scales.Compute)
	decode.savedUs, prefill.savedUs = c.Overheads[engine.GraphSavingUs], c.Overheads[engine.GraphSavingUs]
	return decode, prefill
}

// likeWholePrompts finds prompts without a prefix or a window, which is what
// the tables time, that hold as many pairs of a query and a key as the step's chunks.
func likeWholePrompts(s *Step, reach float64) (batch, length float64) {
	if s.PrefillTokens == 0 {
		return 0, 0
	}
	keys := s.AttendedTokens
	if 2*keys > reach {
		keys = reach - reach*reach/(4*keys) // the mean of min(position, reach)
	}
	if length = 2 * keys; length <= s.PrefillTokens {
		return s.PrefillTokens / length, length
	}
	return 1, math.Sqrt(2 * keys * s.PrefillTokens)
}

func (c *compiler) recurrentDecode() tuning {
	return scaled(c.Overheads[engine.RecurrentDecodeScale] * c.Scales.Attention)
}

func (c *compiler) recurrentPrefill() tuning {
	return scaled(c.Overheads[engine.RecurrentPrefillScale] * c.Scales.Compute)
}
