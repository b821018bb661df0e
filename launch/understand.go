package launch

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// understand turns one server's settings into a scenario's fields.
func (s *settings) understand() Reading {
	s.Engine = s.program.engine()
	s.add("engine", string(s.Engine), "the command")
	name := s.checkpoint("model")
	s.add("model", name, "the command")
	if _, given := s.values["model"]; !given {
		s.missf("The command names no model.")
	}
	m, _ := model.Preset(name) // It is nil for any other.
	s.understandFor(m)
	switch role := s.choice("role"); {
	case role == roleNames[engine.Prefill] || s.has("prefill_worker"):
		s.Role = engine.Prefill
	case role == roleNames[engine.Decode]:
		s.Role = engine.Decode
	}
	if len(s.unread) > 0 && !s.logged {
		s.ignoref("Ridgepoint does not know %s.", strings.Join(s.unread, ", "))
	}
	return s.Reading
}

// understandFor takes all but the engine, the model and the role.
func (s *settings) understandFor(m *model.Model) {
	s.precisions(m)
	s.copyNumber("pp")
	s.copyNumber("max_model_len")
	s.copyNumber("memory_utilization")
	dialectOf(s.program.engine()).understand(s, m)
}

// add takes a value for a field, if there is one and the field accepts it.
func (r *Reading) add(field, value, from string) {
	if value == "" || value == "0" {
		return
	}
	if err := new(calc.Scenario).Set(field, value); err != nil {
		r.ignoref("The value of %s is outside what %s can be.", from, field)
		return
	}
	r.Taken = slices.DeleteFunc(r.Taken, func(t Taken) bool { return t.Field == field })
	r.Taken = append(r.Taken, Taken{calc.Change{Field: field, Value: value}, from})
}

func (s *settings) addNumber(field string, x float64, setting string) {
	s.add(field, text(x), s.from(setting))
}

// copyNumber takes a setting that means what the field of its name does.
func (s *settings) copyNumber(field string) { s.addNumber(field, s.number(field), field) }

// checkpoint is an id or a path, without the credentials that an address may hold.
func (s *settings) checkpoint(setting string) string {
	name := s.text(setting)
	if _, address, ok := strings.Cut(name, "://"); ok {
		address, _, _ = strings.Cut(address, "?")
		_, name, _ = strings.Cut(address[strings.LastIndex(address, "@")+1:], "/")
	}
	const longest = 200
	isKey := func(part string) bool {
		const shortestKey = 20
		prefixed := func(prefix string) bool { return strings.HasPrefix(part, prefix) }
		return len(part) >= shortestKey && (prefixed("hf_") || prefixed("sk-") || prefixed("nvapi-")) && !strings.Contains(part[len(part)-shortestKey/2:], "_")
	}
	switch {
	case name == unknownCheckpoint || name == unknownDrafter:
		s.missf("%s stands where a model's name should.", name)
	case len(name) > longest || !madeOf(name, "_-./~") || slices.ContainsFunc(strings.Split(name, "/"), isKey):
		s.missf("The value of %s is no model's id or path.", s.from(setting))
	default:
		return name
	}
	return ""
}

func (s *settings) precisions(m *model.Model) {
	// The flag says fp8 for a checkpoint in blocks too.
	if weights := s.choice("weights"); m == nil || m.Weights != gpu.FP8Block || weights != string(gpu.FP8) {
		s.add("weights", weights, s.from("weights"))
	}
	if s.choice("dtype") == string(gpu.FP32) {
		s.add("weights", string(gpu.FP32), s.from("dtype"))
	}
	s.add("kv_cache", s.choice("kv_cache"), s.from("kv_cache"))
}

// speculate takes a method. Only a draft model, and the name of an EAGLE head, are fields.
func (s *settings) speculate(method engine.Speculation, drafter string, drafts float64, draftsFrom string) {
	if method == "" {
		return
	}
	s.add("speculation", string(method), s.from("speculation"))
	s.addNumber("draft_tokens", drafts, draftsFrom)
	s.copyNumber("accepted_tokens")
	if method == engine.DraftModel || method == engine.EAGLE {
		s.add("draft_model", s.checkpoint(drafter), s.from(drafter))
	}
}

func (s *settings) understandVLLM(m *model.Model) {
	s.copyNumber("tp")
	s.copyNumber("max_batch_tokens")
	s.copyNumber("max_seqs")
	tp, dp := max(s.number("tp"), 1), max(s.number("dp"), 1)
	// Ranks step together only where they share experts.
	if hasExperts := m != nil && m.Experts() != nil || m == nil && s.has("expert_parallel"); hasExperts {
		s.copyNumber("dp")
		if s.has("expert_parallel") && !strings.Contains(s.values["tp"]+s.values["dp"], unknown) {
			s.addNumber("ep", tp*dp, "expert_parallel")
		}
	} else if dp > 1 {
		s.addNumber("replicas", dp, "dp")
		if m == nil {
			s.missf("%s is taken as independent replicas. If the model is a mixture of experts, it is dp.", s.from("dp"))
		}
	}
	s.addNumber("offload_gib", thousandths(s.number("offload")/tp), "offload")
	s.speculate(s.vllmMethod(), "draft_model", s.number("draft_tokens"), "draft_tokens")
}

