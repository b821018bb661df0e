package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// A scheme is one way in which a checkpoint stores and runs some of its matrices.
type scheme struct {
	weights     gpu.Precision // empty if it cannot be modelled
	activations Activations
	groupSize   int // integer weights that share a scale; 0 means a whole row
	symmetric   bool
	targets     []any // the modules that it applies to; nil means all
}

// readQuantisation sets the model's precision, and each layer's unquantised modules.
func (r *reader) readQuantisation(m *Model, layers []Group) {
	m.Weights, m.KVCache = r.declaredType(), gpu.BF16
	m.storedBytes = m.Weights.StoredBytes()
	config, ok := r.value("quantization_config").(object)
	if len(config) == 0 {
		if !ok && !isOff(r.given["quantization_config"]) {
			r.failf("quantization_config is %s, not an object", shown(r.given["quantization_config"]))
		}
		return
	}
	if inner := child(config, "quantization"); inner != nil {
		config = inner
	}
	kept := object{}
	r.kept["quantization_config"] = kept
	if !isOff(first(config, "kv_cache_scheme", "kv_cache_quant_algo")) {
		r.notef("The checkpoint has scales for a quantised KV cache. Set kv_cache to fp8 if you serve it that way.")
		kept["kv_cache_scheme"] = true
		if isCacheOnly(config) {
			return
		}
	}
	s, mixed := mainScheme(schemes(config))
	if s.weights == "" {
		r.failf("the quantisation %s cannot be modelled: Ridgepoint knows 8-bit and 4-bit weights; remove quantization_config and choose the nearest precision", describeMethod(config))
		return
	}
	m.Weights, m.Activations, m.storedBytes = s.weights, s.activations, s.storedBytes()

	maps.Copy(kept, s.config())
	if mixed || config["mixed_precision"] == true {
		r.notef("The checkpoint mixes precisions. Modules that are not %s are counted as 16-bit.", s.weights)
		kept["mixed_precision"] = true
	}
	ignored := items(config, "ignore", "modules_to_not_convert", "ignored_layers", "exclude_modules", "exclude", "llm_int8_skip_modules")
	if list := r.markUnquantised(layers, s.targets, ignored); len(list) > 0 {
		kept["ignore"] = list
	}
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

// schemes reads each tool's way of describing what it did.
func schemes(config object) (all []scheme) {
	if modules := child(config, "quantized_layers"); len(modules) > 0 { // NVIDIA ModelOpt, mixed
		byAlgorithm := map[string][]any{}
		for name := range modules {
			algorithm := word(child(modules, name), "quant_algo")
			byAlgorithm[algorithm] = append(byAlgorithm[algorithm], name)
		}
		for _, algorithm := range slices.Sorted(maps.Keys(byAlgorithm)) {
			s := methodScheme(object{"quant_algo": algorithm})
			s.targets = byAlgorithm[algorithm]
			all = append(all, s)
		}
		return all
	}
	if groups := child(config, "config_groups"); len(groups) > 0 { // compressed-tensors and ModelOpt
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			all = append(all, groupScheme(child(groups, name)))
		}
		return all
	}
	if global := child(config, "global_quant_config"); global != nil { // AMD Quark
		return []scheme{groupScheme(global)}
	}
	return []scheme{methodScheme(config)}
}

// mainScheme picks the narrowest scheme, which in a mixed checkpoint holds the
// bulk of the weights, and joins the targets of its like.
func mainScheme(all []scheme) (main scheme, mixed bool) {
	main = slices.MinFunc(all, func(a, b scheme) int { return cmp.Compare(a.weights.ValueBytes(), b.weights.ValueBytes()) })
	var targets []any
	for _, s := range all {
		switch {
		case s.weights != main.weights:
			mixed = true
		case s.targets == nil:
			targets = append(targets, everyModule)
		default:
			targets = append(targets, s.targets...)
		}
	}
	main.targets = targets
	return main, mixed
}

