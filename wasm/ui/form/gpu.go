package form

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const actionGPU = "edit-gpu"

// datasheet lists the figures of a custom GPU, named by their keys in its object.
var datasheet = []widget.Input{
	{Name: "bf16_tflops", Label: "BF16 peak", Unit: "TFLOP/s", Help: "The dense peak, without sparsity."},
	{Name: "bandwidth_gbps", Label: "Bandwidth", Unit: "GB/s", Help: "The bandwidth of the GPU's memory."},
	{Name: "memory_gib", Label: "Memory", Unit: "GiB", Help: "Usable memory, as the driver reports it."},
	{Name: "fp8_tflops", Label: "FP8 peak", Unit: "TFLOP/s", Help: "The dense peak. Leave it empty if the chip has no FP8."},
	{Name: "fp4_tflops", Label: "FP4 peak", Unit: "TFLOP/s", Help: "The dense peak. Leave it empty if the chip has no FP4."},
	{Name: "int8_tops", Label: "INT8 peak", Unit: "TOP/s", Help: "The dense peak. Leave it empty if the chip has no INT8."},
	{Name: "l2_mib", Label: "L2 cache", Unit: "MiB", Help: "Used by the low-rank what-if."},
	{Name: "sms", Label: "SMs", Help: "Streaming multiprocessors, or compute units."},
	{Name: "vendor", Label: "Vendor", Help: "It borrows the efficiencies of the nearest measured GPU of this vendor."},
	{Name: "link", Label: "Kind of link", Help: "Collectives over PCIe take far longer than over a switched link of the same speed."},
	{Name: "link_gbps", Label: "Link", Unit: "GB/s", Help: "One GPU's bandwidth to the others of its node, in one direction."},
	{Name: "gpus_per_node", Label: "Node size", Unit: "GPUs", Help: "GPUs that share that link."},
}

// figureChoices are those of the figures that are no numbers.
var figureChoices = map[string][]widget.Choice{
	"vendor": {{Value: string(gpu.NVIDIA), Label: "NVIDIA"}, {Value: string(gpu.AMD), Label: "AMD"}},
	"link": {
		{Value: string(gpu.NVLink), Label: "NVLink"}, {Value: string(gpu.InfinityFabric), Label: "Infinity Fabric"}, {Value: string(gpu.PCIe), Label: "PCIe"},
	},
}

// GPUChoices lists the built-in GPUs, grouped by what stands behind their tables.
func GPUChoices() []widget.Choice {
	var choices []widget.Choice
	for _, known := range gpu.All() {
		group := "From the datasheet"
		if known.Measured() {
			group = "Fitted to measurements"
		}
		choices = append(choices, widget.Choice{Value: known.ID, Label: known.Name, Group: group})
	}
	return choices
}

func (b *builder) gpuInput(in widget.Input) g.Node {
	scenario, _ := b.p.Scenario()
	chosen, err := b.p.Calculator().GPU(scenario)
	choices := GPUChoices()
	object, custom := in.Value, strings.HasPrefix(in.Value, "{")
	if custom {
		in.Value = gpu.CustomID
	} else if err == nil {
		in.Value = chosen.ID
	}
	if custom || !b.bare {
		choices = append(choices, widget.Choice{Value: gpu.CustomID, Label: "Custom GPU"})
	}
	in.Action = widget.Do(actionGPU, "")
	if b.bare {
		return in.Select(choices)
	}
	in.Wide, in.HiddenLabel = true, true
	in.Help = "The GPU. Kernel tables are fitted to measurements of some; the others borrow their efficiencies."
	if err == nil {
		in.Note = fmt.Sprintf("%s · %s TB/s · %s TFLOP/s",
			format.GiB(chosen.MemoryGiB), format.Number(chosen.BandwidthGBps/1000), format.Number(chosen.BF16TFLOPS))
	}
	var figures g.Node
	if custom {
		figures = b.datasheetInputs(object, chosen, &in)
	}
	return g.Group{in.Select(choices), figures}
}

// datasheetInputs shows every figure that a custom GPU has, with what stands in
// for an empty one. It takes over a problem of list that is about one figure.
func (b *builder) datasheetInputs(object string, chosen gpu.GPU, list *widget.Input) g.Node {
	typed, taken := members(object), figuresOf(chosen)
	return g.Map(datasheet, func(in widget.Input) g.Node {
		in.Action = widget.Do(actionGPU, in.Name)
		in.Value, in.Placeholder = jsontext.Text(typed[in.Name]), jsontext.Text(taken[in.Name])
		if list.Problem != nil && strings.HasPrefix(b.problem.Message, "custom GPU: "+in.Name+" ") {
			in.Problem, list.Problem = list.Problem, nil
		}
		if choices := figureChoices[in.Name]; choices != nil {
			in.Value = cmp.Or(in.Value, in.Placeholder)
			return in.Select(choices)
		}
		return in.Number()
	})
}

// editGPU chooses a GPU, or changes one figure of a custom one.
func editGPU(p *ui.Page, e ui.Event) {
	switch {
	case e.Arg != "":
		p.Set("gpu", withMember(p.Get("gpu"), e.Arg, figure(e.Value)))
	case e.Value != gpu.CustomID:
		p.Set("gpu", e.Value)
	case !strings.HasPrefix(p.Get("gpu"), "{"):
		p.Set("gpu", cmp.Or(p.Last("gpu"), customFrom(p)))
	}
}

// figure is typed text as a member of JSON: nothing, a number or, so that it is
// kept and reported, a string.
func figure(text string) any {
	if text == "" {
		return nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return text
}

// customFrom starts a custom GPU with the figures of the one that was chosen.
func customFrom(p *ui.Page) string {
	scenario, _ := p.Scenario()
	from, _ := p.Calculator().GPU(scenario) // An unknown one gives empty figures.
	object, all := "{}", figuresOf(from)
	for _, in := range datasheet {
		if value, ok := all[in.Name]; ok {
			object = withMember(object, in.Name, value)
		}
	}
	return object
}

// figuresOf lists those that a GPU has.
func figuresOf(chip gpu.GPU) map[string]json.RawMessage {
	whole, _ := json.Marshal(chip) // A datasheet always encodes.
	all := members(string(whole))
	maps.DeleteFunc(all, func(_ string, value json.RawMessage) bool { return string(value) == "0" || string(value) == `""` })
	return all
}

// members reads a JSON object. One that is damaged has none.
func members(object string) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(object), &all)
	return all
}

// withMember sets one member of a JSON object, or removes it if value is nil.
func withMember(object, key string, value any) string {
	all := members(object)
	if all[key], _ = json.Marshal(value); value == nil {
		delete(all, key)
	}
	text, _ := json.Marshal(all) // Its members are JSON already.
	return string(text)
}