// vllmMethod infers a method that is not named from the drafter, as vLLM does.
func (s *settings) vllmMethod() engine.Speculation {
	method, drafter := s.values["speculation"], strings.ToLower(s.values["draft_model"])
	switch {
	case strings.HasSuffix(method, "_mtp"):
		return engine.MTP
	case method != "":
		return engine.Speculation(s.choice("speculation"))
	case strings.Contains(drafter, "ngram"):
		return engine.NGram
	case strings.Contains(drafter, "eagle"):
		return engine.EAGLE
	case drafter != "":
		return engine.DraftModel
	case s.has("draft_tokens"):
		return engine.MTP
	}
	return ""
}

func (s *settings) understandSGLang(m *model.Model) {
	gpus, copies := s.number("tp"), s.number("dp")
	ranks, ranksFrom := max(s.number("attention_ranks"), 1), "attention_ranks"
	if ranks == 1 && s.has("dp_attention") {
		ranks, copies, ranksFrom = max(copies, 1), 0, "dp"
	}
	s.addNumber("tp", gpus/ranks, "tp")
	if ranks > 1 && m != nil && m.Experts() == nil {
		s.addNumber("replicas", ranks, ranksFrom)
		s.ignoref("Attention ranks of a dense model are taken as independent replicas.")
	} else if ranks > 1 {
		s.addNumber("dp", ranks, ranksFrom)
	}
	if copies > 1 {
		s.addNumber("replicas", copies, "dp")
	}
	s.copyNumber("ep")
	if backend := s.text("all_to_all"); backend != "" || s.has("expert_parallel") {
		s.addNumber("ep", gpus, cmp.Or(s.present("all_to_all"), "expert_parallel"))
	}
	chunk := s.number("max_batch_tokens")
	if !s.logged { // SGLang has divided the one that it prints.
		chunk = math.Floor(chunk / ranks)
	}
	s.addNumber("max_batch_tokens", chunk, "max_batch_tokens")
	s.addNumber("max_seqs", math.Floor(s.number("max_seqs")/ranks), "max_seqs")
	if gigabytes := s.number("offload"); s.has("host_cache") && gigabytes > 0 {
		s.addNumber("offload_gib", math.Floor(gigabytes*gigabyte/engine.GiB), "offload")
	} else if s.has("host_cache") {
		s.missf("The host cache is a multiple of the GPU's, twice unless --hicache-ratio says otherwise: set offload_gib to that.")
	}
	s.sglangMethod()
}

// present is the setting's name if it is given, and else empty.
func (s *settings) present(setting string) string {
	if s.has(setting) {
		return setting
	}
	return ""
}

func (s *settings) sglangMethod() {
	method := engine.Speculation(s.choice("speculation"))
	if drafter := s.values["draft_model"]; method == engine.EAGLE && (drafter == "" || drafter == s.values["model"] || strings.Contains(drafter, "NextN")) {
		method = engine.MTP
	}
	// A tree's drafts are its nodes, and a chain's its steps.
	drafts, from := s.number("draft_tokens"), "draft_tokens"
	if verified := s.number("verified_tokens"); verified > 1 && (drafts == 0 || s.number("draft_branches") > 1 || method == engine.NGram) {
		drafts, from = verified-1, "verified_tokens"
	}
	s.speculate(method, "draft_model", drafts, from)
}

func (s *settings) understandTRTLLM(m *model.Model) {
	switch gpus := s.number("tp"); {
	case !s.has("dp_attention") || gpus <= 1:
		s.copyNumber("tp")
	case m != nil && m.Experts() == nil:
		s.addNumber("replicas", gpus, "dp_attention")
	default:
		s.addNumber("tp", 1, "dp_attention")
		s.addNumber("dp", gpus, "tp")
	}
	if m == nil || m.Experts() != nil || s.number("ep") == 1 { // It passes over the flag where there are no experts.
		s.copyNumber("ep")
	}
	s.copyNumber("max_batch_tokens")
	s.copyNumber("max_seqs")
	s.copyNumber("stream_interval")
	s.addNumber("offload_gib", thousandths(s.number("offload")/engine.GiB), "offload")
	drafts := cmp.Or(s.present("draft_tokens"), "mtp_passes")
	s.speculate(engine.Speculation(s.choice("speculation")), cmp.Or(s.present("draft_model"), "draft_folder"), s.number(drafts), drafts)
	if !s.has("connector") {
		return
	}
	// Nothing but the router says which role a server has, so go by the customs of its config.
	file := strings.ToLower(s.values["config"])
	file = file[strings.LastIndex(file, "/")+1:]
	if s.Role = engine.Decode; strings.Contains(file, "prefill") || strings.Contains(file, "ctx") || strings.Contains(file, "context") ||
		s.has("no_overlap") && !strings.Contains(file, "decode") && !strings.Contains(file, "gen") {
		s.Role = engine.Prefill
	}
}
