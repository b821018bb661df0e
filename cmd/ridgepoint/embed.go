package main

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
)

const embedUsage = `
Usage: ridgepoint embed [flags]

Writes a calculator for a page of HTML or Markdown, with its answer already inside. It reads without
scripts, and fetches the module only when the reader reaches for an input.

  ridgepoint embed --model qwen3-32b --concurrency 32 --controls gpu,concurrency > card.html
  ridgepoint embed --view plan --compact --model llama-3.3-70b --concurrency 200 --site /ridgepoint/
`

func runEmbed(c console, args []string) error {
	f := newFlags("embed", embedUsage)
	site := f.String("site", "ridgepoint/", "The `FOLDER` of the built site, as the page would name it.")
	compact := f.Bool("compact", false, "Write the card of the view's answer, such as a plan's cheapest offer.")
	frame := f.Bool("frame", false, "Write an iframe, for hosts that allow no scripts.")
	f.field("Element", "view", "card|estimate|sweep|plan", "What to show. Default: card.")
	f.field("Element", "controls", "LIST", "The fields that the reader may change, or none. Default: on a card, the GPU, the load and both lengths; otherwise all.")
	f.field("Element", "theme", "light|dark|auto", "Default: the page's color-scheme.")
	f.scenario()
	f.options("With --view sweep", plan.SweepOptions())
	f.options("With --view plan", plan.GoalOptions())
	if err := f.parseFlagsOnly(c, args); err != nil {
		return err
	}
	attributes, err := c.newLoader("").attributes(f.given)
	if err != nil {
		return err
	}
	folder := *site
	if folder != "" && !strings.HasSuffix(folder, "/") {
		folder += "/"
	}
	snippets, err := ui.Embed(attributes.Encode(), folder, *compact, views.All()...)
	if err != nil {
		return err
	}
	if *frame {
		snippets.Element = snippets.Frame
	}
	_, err = fmt.Fprintln(c.out, snippets.Element)
	return err
}

// attributes turns flags into an element's attributes, with the content of any file that they name.
func (l *loader) attributes(given []calc.Change) (url.Values, error) {
	attributes := url.Values{"view": {"card"}}
	scenario, err := l.request(given, func(name, text string) error {
		attributes.Set(name, text)
		return nil
	})
	if err != nil {
		return nil, err
	}
	// An element leaves alone what its view does not know, which here is a mistake.
	for view, options := range map[string][]calc.Field{"sweep": plan.SweepOptions(), "plan": plan.GoalOptions()} {
		if i := slices.IndexFunc(options, func(option calc.Field) bool { return attributes.Has(option.Name) }); i >= 0 && attributes.Get("view") != view {
			return nil, usageErrorf("--%s needs --view %s", names.Hyphenated(options[i].Name), view)
		}
	}
	for _, change := range scenario.Changes() {
		attributes.Set(change.Field, change.Value)
	}
	return attributes, nil
}
