package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func fromObject(top object) (*Model, error) {
	given := flatten(top)
	m := &Model{Type: clip(word(given, "model_type"))}
	textType := cmp.Or(clip(word(given, "text_model_type")), m.Type)
	kin, known := familyOf(textType)
	if wrapper, _ := familyOf(m.Type); wrapper.Refusal != "" {
		kin = wrapper
	}
	r := newReader(given, settings(kin.Defaults))
	if err := r.refusal(cmp.Or(m.Type, "this model"), kin); err != nil {
		return nil, err
	}
	if !known {
		r.notef("The model_type %q is not known. Assumed like Llama: a gated MLP, and full attention and untied embeddings unless the config says otherwise.", textType)
	}
	if containsAny(fmt.Sprint(given["architectures"]), "Classification", "Reward") {
		r.notef("This checkpoint scores text and generates none. It is sized as if it had an output projection.")
		r.kept["architectures"] = []any{"Classification"}
	}
	r.readModel(m)
	if r.err != nil {
		return nil, r.err
	}
	if total := float64(m.TotalParams()); total > maxParams {
		return nil, fmt.Errorf("the dimensions make %.3g parameters, over the limit of %g", total, maxParams)
	}
	r.noteDefaults(textType)
	r.noteUnread()
	m.Notes, m.config, m.dimensions = r.notes, r.kept, r.dimensions()
	return m, nil
}

// refusal says why the config is of no model that can be sized, or is nil.
func (r *reader) refusal(name string, kin family) error {
	if kin.Refusal != "" {
		return fmt.Errorf("%s %s", name, kin.Refusal)
	}
	for _, u := range unmodelled {
		if !isOff(r.given[u.key]) {
			return fmt.Errorf("%s has %s (%s), which Ridgepoint cannot model", name, u.design, u.key)
		}
	}
	if architectures := fmt.Sprint(r.given["architectures"]); strings.Contains(architectures, "MaskedLM") {
		return fmt.Errorf("%s is an encoder %s, which generates no text", name, clip(architectures))
	}
	if slices.Contains(items(r.given, "attn_type_list"), 0.0) {
		return fmt.Errorf("%s has lightning attention (attn_type_list), which Ridgepoint cannot model", name)
	}
	r.pass("attn_type_list")
	if r.given["use_bidirectional_attention"] == "vision" { // among an image's tokens alone
		r.pass("use_bidirectional_attention")
	}
	return nil
}

func (r *reader) readModel(m *Model) {
	m.Name = cmp.Or(r.name(), m.Type, "custom model")
	m.Repository, m.RemoteCode = r.repository(), r.needsRemoteCode(m.Type)
	r.word("model_type")
	r.word("text_model_type")
	m.Hidden = r.size("hidden_size", 0)
	m.Vocab = r.size("vocab_size", 0)
	m.ContextTokens = r.count("max_position_embeddings", 0)
	m.TiedEmbeddings = r.flag("tie_word_embeddings", false)
	if width, ok := asNumber(r.given["word_embed_proj_dim"]); ok && width != float64(m.Hidden) {
		r.failf("%s has embeddings narrower than its layers (word_embed_proj_dim), which Ridgepoint cannot model", m.Type)
	}
	r.pass("word_embed_proj_dim")

	m.VisionParams = r.visionParams(m)
	m.MTPLayers = r.count("num_nextn_predict_layers", 0)
	layers, count := r.layers(m.Hidden, m.MTPLayers > 0)
	r.readQuantisation(m, layers, count)
	m.Groups, m.layout = group(layers[:count])
	m.prediction = append(m.prediction, layers[count:]...)
	m.outerParams = r.normParams(m.Hidden)
	r.readFP4Habit(m)
	r.readExtraEmbeddings(m)
	r.readPositions(m)
}

// readExtraEmbeddings sizes what the small Gemmas add outside their layers.
func (r *reader) readExtraEmbeddings(m *Model) {
	if width := r.count("hidden_size_per_layer_input", 0); width > 0 {
		m.layerInputs = r.size("vocab_size_per_layer_input", m.Vocab) * m.Layers() * width
	}
	// Gemma 3n projects the embedding into parallel residual streams, and back.
	m.outerParams += 2 * (r.size("altup_num_inputs", 1) - 1) * m.Hidden * m.Hidden
}

// name is the last part of the config's path, which may be a private folder.
func (r *reader) name() string {
	path, _ := first(r.given, "_name_or_path", "name_or_path").(string)
	path = strings.TrimRight(path, `/\`)
	name := clip(path[strings.LastIndexAny(path, `/\`)+1:])
	if name != "" {
		r.kept["_name_or_path"] = name
	}
	return name
}
