package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// maxSchemes is far above what any checkpoint mixes.
const maxSchemes = 32

// A rule gives the modules that its entries name a scheme. A later rule wins.
type rule struct {
	scheme  scheme
	entries []string
}

// everyModule is the entry that stands for all usual matrices.
const everyModule = "Linear"

// readQuantisation sets the model's precisions, and how each layer's matrices
// are stored. The prediction layer, if there is one, follows the count others.
func (r *reader) readQuantisation(m *Model, layers []Group, count int) {
	m.Weights, m.KVCache = r.declaredType(), gpu.BF16
	m.schemes = []scheme{{weights: m.Weights}}
	r.pass("expert_dtype")
	config, ok := r.value("quantization_config").(object)
	if len(config) == 0 {
		if !ok && !isOff(r.given["quantization_config"]) {
			r.failf("quantization_config is %s, not an object", shown(r.given["quantization_config"]))
		}
		return
	}
	config = unwrapped(config)
	kept := object{}
	r.kept["quantization_config"] = kept
	if r.readCache(m, config, kept) && isCacheOnly(config) {
		return
	}
	if described := first(config, "config_groups", "quantized_layers", "moe_quant_algo"); isOff(described) &&
		slices.Contains([]string{"modelopt", "modelopt_mixed", "mixed_precision"}, word(config, "quant_algo", "quant_method")) {
		r.failf("the config leaves its precision to the checkpoint's %s; give that too", QuantisationFile)
		return
	}
	if config["mixed_precision"] == true { // in links of 0.1.0
		kept["mixed_precision"] = true
		r.notef("The checkpoint mixes precisions, and this copy of its config counts all but the narrowest as 16-bit. Give the config again.")
	}
	rules := r.rules(config)
	if slices.ContainsFunc(rules, func(r rule) bool { return r.scheme.weights == "" }) || len(rules) > maxSchemes {
		r.failf("the quantisation %s cannot be modelled: Ridgepoint knows 8-bit and 4-bit weights; remove quantization_config and choose the nearest precision", describeMethod(config))
		return
	}
	maps.Copy(kept, r.store(m, layers, count, rules))
	if r.unreadModule != "" { // so that the note comes with the kept config
		kept["ignore"] = append(items(kept, "ignore"), r.unreadModule)
	}
}

// unwrapped returns the settings of hf_quant_config.json, which lie one level down.
func unwrapped(config object) object {
	if inner := child(config, "quantization"); inner != nil {
		return inner
	}
	return config
}

// readCache reports whether the checkpoint has scales for a quantised cache.
// Engines take the cache's precision unasked only from NVIDIA's ModelOpt.
func (r *reader) readCache(m *Model, config, kept object) bool {
	declared := first(config, "kv_cache_quant_algo", "kv_cache_scheme")
	if isOff(declared) {
		return false
	}
	format, ok := declared.(object)
	precision := groupScheme(format, nil).weights
	if !ok {
		precision = methodScheme(object{"quant_algo": declared}).weights
	}
	byModelOpt := first(config, "quant_algo", "kv_cache_quant_algo") != nil || containsAny(word(config, "quant_method"), "modelopt")
	if byModelOpt && (precision == gpu.FP8 || precision == gpu.NVFP4) {
		m.KVCache, kept["kv_cache_quant_algo"] = precision, string(precision)
	} else {
		r.notef("The checkpoint has scales for a quantised KV cache. Set kv_cache to fp8 if you serve it that way.")
		kept["kv_cache_scheme"] = true
	}
	return true
}

// isCacheOnly reports whether a config with scales for the cache describes no weights.
func isCacheOnly(config object) bool {
	return isOff(first(config, "quant_algo", "config_groups", "quantized_layers", "bits")) &&
		slices.Contains([]string{"", "compressed-tensors", "modelopt"}, word(config, "quant_method"))
}

func (r *reader) declaredType() gpu.Precision {
	switch dtype := strings.TrimPrefix(r.word("torch_dtype"), "torch."); dtype {
	case "", "auto", "bfloat16", "float16", "half", "bf16", "fp16":
		delete(r.kept, "torch_dtype")
	case "float32", "float", "fp32":
		return gpu.FP32
	case "float8_e4m3fn", "float8_e5m2":
		return gpu.FP8
	default:
		r.failf("torch_dtype is %q, which is no precision that Ridgepoint knows", clip(dtype))
	}
	return gpu.BF16
}

