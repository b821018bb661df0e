package form

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	actionConfig    = "model-config"
	actionDrop      = "model-drop"
	actionRepo      = "model-repo"
	actionFetch     = "model-fetch"
	actionDimension = "model-dimension"
)

const hub = "https://huggingface.co/"

// modelEditor makes a model from a config.json, or from changes to another.
type modelEditor struct {
	drafts
	// While dimensions are being typed, base is the model that they change, typed
	// holds their text and made is the scenario's model that came of them.
	base  *model.Model
	typed map[string]string
	made  string
}

// drafts is the comparable part of a modelEditor.
type drafts struct {
	repo, pasted string
	fetching     string // the repository that is being fetched
	failure      string
	failed       string // the action that failure belongs to
	edits        int    // counts changes to typed
}

func (d *modelEditor) handle(p *ui.Page, e ui.Event) bool {
	switch e.Action {
	case actionRepo:
		if d.repo = e.Value; e.Key == "Enter" {
			d.fetch(p)
		}
	case actionFetch:
		d.fetch(p)
	case actionConfig:
		if d.pasted, d.failed = e.Value, ""; strings.TrimSpace(e.Value) != "" {
			d.use(p, actionConfig, []byte(e.Value), "")
		}
	case actionDrop:
		d.read(p, e.Files)
	case actionDimension:
		d.resize(p, e.Arg, e.Value)
	default:
		return false
	}
	return true
}

func (d *modelEditor) fail(action string, err error) {
	d.failed, d.failure = action, ui.Sentence(err.Error())
}

// use makes a config the scenario's model, under name if one is given.
func (d *modelEditor) use(p *ui.Page, action string, config []byte, name string) {
	m, err := model.Parse(config)
	if err != nil {
		d.fail(action, err)
		return
	}
	text := string(m.Config())
	if name != "" {
		text = withMember(text, "_name_or_path", name)
	}
	d.failed = ""
	p.Set("model", text)
}

// read takes the config.json among files, or the only file.
func (d *modelEditor) read(p *ui.Page, files []ui.File) {
	for _, file := range files {
		if len(files) > 1 && !strings.HasSuffix("/"+file.Path, "/config.json") {
			continue
		}
		p.Read([]ui.File{file}, model.MaxConfigBytes, func(contents [][]byte, err error) {
			if err != nil {
				d.fail(actionDrop, fmt.Errorf("%s: %w", file.Path, err))
				return
			}
			d.use(p, actionDrop, contents[0], "")
		})
		return
	}
	d.fail(actionDrop, fmt.Errorf("none of those %d files is named config.json", len(files)))
}

func (d *modelEditor) fetch(p *ui.Page) {
	repo, err := repository(d.repo)
	if err != nil {
		d.fail(actionFetch, err)
		return
	}
	d.fetching, d.failed = repo, ""
	p.Fetch(hub+repo+"/resolve/main/config.json", model.MaxConfigBytes, func(response ui.Response, err error) {
		if d.fetching != repo {
			return // The reader has asked for another since.
		}
		d.fetching = ""
		if reason := refusal(response, err); reason != "" {
			d.fail(actionFetch, fmt.Errorf("%s. Paste or drop its config.json instead", reason))
			return
		}
		d.use(p, actionFetch, response.Body, repo)
	})
}

// repository reads an id such as Qwen/Qwen3-8B, or the address of its page.
func repository(text string) (string, error) {
	parts := strings.Split(strings.TrimPrefix(strings.TrimSpace(text), hub), "/")
	if len(parts) >= 2 {
		valid := func(part string) bool { return strings.Trim(part, ".") != "" && url.QueryEscape(part) == part }
		if valid(parts[0]) && valid(parts[1]) {
			return parts[0] + "/" + parts[1], nil
		}
	}
	return "", fmt.Errorf("%.60q is not a Hugging Face id, which is an owner and a name, as in Qwen/Qwen3-8B", text)
}

