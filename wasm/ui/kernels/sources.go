package kernels

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// collection names the measurements that a file's source column stands for.
func collection(source string) string {
	if engine, ok := strings.CutPrefix(source, "aic/"); ok {
		return "NVIDIA's AIConfigurator (" + strings.NewReplacer("vllm-", "vLLM ", "sglang-", "SGLang ", "trtllm-", "TensorRT-LLM ").Replace(engine) + ")"
	}
	names := map[string]string{
		"infersim": "Alibaba's InferSim", "aiter": "AMD's AITER", "mori": "AMD's MoRI", "deepep": "DeepSeek's DeepEP", "vidur": "Microsoft's Vidur",
	}
	return cmp.Or(names[source], source)
}

// sources names the measurements behind the curve, and those of the dots beside it.
func (c plot) sources() string {
	const mostNamed = 4
	var curve, dots []string
	for _, source := range c.curve.Sources() {
		name := collection(source.Name)
		if timed, _ := gpu.Lookup(source.GPU); timed.ID != c.chip.ID {
			name += " on the " + timed.Name
		}
		curve = append(curve, name)
	}
	if c.curve.Origin() == mfu.Measured && c.p.Calculator().TablesOf(c.chip) != mfu.For(c.chip) {
		curve = append(curve, "your rows")
	}
	for _, m := range c.measured {
		if !slices.Contains(dots, m.source) {
			dots = append(dots, m.source)
		}
	}
	if len(dots) > mostNamed {
		dots = append(dots[:mostNamed], "and more")
	}
	text := "The curve is fitted to: " + strings.Join(curve, "; ") + ". "
	if len(dots) == 0 {
		return text + "No measured point of this very shape is at hand."
	}
	return text + "The dots are from: " + strings.Join(dots, "; ") + "."
}
