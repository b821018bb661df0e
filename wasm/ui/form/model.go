package form

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/hub"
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

// modelEditor makes a model from a checkpoint's files, or from changes to another.
type modelEditor struct {
	drafts
	// While dimensions are being typed, base is the model that they change, typed
	// holds their text and made is the scenario's model that came of them.
	base  *model.Model
	typed map[string]string
	made  string

	// A checkpoint's two files may come one after the other. half is the one that
	// has, and halfFor the scenario's model since: any other choice forgets it.
	half    model.Checkpoint
	halfFor string
}

// drafts is the comparable part of a modelEditor.
type drafts struct {
	repo, pasted string
	fetching     bool
	failure      string
	failed       string // the action that failure belongs to
	edits        int    // counts changes to typed
	choices      int    // counts the models that were asked for
	badDrops     int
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
			d.begin(p)
			d.use(p, actionConfig, [][]byte{[]byte(e.Value)}, "")
		}
	case actionDimension:
		d.resize(p, e.Arg, e.Value)
	default:
		return false
	}
	return true
}

func (d *modelEditor) fail(action string, err error) {
	if d.failed, d.failure = action, ui.Sentence(err.Error()); action == actionDrop {
		d.badDrops++
	}
}

// begin starts on a new model, and returns whether that is still the reader's
// latest choice, for when its files arrive.
func (d *modelEditor) begin(p *ui.Page) (isLatest func() bool) {
	d.choices++
	d.fetching, d.failed = false, ""
	choice, before := d.choices, p.Get("model")
	return func() bool {
		if d.choices != choice {
			return false
		}
		d.fetching = false
		return p.Get("model") == before
	}
}

// use makes a checkpoint's files the scenario's model. The first of them is at path.
func (d *modelEditor) use(p *ui.Page, action string, files [][]byte, path string) {
	var c model.Checkpoint
	for i, text := range files {
		if i > 0 || model.IsQuantisation(text) {
			c.Quantisation = text
		} else {
			c.Config, c.Repository = text, hub.RepositoryOf(path)
		}
	}
	switch waiting := d.halfFor == p.Get("model"); {
	case waiting && c.Config == nil:
		c.Config, c.Repository = d.half.Config, d.half.Repository
	case waiting && c.Quantisation == nil:
		c.Quantisation = d.half.Quantisation
	}
	given := c
	if c.Config == nil {
		given.Config = c.Quantisation // so that the error asks for the other file
	}
	switch m, err := given.Parse(); {
	case err == nil:
		p.Set("model", string(m.Config()))
	case path != "":
		d.fail(action, fmt.Errorf("could not use %s: %w", path, err))
	default:
		d.fail(action, err)
	}
	if d.half, d.halfFor = c, p.Get("model"); c.Config != nil && c.Quantisation != nil {
		d.half = model.Checkpoint{}
	}
}

// read takes the checkpoint's files among those that were dropped.
func (d *modelEditor) read(p *ui.Page, dropped []ui.File) {
	isLatest, files := d.begin(p), checkpointFiles(dropped)
	if files == nil {
		d.fail(actionDrop, fmt.Errorf("none of those %d files is named %s", len(dropped), model.ConfigFile))
		return
	}
	p.Read(files, int64(len(files))*model.MaxConfigBytes, func(contents [][]byte, err error) {
		switch {
		case !isLatest():
		case err != nil:
			d.fail(actionDrop, fmt.Errorf("could not use %s: %w", files[0].Path, err))
		default:
			d.use(p, actionDrop, contents, files[0].Path)
		}
	})
}

// IsCheckpoint reports whether dropped files are a checkpoint's and nothing else:
// its two descriptions, or its folder. A form takes those from any drop zone.
func IsCheckpoint(dropped []ui.File) bool {
	described, loose, weights := false, false, false
	for _, f := range dropped {
		name := path.Base(f.Path)
		own := name == model.ConfigFile || name == model.QuantisationFile || name == "params.json"
		described, loose = described || own, loose || !own
		weights = weights || strings.Contains(name, ".safetensors") || strings.HasPrefix(name, "tokenizer")
	}
	return described && (weights || !loose)
}

// checkpointFiles picks the config, and then the quantisation file if one lies
// beside it. The config is the only other file, or the one so named that is least deep.
func checkpointFiles(dropped []ui.File) (files []ui.File) {
	isSecond := func(f ui.File) bool { return strings.HasPrefix(path.Base(f.Path), "hf_quant_config") }
	others := slices.DeleteFunc(slices.Clone(dropped), isSecond)
	for _, f := range others {
		named := path.Base(f.Path) == model.ConfigFile || path.Base(f.Path) == "params.json" && files == nil
		if len(others) == 1 || named && (files == nil || strings.Count(f.Path, "/") < strings.Count(files[0].Path, "/")) {
			files = []ui.File{f}
		}
	}
	for _, f := range dropped {
		if isSecond(f) && (len(others) == 0 || files != nil && path.Dir(f.Path) == path.Dir(files[0].Path)) {
			return append(files, f)
		}
	}
	return files
}

func (d *modelEditor) fetch(p *ui.Page) {
	isLatest := d.begin(p)
	address, err := hub.Parse(d.repo)
	if err != nil {
		d.fail(actionFetch, err)
		return
	}
	d.fetching = true
	var replies [2]hub.Reply
	awaited := len(replies)
	for i, file := range []string{model.ConfigFile, model.QuantisationFile} {
		p.Fetch(hub.Endpoint+address.Path(file), model.MaxConfigBytes, func(response ui.Response, err error) {
			replies[i] = hub.Reply{Status: response.Status, Body: response.Body, Err: err}
			if awaited--; awaited > 0 || !isLatest() {
				return
			}
			switch m, err := address.Model(replies[0], replies[1]); {
			case errors.Is(err, hub.ErrUnavailable):
				d.fail(actionFetch, fmt.Errorf("%w. Paste or drop it instead", err))
			case err != nil:
				d.fail(actionFetch, err)
			default:
				p.Set("model", string(m.Config()))
			}
		})
	}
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
		repo := widget.Input{Name: "repo", Label: "Hugging Face id or address", Value: d.repo, Placeholder: "Qwen/Qwen3-8B", Wide: true,
			Action: widget.Do(actionRepo, ""), Problem: d.problem(actionFetch),
			Help: "Fetch asks huggingface.co for the model's config.json and hf_quant_config.json. It is this page's only outside request."}
		label := "Fetch"
		if d.fetching {
			label = "Fetching…"
		}
		editor := widget.Disclosure("Custom model", "from a config.json", d.failed == actionDrop, widget.Box("fields",
			repo.Around(widget.Box("with-button", repo.TextBox(h.Data("keys", "Enter")), widget.Button(label, widget.Do(actionFetch, "")))),
			widget.Input{Name: "config", Label: "Or paste a config.json", Value: d.pasted, Placeholder: `{"model_type": "llama", …}`, Wide: true,
				Action: widget.Do(actionConfig, ""), Problem: d.problem(actionConfig)}.TextArea(),
			widget.DropZone(actionDrop, "Or drop it here, with its hf_quant_config.json if it has one.", ".json", false),
			d.problem(actionDrop),
			b.dimensions()))
		// A new key makes a new element, which opens though the reader had closed the last.
		return widget.Box("model-editor wide", h.Data("key", "model-editor-"+strconv.Itoa(d.badDrops)), editor)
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