func refusal(response ui.Response, err error) string {
	switch {
	case err != nil:
		return "Hugging Face could not be reached"
	case response.Status == 401 || response.Status == 403:
		return "that model is gated, private or unknown"
	case response.Status == 404:
		return "Hugging Face has no config.json under that id"
	case response.Status != 200:
		return "Hugging Face answered with status " + strconv.Itoa(response.Status)
	}
	return ""
}

// resize applies all the dimensions that have been typed to the model that the
// reader started from, so that one may be wrong until another follows it.
func (d *modelEditor) resize(p *ui.Page, key, text string) {
	if !d.resizing(p) {
		scenario, _ := p.Scenario()
		base, err := p.Calculator().Model(scenario)
		if err != nil {
			return
		}
		d.base, d.typed, d.made = base, map[string]string{}, p.Get("model")
	}
	d.typed[key] = text
	d.edits++
	changes := map[string]int{}
	for key, text := range d.typed {
		size, err := strconv.Atoi(strings.TrimSpace(text))
		if err == nil {
			changes[key] = size
		} else if text != "" {
			d.fail(actionDimension, fmt.Errorf("%.40q is not a whole number, so the model is as it last was", text))
			return
		}
	}
	m, err := d.base.With(changes)
	if err != nil {
		d.fail(actionDimension, fmt.Errorf("%w, so the model is as it last was", err))
		return
	}
	d.failed, d.made = "", string(m.Config())
	p.Set("model", d.made, "weights", p.Get("weights"), "kv_cache", p.Get("kv_cache")) // It is still the same checkpoint.
}

func (d *modelEditor) resizing(p *ui.Page) bool { return d.base != nil && d.made == p.Get("model") }

func (b *builder) modelEditor() g.Node {
	d := &b.editor
	return b.p.Memo("model-editor", [2]any{d.drafts, b.p.Get("model")}, func() g.Node {
		repo := widget.Input{Name: "repo", Label: "Hugging Face id", Value: d.repo, Placeholder: "Qwen/Qwen3-8B", Wide: true,
			Action: widget.Do(actionRepo, ""), Problem: d.problem(actionFetch),
			Help: "Fetch asks huggingface.co for the model's config.json. It is this page's only outside request."}
		label := "Fetch"
		if d.fetching != "" {
			label = "Fetching…"
		}
		return widget.Disclosure("Custom model", "from a config.json", d.failed == actionDrop, widget.Box("fields",
			repo.Around(widget.Box("with-button", repo.TextBox(h.Data("keys", "Enter")), widget.Button(label, widget.Do(actionFetch, "")))),
			widget.Input{Name: "config", Label: "Or paste a config.json", Value: d.pasted, Placeholder: `{"model_type": "llama", …}`, Wide: true,
				Action: widget.Do(actionConfig, ""), Problem: d.problem(actionConfig)}.TextArea(),
			widget.DropZone(actionDrop, "Or drop one here.", ".json", false),
			d.problem(actionDrop),
			b.dimensions()))
	})
}

func (d *modelEditor) problem(action string) g.Node {
	return g.If(d.failed == action, widget.Notice(widget.Failure, d.failure))
}

func (b *builder) dimensions() g.Node {
	d := &b.editor
	m, err := b.model()
	if err != nil {
		return nil
	}
	var typed map[string]string
	if d.resizing(b.p) {
		m, typed = d.base, d.typed
	}
	inputs := g.Map(m.Dimensions(), func(dimension model.Dimension) g.Node {
		in := widget.Input{Name: dimension.Key, Label: dimension.Label, Help: dimension.Key + " in config.json.",
			Placeholder: strconv.Itoa(dimension.Value), Action: widget.Do(actionDimension, dimension.Key)}
		text, edited := typed[dimension.Key]
		if in.Value = text; !edited {
			in.Value = in.Placeholder
		}
		return in.Number()
	})
	return g.Group{inputs, g.If(typed != nil, d.problem(actionDimension))}
}
