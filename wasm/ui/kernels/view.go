package kernels

import (
	"cmp"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	viewName     = "kernels"
	actionFamily = "kernel-family"
	actionShape  = "kernel-shape"
)

// View is the Kernels view.
type View struct {
	form form.Form
	importer
}

// Info implements [ui.View].
func (*View) Info() ui.Info {
	params := []string{showParam, familyParam, dtypeParam, kvDTypeParam}
	for _, d := range dimensions {
		params = append(params, d.name)
	}
	return ui.Info{Name: viewName, Title: "Kernels", Params: append(params, coldParam, prequantizedParam, backendParam, networkParam, overParam, nearestParam)}
}

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) {
	switch e.Action {
	case actionFamily:
		if e.Value != cmp.Or(p.Get(familyParam), string(mfu.GEMM)) {
			p.Set(cleared(mfu.Family(e.Value))...)
		}
	case actionShape:
		chip, _ := chosenGPU(p) // Without a GPU, no shape is offered.
		shapes := v.shapes(chip)
		if i, err := strconv.Atoi(e.Value); err == nil && i >= 0 && i < len(shapes) {
			p.Set(choosing(chip, shapes[i].call)...)
		}
	default:
		if !v.form.Handle(p, e) {
			v.handle(p, e)
		}
	}
}

func chosenGPU(p *ui.Page) (gpu.GPU, error) {
	return p.Calculator().GPU(calc.Scenario{GPU: p.Get("gpu")})
}

// Render implements [ui.View].
func (v *View) Render(p *ui.Page) g.Node {
	chip, err := chosenGPU(p)
	s, unreadable := selected(p)
	sweeping := p.Get(showParam) == "sweeps"
	var results g.Node
	switch {
	case err != nil:
	case sweeping:
		results = v.sweeps(p, chip)
	case unreadable != nil:
		err = unreadable
	default:
		results, err = v.curves(p, chip, s)
	}
	if err != nil {
		results = form.Failure(p, "No curve", err)
	}
	modes := []widget.Choice{{Label: "One kernel"}, {Value: "sweeps", Label: "Nine sweeps"}}
	inputs := g.Group{
		widget.Group("Hardware", widget.Box("wide", v.form.Inputs(p, []string{"gpu"}))),
		widget.Group("Kernel",
			widget.Segmented("What to show", p.Get(showParam), modes, func(mode string) widget.Action { return widget.Set(showParam, mode) }),
			g.Iff(!sweeping, func() g.Node { return v.shapeInputs(p, chip, s, err) })),
		v.inputs(p),
	}
	return widget.Workbench(inputs, v.status(p, chip), results, v.report(p))
}

func (v *View) shapeInputs(p *ui.Page, chip gpu.GPU, s selection, problem error) g.Node {
	input := func(name, label, help string) widget.Input {
		return widget.Input{Name: name, Label: label, Help: help, Value: p.Get(name), Problem: form.ProblemOf(p, name, problem)}
	}
	var kinds []widget.Choice
	for _, f := range families {
		kinds = append(kinds, widget.Choice{Value: string(f.id), Label: f.label})
	}
	kind := input(familyParam, "Kind of kernel", "A kernel is one operation that the GPU runs. A model's step is a few hundred calls of them.")
	kind.Value, kind.Wide, kind.HiddenLabel, kind.Action = cmp.Or(kind.Value, string(s.id)), true, true, widget.Do(actionFamily, "")
	nodes := g.Group{kind.Select(kinds)}
	if s.precision != "" {
		in, names := input(s.precision, "KV cache", "The precision of the keys and values."), []string{"bf16", "fp8"}
		if s.id == mfu.Dispatch {
			in.Label, in.Help, names = "Tokens are in", "The precision in which tokens travel to their experts.", append(names, string(gpu.NVFP4))
		} else if s.precision == dtypeParam {
			in.Label, in.Help, names = "Weights", "The precision of the weights. After × comes that of the activations, where it is not the usual one for this GPU.", nil
			for _, precision := range gpu.Precisions() {
				names = append(names, string(precision))
			}
			names = append(names, mixedDTypes...)
		}
		var choices []widget.Choice
		for _, name := range names {
			choices = append(choices, widget.Choice{Value: name, Label: precisionLabel(name)})
		}
		in.Value = cmp.Or(in.Value, string(gpu.BF16))
		nodes = append(nodes, in.Select(choices))
	}
	for _, d := range s.settings() {
		in := input(d.name, d.label, d.help)
		in.Placeholder = d.standard
		nodes = append(nodes, in.Number())
	}
	if s.exchanges() {
		in := input(backendParam, "Back end", "Between hosts, TensorRT-LLM's give way to DeepEP's for decode.")
		var choices []widget.Choice
		for _, backend := range mfu.Backends() {
			choices = append(choices, widget.Choice{Value: string(backend), Label: backendLabel(backend)})
		}
		in.Value, in.Wide = string(s.call.Op.Backend), true
		nodes = append(nodes, in.Select(choices))
	}
	return append(nodes,
		g.If(s.id == mfu.Send, input(networkParam, "Over the network", "The other GPU is in another host, or another NVLink rack.").Checkbox()),
		g.If(!s.id.IsCollective(), input(coldParam, "Read everything from memory", "As a model's layers do. A benchmark that repeats one call finds small data still in the L2 cache.").Checkbox()),
		g.If(s.id == mfu.GEMM, input(prequantizedParam, "Input already quantised", "Leaves out quantising the activations, which an engine may fuse into the kernel before.").Checkbox()),
		v.shapeMenu(p, chip))
}

func backendLabel(backend mfu.Backend) string {
	library := "DeepEP "
	if backend == mfu.OneSided || backend == mfu.TwoSided {
		library = "TensorRT-LLM "
	}
	return library + strings.ReplaceAll(string(backend), "_", "-")
}

func precisionLabel(name string) string {
	mixed := map[string]string{"int8_wo": "INT8 × BF16", "int4_wo": "INT4 × BF16", "w4a16_mxfp4": "MXFP4 × BF16", "w4a8_mxfp4": "MXFP4 × FP8"}
	return cmp.Or(mixed[name], form.ValueText("weights", name))
}

func (v *View) shapeMenu(p *ui.Page, chip gpu.GPU) g.Node {
	return p.Memo("shapes", [2]any{chip, v.applied}, func() g.Node {
		var choices []widget.Choice
		for i, shape := range v.shapes(chip) {
			choices = append(choices, widget.Choice{Value: strconv.Itoa(i), Label: shape.name, Group: shape.group})
		}
		menu := widget.Input{Name: actionShape, Label: "Go to a measured shape…", Action: widget.Do(actionShape, "")}
		return g.If(len(choices) > 0, menu.Menu(choices))
	})
}
