package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const actionPick = "pick-model"

// picker is a combobox over the presets. The scenario keeps its model while a
// search is being typed, unless the text names a preset exactly. An option that
// the reader has marked, by typing or by the arrows, is chosen by Enter and also
// when the focus leaves.
type picker struct {
	open      bool
	searching bool
	query     string
	active    int  // the marked match, or -1
	marked    bool // by the reader, and not merely as the present model
}

func (k *picker) matches() []model.PresetInfo {
	matches, _ := searchPresets(k.query)
	return matches
}

func (k *picker) handle(p *ui.Page, e ui.Event) {
	switch matches := k.matches(); {
	case e.Arg != "": // a click on an option
		k.choose(p, e.Arg)
	case e.Key == "":
		k.search(p, e.Value)
	case e.Key == "Escape":
		*k = picker{}
	case e.Key == "Enter" || e.Key == "blur":
		k.leave(p, matches)
	case !k.open:
		k.open = true
		k.active = slices.IndexFunc(matches, func(info model.PresetInfo) bool {
			return info.ID == p.Get("model") || strings.EqualFold(info.HuggingFaceID, p.Get("model"))
		})
	case e.Key == "ArrowDown" && len(matches) > 0:
		k.active, k.marked = (k.active+1)%len(matches), true
	case e.Key == "ArrowUp" && len(matches) > 0:
		k.active, k.marked = (max(k.active, 0)+len(matches)-1)%len(matches), true
	}
}

func (k *picker) search(p *ui.Page, text string) {
	if config, err := model.Parse([]byte(text)); err == nil {
		k.choose(p, string(config.Config()))
		return
	}
	*k = picker{open: true, searching: true, query: text, active: -1}
	if strings.TrimSpace(text) != "" {
		_, k.active = searchPresets(text)
		k.marked = k.active >= 0
	}
	if _, err := model.Preset(text); err == nil {
		p.Set("model", text)
	}
}

func (k *picker) choose(p *ui.Page, text string) {
	*k = picker{}
	p.Set("model", text)
}

// leave ends a search. Text that matches nothing becomes the model, so that the
// calculator can say what is wrong with it.
func (k *picker) leave(p *ui.Page, matches []model.PresetInfo) {
	switch {
	case k.marked:
		k.choose(p, matches[k.active].ID)
	case k.searching && len(matches) == 0:
		k.choose(p, k.query)
	default:
		*k = picker{}
	}
}

func (b *builder) modelInput(in widget.Input) g.Node {
	k := b.picker
	m, err := b.model()
	if in.Wide, in.Action = true, widget.Do(actionPick, ""); k.searching {
		in.Value = k.query
	} else if err == nil && strings.HasPrefix(in.Value, "{") {
		in.Value = cmp.Or(m.Name, "Custom model")
	}
	in.Placeholder, in.HiddenLabel = "Search models", !b.bare
	if err == nil && !b.bare {
		in.Note = describe(m)
	}
	active := k.open && len(k.matches()) > 0
	return in.Around(
		in.TextBox(h.Role("combobox"), h.Aria("autocomplete", "list"), h.Aria("expanded", strconv.FormatBool(active)),
			h.Data("keys", "click blur ArrowDown ArrowUp Enter Escape"),
			g.If(active, h.Aria("controls", "models")), g.If(active && k.active >= 0, h.Aria("activedescendant", "model-"+strconv.Itoa(k.active)))),
		g.Iff(k.open, k.options))
}

func (k picker) options() g.Node {
	matches := k.matches()
	if len(matches) == 0 {
		return widget.Box("options", widget.Note("No preset matches. For any other model, use Custom model."))
	}
	var families, options g.Group
	for i, info := range matches {
		m, _ := model.Preset(info.ID) // Every preset parses.
		options = append(options, h.Div(h.Role("option"), h.ID("model-"+strconv.Itoa(i)), widget.Do(actionPick, info.ID),
			h.Aria("selected", strconv.FormatBool(i == k.active)), h.Span(g.Text(info.Name)), widget.Span("muted", size(m))))
		if i+1 == len(matches) || matches[i+1].Family != info.Family {
			heading := widget.Box("family", h.Aria("hidden", "true"), g.Text(info.Family))
			families, options = append(families, h.Div(h.Role("group"), h.Aria("label", info.Family), heading, options)), nil
		}
	}
	return widget.Box("options", h.ID("models"), h.Role("listbox"), h.TabIndex("-1"), h.Aria("label", "Models"), families)
}

func (b *builder) model() (*model.Model, error) {
	scenario, _ := b.p.Scenario()
	return b.p.Calculator().Model(scenario)
}

func (b *builder) hasExperts() bool {
	m, err := b.model()
	return err == nil && m.Experts() != nil
}

func size(m *model.Model) string {
	text := format.Short(float64(m.TotalParams()))
	if m.Experts() != nil {
		text += ", " + format.Short(float64(m.ActiveParams())) + " active"
	}
	return text
}

func describe(m *model.Model) string {
	text := size(m)
	if m.Experts() == nil {
		text += " parameters"
	}
	text += " · " + format.Plural(m.Layers(), "layer")
	if bytes := m.KVBytesPerToken(gpu.BF16); bytes > 0 {
		text += " · " + format.Bytes(bytes).String() + "/token"
	}
	return text
}
