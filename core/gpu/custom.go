package gpu

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/digits"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// CustomID identifies every GPU that a user describes.
const CustomID = "custom"

// Custom reads a GPU from a JSON object with the keys of [GPU] and completes it.
func Custom(object []byte) (GPU, error) {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(object, &values); err != nil {
		return GPU{}, fmt.Errorf("a custom GPU is a JSON object of datasheet figures: %w", err)
	}
	var g GPU
	keys := []string{
		"id", "name", "vendor", "architecture", "fp4_format", "unified_memory", "link", "like",
		"commonly_rented", "outlier_runs", "second_hand", "source",
	}
	for _, f := range g.figures() {
		keys = append(keys, f.key)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(keys, key) {
			return GPU{}, suggest.Unknown("GPU figure", key, keys)
		}
	}
	for _, f := range g.figures() {
		var text string
		if json.Unmarshal(values[f.key], &text) != nil {
			continue
		}
		number, err := typedNumber(text)
		if err != nil {
			return GPU{}, fmt.Errorf("custom GPU: %s is not a number: %.40q", f.key, text)
		}
		values[f.key] = strconv.AppendFloat(nil, number, 'f', -1, 64)
	}
	object, _ = json.Marshal(values) // Its members are JSON already.
	if err := json.Unmarshal(object, &g); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return GPU{}, fmt.Errorf("custom GPU: %s cannot be a %s", wrong.Field, wrong.Value)
		}
		return GPU{}, fmt.Errorf("custom GPU: %w", err)
	}
	return g.Complete()
}

// typedNumber reads a figure that was given as text; an empty one is left out.
// No datasheet has three decimals, so a comma before three digits parts thousands.
func typedNumber(text string) (float64, error) {
	text = cmp.Or(strings.TrimSpace(text), "0")
	plain, grouped := digits.Ungrouped(text)
	if !grouped {
		plain = strings.Replace(text, ",", ".", 1)
	}
	number, err := strconv.ParseFloat(plain, 64)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, strconv.ErrRange
	}
	return number, err
}

// Complete validates a user's datasheet and fills what it leaves out. Only the
// BF16 peak, the bandwidth and the memory are required. A missing FP8, FP4 or
// INT8 peak means that the chip has none; other figures follow the nearest
// measured GPU.
func (g GPU) Complete() (GPU, error) {
	if err := g.validate(); err != nil {
		return GPU{}, fmt.Errorf("custom GPU: %w", err)
	}
	// An FP4 peak is NVFP4's unless the datasheet itself names the format or the vendor.
	if g.FP4TFLOPS > 0 {
		g.FP4Format = cmp.Or(g.FP4Format, map[Vendor]Precision{AMD: MXFP4}[g.Vendor], NVFP4)
	}
	if g.Link == InfinityFabric {
		g.Vendor = cmp.Or(g.Vendor, AMD)
	}
	var like GPU
	if g.Like != "" {
		var err error
		if like, err = Lookup(g.Like); err != nil {
			return GPU{}, fmt.Errorf("custom GPU: like: %w", err)
		}
	}
	g.Vendor = cmp.Or(g.Vendor, like.Vendor, NVIDIA)
	if g.Like == "" {
		like = g.Nearest()
	}
	g.ID, g.Like = CustomID, like.Like
	g.Name = cmp.Or(g.Name, "Custom GPU")
	g.Source = cmp.Or(g.Source, "your figures")
	g.FP32TFLOPS = cmp.Or(g.FP32TFLOPS, max(minTFLOPS, like.FP32TFLOPS*g.BF16TFLOPS/like.BF16TFLOPS))
	g.L2MiB = cmp.Or(g.L2MiB, like.L2MiB)
	g.SMs = cmp.Or(g.SMs, like.SMs)
	g.Link = cmp.Or(g.Link, like.Link)
	g.LinkGBps = cmp.Or(g.LinkGBps, nearest(g, func(m GPU) bool { return (m.Link == PCIe) == (g.Link == PCIe) }).LinkGBps)
	g.DomainGPUs = cmp.Or(g.DomainGPUs, g.GPUsPerHost, min(like.DomainGPUs, usualHostGPUs))
	g.GPUsPerHost = cmp.Or(g.GPUsPerHost, g.DomainGPUs)
	g.NetworkGBps = cmp.Or(g.NetworkGBps, min(like.NetworkGBps, usualNetworkGBps))
	g.HostLinkGBps = cmp.Or(g.HostLinkGBps, min(like.HostLinkGBps, usualHostLinkGBps))
	g.ComputeCapability = cmp.Or(g.ComputeCapability, g.capabilityNear(like))
	return g, nil
}

