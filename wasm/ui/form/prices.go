package form

import (
	"errors"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const actionPrice = "price" // Arg is the GPU

// Prices has an input for the price of each of several GPUs.
func Prices(p *ui.Page, gpuIDs []string) g.Node {
	var inputs g.Group
	assumed, mistyped := 0, false
	for _, id := range gpuIDs {
		in := widget.Input{Name: "price-" + id, Label: gpuName(id), Unit: "$/h", Value: p.Price(id), Action: widget.Do(actionPrice, id)}
		if price := calc.PriceOf(id); price.GPUHourUSD > 0 {
			in.Placeholder, in.Help = format.Exact(price.GPUHourUSD), priceOrigin(price)
		}
		in.Problem = PriceProblem(p, id)
		mistyped = mistyped || in.Problem != nil
		if in.Value == "" {
			assumed++
		}
		inputs = append(inputs, in.Number())
	}
	hint := format.Int(assumed) + " assumed"
	if assumed == 0 {
		hint = "your own"
	}
	return widget.Disclosure("Prices", hint, mistyped,
		widget.Box("fields", widget.Note("What one GPU costs an hour, in every view. The grey figures are assumptions, not quotes."), inputs))
}

func gpuName(id string) string {
	if id == gpu.CustomID {
		return "Custom GPU"
	}
	return ValueText("gpu", id)
}

// PriceProblem names a mistyped price, and offers to clear that one alone.
func PriceProblem(p *ui.Page, id string) g.Node {
	wrong, ok := errors.AsType[*calc.FieldError](ui.CheckPrice(p.Price(id)))
	if !ok {
		return nil
	}
	return widget.Notice(widget.Failure, ui.Sentence(gpuName(id)+": "+wrong.Message), widget.Button("Clear this price", widget.Set(p.Priced(id, "")...)))
}

// priceOrigin says where an assumed price comes from.
func priceOrigin(price calc.Price) string {
	text := "The assumed price dates from " + price.Assumed
	if price.Source != "" {
		text += ", and is the median at " + price.Source
	}
	return text + "."
}

// priceInput is that of the scenario's own GPU.
func (b *builder) priceInput(in widget.Input) g.Node {
	in.Unit = "$/GPU-h"
	if chip, err := b.p.Calculator().GPU(b.resolved); err == nil && calc.PriceOf(chip.ID).Assumed != "" {
		in.Help += " " + priceOrigin(calc.PriceOf(chip.ID))
	}
	return in.Number()
}
