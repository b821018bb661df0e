package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// A scheme is one way in which a checkpoint stores and runs some of its matrices.
type scheme struct {
	weights     gpu.Precision // empty if it cannot be modelled
	activations Activations
	groupSize   int // integer or MXFP8 weights that share a scale; 0 means the precision's own
	symmetric   bool
}

// mxGroupSize is how many weights share a scale in the microscaling formats.
const mxGroupSize = 32

var unquantised = scheme{weights: gpu.BF16}

// readScheme reads a description by bits and type, or else by the name of a method.
func readScheme(config object) scheme {
	s := methodScheme(config)
	if weights := child(config, "weights", "weight"); weights != nil {
		s = groupScheme(weights, child(config, "input_activations", "input_tensors"))
	}
	if s.weights == gpu.BF16 {
		return unquantised
	}
	if !s.isInteger() { // so that like schemes are equal
		s.symmetric = false
		if s.weights != gpu.FP8Block || s.groupSize != mxGroupSize {
			s.groupSize = 0
		}
	}
	return s
}

func groupScheme(weights, inputs object) scheme {
	s := scheme{activations: StaticScales, groupSize: smallCount(weights["group_size"]), symmetric: weights["symmetric"] != false}
	if inputs == nil {
		s.activations = WeightOnly
	} else if !isOff(first(inputs, "dynamic", "is_dynamic")) {
		s.activations = DynamicScales
	}
	bits, kind := smallCount(weights["num_bits"]), word(weights, "type", "dtype")
	if kind == "float" {
		kind = map[int]string{4: "fp4", 8: "fp8"}[bits]
	}
	switch isFP8 := strings.HasPrefix(kind, "fp8"); {
	case isFP8 && (containsAny(word(weights, "strategy", "qscheme"), "block") || s.groupSize == mxGroupSize):
		s.weights = gpu.FP8Block
	case isFP8:
		s.weights = gpu.FP8
	case kind == "fp4" && s.groupSize == mxGroupSize:
		s.weights = gpu.MXFP4
	case kind == "fp4":
		s.weights = gpu.NVFP4
	default:
		s.weights = integerPrecision(cmp.Or(bits, smallCount(strings.TrimLeft(kind, "uint"))))
	}
	return s
}

func methodScheme(config object) scheme {
	method := word(config, "quant_algo", "quant_method")
	s := scheme{activations: WeightOnly, groupSize: smallCount(config["group_size"]), symmetric: config["sym"] == true}
	switch {
	case containsAny(method, "mxfp4"):
		s.weights = gpu.MXFP4
	case containsAny(method, "nvfp4", "modelopt_fp4"):
		s.weights, s.activations = gpu.NVFP4, StaticScales
	case containsAny(method, "mxfp8"):
		s.weights, s.activations, s.groupSize = gpu.FP8Block, DynamicScales, mxGroupSize
	case containsAny(method, "fp8_pb", "fp8_block"), containsAny(method, "fp8") && !isOff(config["weight_block_size"]):
		s.weights, s.activations = gpu.FP8Block, DynamicScales
	case method == "fp8" && config["quant_algo"] != nil:
		s.weights, s.activations = gpu.FP8, StaticScales
	case containsAny(method, "fp8"):
		s.weights, s.activations = gpu.FP8, DynamicScales
	case config["load_in_4bit"] == true, containsAny(method, "w4a", "int4_awq"):
		s.weights, s.groupSize = gpu.INT4, cmp.Or(s.groupSize, 128)
	case config["load_in_8bit"] == true, containsAny(method, "w8a8"):
		s.weights, s.activations = gpu.INT8, DynamicScales
	default:
		s.weights = integerPrecision(smallCount(first(config, "bits", "w_bit")))
	}
	if stated := Activations(word(config, "activation_scheme")); slices.Contains([]Activations{WeightOnly, StaticScales, DynamicScales}, stated) {
		s.activations = stated
	} else if containsAny(method, "a16") {
		s.activations = WeightOnly
	}
	return s
}

func integerPrecision(bits int) gpu.Precision {
	return map[int]gpu.Precision{4: gpu.INT4, 8: gpu.INT8, 16: gpu.BF16}[bits]
}

// smallCount reads a positive whole number, or returns 0: tools write -1 for "none".
func smallCount(value any) int {
	if n, _ := asNumber(value); n >= 1 && n <= maxHidden && n == float64(int(n)) {
		return int(n)
	}
	return 0
}

func (s scheme) isInteger() bool { return s.weights == gpu.INT4 || s.weights == gpu.INT8 }

// storedBytes is the size of one weight with its share of the scales. A group of
// integers has a 16-bit scale and, unless the scheme is symmetric, a zero point.
func (s scheme) storedBytes() float64 {
	value := s.weights.ValueBytes()
	switch {
	case s.groupSize == 0 && s.isInteger():
		return value
	case s.groupSize == 0:
		return s.weights.StoredBytes()
	case !s.isInteger():
		return value + 1.0/mxGroupSize
	case s.symmetric:
		return value + gpu.BF16.ValueBytes()/float64(s.groupSize)
	}
	return value + (gpu.BF16.ValueBytes()+value)/float64(s.groupSize)
}

// config is the shortest quantization_config that reads as s.
func (s scheme) config() object {
	config := object{"quant_method": string(s.weights), "activation_scheme": string(s.activations)}
	switch {
	case s.isInteger():
		config["bits"], config["group_size"], config["sym"] = 8*s.weights.ValueBytes(), float64(s.groupSize), s.symmetric
	case s.groupSize > 0:
		config["quant_method"] = "mxfp8"
	case s.weights == gpu.FP8Block:
		config["quant_method"], config["weight_block_size"] = "fp8", []any{128.0, 128.0}
	}
	return config
}