// A custom GPU sits in an ordinary server, even if the GPU nearest to it comes in a rack.
const (
	usualHostGPUs     = 8
	usualNetworkGBps  = 50
	usualHostLinkGBps = 64
)

// capabilityNear is like's compute capability, moved into the generation that
// has a custom GPU's number formats and link.
func (g GPU) capabilityNear(like GPU) float64 {
	var first, next float64
	switch {
	case g.Vendor != NVIDIA:
		return 0
	case g.FP4TFLOPS > 0:
		first, next = Blackwell, math.Inf(1)
	case g.FP8TFLOPS > 0 && g.Link == NVLink:
		first, next = Hopper, Blackwell
	case g.FP8TFLOPS > 0:
		first, next = Ada, Blackwell
	default:
		first, next = Ampere, Ada
	}
	if like.ComputeCapability < first || like.ComputeCapability >= next {
		return first
	}
	return like.ComputeCapability
}

// Nearest is the measured GPU, other than g itself, whose figures are most like g's.
func (g GPU) Nearest() GPU {
	return nearest(g, func(m GPU) bool { return m.ID != g.ID || !g.Measured() })
}

func nearest(g GPU, eligible func(GPU) bool) GPU {
	candidates := slices.DeleteFunc(All(), func(m GPU) bool { return !m.Measured() || !eligible(m) })
	return slices.MinFunc(candidates, func(a, b GPU) int { return cmp.Compare(g.Distance(a), g.Distance(b)) })
}

// Distance says how unlike two GPUs are: the octaves between their peaks and
// between their bandwidths, plus one for each number format that only one has,
// and more than any of that for another vendor.
func (g GPU) Distance(other GPU) float64 {
	const otherVendor = 100
	const fp4Weight = 0.3 // enough to tell a B300 from a B200
	distance := math.Abs(math.Log2(g.BF16TFLOPS/other.BF16TFLOPS)) + math.Abs(math.Log2(g.BandwidthGBps/other.BandwidthGBps))
	if g.FP4TFLOPS > 0 && other.FP4TFLOPS > 0 {
		distance += fp4Weight * math.Abs(math.Log2(g.FP4TFLOPS/other.FP4TFLOPS))
	}
	for _, p := range []Precision{FP8, NVFP4, MXFP4} {
		if g.Compute(p) != other.Compute(p) {
			distance++
		}
	}
	if g.Vendor != other.Vendor {
		distance += otherVendor
	}
	return distance
}

const minTFLOPS = 0.1

// A figure is a number of the datasheet with its limits, set far outside any real GPU.
type figure struct {
	key              string
	value, low, high float64
	required         bool
}

func (g GPU) figures() []figure {
	return []figure{
		{"bf16_tflops", g.BF16TFLOPS, minTFLOPS, 1e6, true},
		{"bandwidth_gbps", g.BandwidthGBps, 10, 1e6, true},
		{"memory_gib", g.MemoryGiB, 1, 1e5, true},
		{"fp8_tflops", g.FP8TFLOPS, minTFLOPS, 1e6, false},
		{"fp4_tflops", g.FP4TFLOPS, minTFLOPS, 1e6, false},
		{"int8_tops", g.INT8TOPS, minTFLOPS, 1e6, false},
		{"fp32_tflops", g.FP32TFLOPS, minTFLOPS, 1e6, false},
		{"l2_mib", g.L2MiB, 0.1, 1e4, false},
		{"sms", float64(g.SMs), 1, 1e4, false},
		{"link_gbps", g.LinkGBps, 0.1, 1e5, false},
		{"gpus_per_node", float64(g.DomainGPUs), 1, 1024, false},
		{"gpus_per_host", float64(g.GPUsPerHost), 1, 1024, false},
		{"host_link_gbps", g.HostLinkGBps, 0.1, 1e5, false},
		{"compute_capability", g.ComputeCapability, 5, 99, false},
		{"network_gbps", g.NetworkGBps, 0.01, 1e5, false},
	}
}

func (g GPU) validate() error {
	for _, f := range g.figures() {
		switch {
		case f.value == 0 && f.required:
			return fmt.Errorf("%s is required, and must be from %g to %.0f", f.key, f.low, f.high)
		case f.value != 0 && !(f.value >= f.low && f.value <= f.high):
			return fmt.Errorf("%s is %g, and must be from %g to %.0f", f.key, f.value, f.low, f.high)
		}
	}
	return cmp.Or(
		checkChoice("link", string(g.Link), string(NVLink), string(InfinityFabric), string(PCIe)),
		checkChoice("vendor", string(g.Vendor), string(NVIDIA), string(AMD)),
		checkChoice("fp4_format", string(g.FP4Format), string(NVFP4), string(MXFP4)),
	)
}

func checkChoice(key, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return suggest.Unknown(key, value, choices)
}
