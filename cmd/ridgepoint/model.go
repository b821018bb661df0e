package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

const modelUsage = `
Usage: ridgepoint model [flags] [MODEL...]

Sizes each MODEL: a preset, a config.json, a checkpoint's folder, its hf.co address, or - for standard input.
With none, it lists the presets. With --gpu, it says which of them fit those GPUs, in what
precision and with what context, and how fast they are for one user.

  ridgepoint model qwen3-32b
  ridgepoint model config.json --format json
  ridgepoint model --gpu rtx-4090 --gpus 2
`

// modelSizes are a whole model's figures, with a 16-bit cache.
type modelSizes struct {
	Name            string        `json:"name"`
	Type            string        `json:"model_type"`
	TotalParams     int           `json:"total_params"`
	ActiveParams    int           `json:"active_params"`
	VisionParams    int           `json:"vision_params"`
	Layers          int           `json:"layers"`
	ContextTokens   int           `json:"context_tokens"`
	Weights         gpu.Precision `json:"weights"`
	WeightsGiB      float64       `json:"weights_gib"` // as an engine loads them on one GPU
	KVBytesPerToken int           `json:"kv_bytes_per_token"`
	KVBytesAt32k    int           `json:"kv_bytes_at_32k"`
	StateBytes      int           `json:"state_bytes_per_sequence"`
	Notes           []string      `json:"notes,omitempty"`
}

func sizesOf(m *model.Model) modelSizes {
	return modelSizes{
		Name: m.Name, Type: m.Type, Layers: m.Layers(), ContextTokens: m.ContextTokens, Notes: m.Notes,
		TotalParams: m.TotalParams(), ActiveParams: m.ActiveParams(), VisionParams: m.VisionParams,
		Weights: m.Weights, WeightsGiB: m.WeightBytes(m.Stages(model.Parallel{})[0], m.ServedWeights()) / roofline.GiB,
		KVBytesPerToken: int(m.KVBytesPerToken(gpu.BF16)), KVBytesAt32k: int(m.KVBytes(32<<10, gpu.BF16)), StateBytes: int(m.StateBytes()),
	}
}

func runModel(c console, args []string) error {
	f := newFlags("model", modelUsage)
	format := f.format()
	asConfig := f.Bool("config", false, "Print one model as a small config.json, to edit and pass back.")
	f.rig()
	names, err := f.parse(c, args)
	if err != nil {
		return err
	}
	load := c.newLoader("")
	if *asConfig {
		return printConfig(c.out, load, names)
	}
	if len(f.given) > 0 {
		return printFits(c.out, *format, load, f.given, names)
	}
	if len(names) == 0 {
		for _, preset := range model.Presets() {
			names = append(names, preset.ID)
		}
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i].fields = []calc.Change{{Field: "model", Value: name}}
	}
	return report[modelSizes]{
		inputs:   []string{"model"},
		headline: []string{"total_params", "active_params", "weights", "weights_gib", "kv_bytes_per_token"},
		remarks:  func(s modelSizes) []string { return s.Notes },
		answer: func(e entry) (modelSizes, error) {
			m, _, err := load.model(e.text("model"))
			if err != nil {
				return modelSizes{}, err
			}
			return sizesOf(m), nil
		},
		detail: func(w io.Writer, e entry) error {
			m, _, err := load.model(e.text("model"))
			if err == nil {
				printModel(w, m)
			}
			return err
		},
	}.print(c.out, *format, listed(entries...))
}

func printConfig(w io.Writer, load *loader, names []string) error {
	if len(names) != 1 {
		return usageErrorf("--config takes one model")
	}
	m, _, err := load.model(names[0])
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", m.Config())
	return err
}

func printModel(w io.Writer, m *model.Model) {
	s, t := sizesOf(m), newTable()
	fmt.Fprintf(w, "%s (%s, %s)\n\n", printable(s.Name), printable(s.Type), s.Weights)
	count := func(label string, n int, unit string) {
		if n > 0 {
			t.add(label, grouped(n), unit)
		}
	}
	count("Parameters", s.TotalParams, "")
	count("Active for a token", s.ActiveParams, "")
	count("Vision tower, about", s.VisionParams, "")
	count("Context limit", s.ContextTokens, "tokens")
	t.add("Weights in memory", figure(s.WeightsGiB), "GiB as "+string(m.ServedWeights()))
	count("KV cache", s.KVBytesPerToken, "bytes a token, in 16 bits")
	count("KV cache at 32k", s.KVBytesAt32k, "bytes a sequence")
	count("Recurrent state", s.StateBytes, "bytes a sequence")
	t.print(w)

	fmt.Fprintln(w)
	groups := newTable("layers", "blocks")
	for _, g := range m.Groups {
		groups.addTailed([]string{grouped(g.Layers)}, describeGroup(g))
	}
	groups.print(w)
	printNotes(w, m.Notes)
}

func describeGroup(g model.Group) string {
	var blocks []string
	add := func(format string, args ...any) { blocks = append(blocks, fmt.Sprintf(format, args...)) }
	switch a := g.Attention; {
	case a != nil:
		add("attention with %d heads and %d KV heads of %d", a.Heads, a.KVHeads, a.HeadDim)
		if a.Window > 0 {
			add("window of %d", a.Window)
		}
		if g.CacheBytes(gpu.BF16) == 0 {
			add("an earlier layer's cache")
		}
	case g.Latent != nil && g.Latent.IsCompressed():
		add("compressed attention with %d heads and a window of %d", g.Latent.Heads, g.Latent.Window)
		if g.Latent.Ratio > 0 {
			add("older tokens pooled by %d", g.Latent.Ratio)
		}
	case g.Latent != nil:
		add("latent attention with %d heads at rank %d", g.Latent.Heads, g.Latent.KVRank)
	case g.DeltaNet != nil:
		add("DeltaNet with %d heads", g.DeltaNet.ValueHeads)
	case g.Mamba != nil && g.Mamba.StateDim == 0:
		add("convolution over %d tokens", g.Mamba.ConvKernel)
	case g.Mamba != nil:
		add("Mamba with a state of %d", g.Mamba.StateDim)
	}
	if x := g.Indexer(); x.IndexHeads > 0 {
		add("an indexer picks %d", x.IndexTopK)
	} else if x.IndexTopK > 0 {
		add("an earlier layer's pick of %d", x.IndexTopK)
	}
	if g.MLP != nil {
		add("MLP of %d", g.MLP.Width)
	}
	if e := g.Experts; e != nil {
		add("%d of %d experts of %d", e.TopK, e.Count, e.Width)
	}
	return strings.Join(blocks, "; ")
}