// groupScheme reads a description of weights and of activations, each by bits and type.
func groupScheme(group object) scheme {
	weights, inputs := child(group, "weights", "weight"), child(group, "input_activations", "input_tensors")
	s := scheme{
		activations: StaticScales,
		groupSize:   smallCount(weights["group_size"]),
		symmetric:   weights["symmetric"] != false,
		targets:     items(group, "targets"),
	}
	if inputs == nil {
		s.activations = WeightOnly
	} else if !isOff(first(inputs, "dynamic", "is_dynamic")) {
		s.activations = DynamicScales
	}
	bits, kind := smallCount(weights["num_bits"]), word(weights, "type", "dtype")
	switch {
	case kind == "float" && bits == 8 && word(weights, "strategy") == "block":
		s.weights = gpu.FP8Block
	case kind == "float" && bits == 8, strings.HasPrefix(kind, "fp8"):
		s.weights = gpu.FP8
	case (kind == "float" && bits == 4 || kind == "fp4") && s.groupSize == 32:
		s.weights = gpu.MXFP4
	case kind == "float" && bits == 4, kind == "fp4":
		s.weights = gpu.NVFP4
	case kind == "int", kind == "":
		s.weights = integerPrecision(bits)
	}
	return s
}

// methodScheme reads a description by the name of a method.
func methodScheme(config object) scheme {
	method := word(config, "quant_algo", "quant_method")
	s := scheme{activations: WeightOnly, groupSize: smallCount(config["group_size"]), symmetric: config["sym"] == true}
	switch {
	case containsAny(method, "mxfp4"):
		s.weights = gpu.MXFP4
	case containsAny(method, "nvfp4", "modelopt_fp4"):
		s.weights, s.activations = gpu.NVFP4, StaticScales
	case containsAny(method, "fp8_pb", "mxfp8"), containsAny(method, "fp8") && !isOff(config["weight_block_size"]):
		s.weights, s.activations = gpu.FP8Block, DynamicScales
	case method == "fp8" && config["quant_algo"] != nil:
		s.weights, s.activations = gpu.FP8, StaticScales
	case containsAny(method, "fp8"):
		s.weights, s.activations = gpu.FP8, DynamicScales
	case config["load_in_4bit"] == true, containsAny(method, "w4a"):
		s.weights, s.groupSize = gpu.INT4, cmp.Or(s.groupSize, 128)
	case config["load_in_8bit"] == true, containsAny(method, "w8a8"):
		s.weights, s.activations = gpu.INT8, DynamicScales
	default:
		s.weights = integerPrecision(smallCount(first(config, "bits", "w_bit")))
	}
	if stated := Activations(word(config, "activation_scheme")); slices.Contains([]Activations{WeightOnly, StaticScales, DynamicScales}, stated) {
		s.activations = stated
	}
	return s
}

func integerPrecision(bits int) gpu.Precision {
	return map[int]gpu.Precision{4: gpu.INT4, 8: gpu.INT8}[bits]
}

// smallCount reads a positive whole number, or returns 0: tools write -1 for "none".
func smallCount(value any) int {
	if n, _ := asNumber(value); n >= 1 && n <= maxHidden && n == float64(int(n)) {
		return int(n)
	}
	return 0
}

func describeMethod(config object) string {
	method := cmp.Or(word(config, "quant_algo", "quant_method"), "in quantization_config")
	if bits := config["bits"]; bits != nil {
		return clip(method) + " with " + shown(bits) + " bits"
	}
	return clip(method)
}

func (s scheme) isInteger() bool { return s.weights == gpu.INT4 || s.weights == gpu.INT8 }

// storedBytes is the size of one weight with its share of a 16-bit scale and,
// unless the scheme is symmetric, of a zero point.
func (s scheme) storedBytes() float64 {
	if !s.isInteger() {
		return s.weights.StoredBytes()
	}
	value, perGroup := s.weights.ValueBytes(), gpu.BF16.ValueBytes()
	if s.groupSize == 0 {
		return value
	}
	if !s.symmetric {
		perGroup += value
	}
	return value + perGroup/float64(s.groupSize)
}

// config is the shortest quantization_config that reads as s.
func (s scheme) config() object {
	config := object{"quant_method": string(s.weights), "activation_scheme": string(s.activations)}
	if s.weights == gpu.FP8Block {
		config["quant_method"], config["weight_block_size"] = "fp8", []any{128.0, 128.0}
	} else if s.isInteger() {
		config["bits"], config["group_size"], config["sym"] = 8*s.weights.ValueBytes(), float64(s.groupSize), s.symmetric
	}
	return config
}