// rules reads each tool's way of describing what it did.
func (r *reader) rules(config object) []rule {
	ignored := rule{scheme: unquantised}
	for _, name := range []string{"ignore", "modules_to_not_convert", "ignored_layers", "exclude_modules", "exclude", "llm_int8_skip_modules"} {
		ignored.entries = append(ignored.entries, texts(items(config, name))...)
	}
	modules, groups := child(config, "quantized_layers"), child(config, "config_groups")
	switch method := word(config, "quant_method"); {
	case (method == "fp8" || method == "mxfp8") && (len(modules) > 0 || config["moe_quant_algo"] != nil):
		// ModelOpt over an FP8 checkpoint: what it leaves out stays FP8.
		base := readScheme(inherit(object{}, config, "quant_method", "weight_block_size", "activation_scheme"))
		rules := append([]rule{{base, []string{everyModule}}}, r.expertRules(base, config)...)
		return append(rules, moduleRules(modules, nil, "")...)
	case len(modules) > 0: // NVIDIA ModelOpt, mixed
		return append(moduleRules(modules, nil, ""), ignored)
	case len(groups) > 0: // compressed-tensors and ModelOpt
		return append(groupRules(groups), ignored)
	}
	base := rule{readScheme(config), []string{everyModule}}
	if global := child(config, "global_quant_config"); global != nil { // AMD Quark
		base.scheme = readScheme(global)
	}
	if config["lm_head"] == true {
		base.entries = append(base.entries, "lm_head")
	}
	return slices.Concat([]rule{base}, r.expertRules(base.scheme, config),
		moduleRules(child(config, "layer_quant_config"), nil, ""), // AMD Quark
		moduleRules(child(config, "extra_config"), config, ""),    // Intel AutoRound
		moduleRules(child(config, "dynamic"), config, "re:"),      // GPTQModel
		[]rule{ignored})
}

// expertRules reads the keys by which an FP8 checkpoint says that its routed experts are narrower.
func (r *reader) expertRules(base scheme, config object) []rule {
	var s scheme
	switch {
	case base.weights != gpu.FP8 && base.weights != gpu.FP8Block:
		return nil
	case config["moe_quant_algo"] != nil:
		s = readScheme(object{"quant_algo": config["moe_quant_algo"]})
	case containsAny(word(r.given, "expert_dtype")+word(config, "expert_dtype", "store_dtype"), "fp4"):
		s = scheme{weights: gpu.MXFP4, activations: base.activations}
	default:
		return nil
	}
	return []rule{{s, []string{"experts"}}}
}

// groupRules puts the groups that take every module before those that name theirs.
func groupRules(groups object) (rules []rule) {
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := child(groups, name)
		if first(group, "weights", "quant_method") == nil && !isOff(first(group, "input_activations", "output_activations")) {
			continue // it quantises activations alone
		}
		next := rule{readScheme(group), texts(items(group, "targets"))}
		if next.entries == nil {
			next.entries = []string{everyModule}
		}
		if slices.Contains(next.entries, everyModule) {
			rules = slices.Insert(rules, 0, next)
		} else {
			rules = append(rules, next)
		}
	}
	return rules
}

// moduleRules reads a description for each module, whose gaps defaults fills.
// GPTQModel marks a module that it skips with "-:".
func moduleRules(modules, defaults object, syntax string) (rules []rule) {
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		s := unquantised
		entry, skipped := strings.CutPrefix(strings.TrimPrefix(name, "+:"), "-:")
		if own := child(modules, name); !skipped && own != nil {
			s = readScheme(inherit(maps.Clone(own), defaults, "bits", "group_size", "sym"))
		}
		i := slices.IndexFunc(rules, func(r rule) bool { return r.scheme == s })
		if i < 0 && len(rules) > maxSchemes {
			break
		} else if i < 0 {
			i, rules = len(rules), append(rules, rule{scheme: s})
		}
		rules[i].entries = append(rules[i].entries, syntax+entry)
	}
	return rules
}

func describeMethod(config object) string {
	method := cmp.Or(word(config, "quant_algo", "quant_method"), "in quantization_config")
	if bits := config["bits"]; bits != nil {
		return clip(method) + " with " + shown(bits) + " bits"
	}
	return clip(method)
}
