package gpu

// Vendor is a GPU's maker.
type Vendor string

// The vendors.
const (
	NVIDIA Vendor = "nvidia"
	AMD    Vendor = "amd"
)

// Link is the kind of connection between the GPUs of a domain.
type Link string

// The kinds of link.
const (
	NVLink         Link = "nvlink"
	InfinityFabric Link = "infinity_fabric"
	PCIe           Link = "pcie"
)

// Links lists the kinds of link.
func Links() []Link { return []Link{NVLink, InfinityFabric, PCIe} }

// The compute capabilities at which NVIDIA's generations start.
const (
	Ampere       = 8.0  // BF16
	Ada          = 8.9  // FP8
	Hopper       = 9.0  // reduction in the NVLink switch
	Blackwell    = 10.0 // FP4
	BlackwellRTX = 12.0 // the workstation chips, which lack the data centre's kernels
)

// GPU is a datasheet. It is comparable, so it can be a map key.
type GPU struct {
	ID           string `json:"id" csv:"id"`
	Name         string `json:"name" csv:"name"`
	Vendor       Vendor `json:"vendor" csv:"vendor"`
	Architecture string `json:"architecture" csv:"architecture"`
	// ComputeCapability is CUDA's version of the chip, by which engines choose
	// their kernels. It is zero for other vendors.
	ComputeCapability float64 `json:"compute_capability" csv:"compute_capability"`

	// Dense peaks, zero where the chip has no such arithmetic.
	BF16TFLOPS float64 `json:"bf16_tflops" csv:"bf16_tflops"`
	FP8TFLOPS  float64 `json:"fp8_tflops" csv:"fp8_tflops"`
	FP4TFLOPS  float64 `json:"fp4_tflops" csv:"fp4_tflops"`
	INT8TOPS   float64 `json:"int8_tops" csv:"int8_tops"`
	FP32TFLOPS float64 `json:"fp32_tflops" csv:"fp32_tflops"`
	// FP4Format is the format of the weights that engines multiply at the FP4 peak.
	FP4Format Precision `json:"fp4_format" csv:"fp4_format"`

	BandwidthGBps float64 `json:"bandwidth_gbps" csv:"bandwidth_gbps"`
	MemoryGiB     float64 `json:"memory_gib" csv:"memory_gib"`         // usable, as CUDA reports it
	UnifiedMemory bool    `json:"unified_memory" csv:"unified_memory"` // the host has no other
	L2MiB         float64 `json:"l2_mib" csv:"l2_mib"`
	SMs           int     `json:"sms" csv:"sms"`

	Link     Link    `json:"link" csv:"link"`
	LinkGBps float64 `json:"link_gbps" csv:"link_gbps"`
	// DomainGPUs share that link: a host's GPUs, or a whole NVL72 rack's.
	DomainGPUs int `json:"gpus_per_node" csv:"gpus_per_node"`
	// GPUsPerHost are under one operating system, and so are started by one command.
	GPUsPerHost  int     `json:"gpus_per_host" csv:"gpus_per_host"`
	NetworkGBps  float64 `json:"network_gbps" csv:"network_gbps"`     // one GPU's share between typical domains
	HostLinkGBps float64 `json:"host_link_gbps" csv:"host_link_gbps"` // to the host's memory

	// Like is the measured GPU whose kernel efficiencies this one borrows.
	// A measured GPU is like itself.
	Like string `json:"like" csv:"like"`
	// CommonlyRented is true if many clouds offer the GPU by the hour.
	CommonlyRented bool `json:"commonly_rented" csv:"commonly_rented"`
	// OutlierRuns is true if the GPU's published serving runs fall so far below its
	// kernels' speed that they say nothing about engines.
	OutlierRuns bool `json:"outlier_runs" csv:"outlier_runs"`
	// SecondHand lists the keys of the figures that are not from the vendor's own
	// datasheet, between spaces, or is [AllFigures].
	SecondHand string `json:"second_hand" csv:"second_hand"`
	Source     string `json:"source" csv:"source"`
}

// AllFigures marks a whole datasheet as second hand.
const AllFigures = "all"

// Measured reports whether kernels have been timed on this very GPU.
func (g GPU) Measured() bool { return g.Like == g.ID }

// Compute is the precision in which the GPU multiplies by weights of precision
// p. It is BF16 for weight-only formats and for those that the chip lacks:
// engines then widen the weights inside the kernel.
func (g GPU) Compute(p Precision) Precision {
	switch {
	case p == FP32:
		return FP32
	case (p == FP8 || p == FP8Block) && g.FP8TFLOPS > 0:
		return FP8
	case p == INT8 && g.INT8TOPS > 0:
		return INT8
	case p == g.FP4Format && g.FP4TFLOPS > 0:
		return p
	default:
		return BF16
	}
}

// WeightOnly reports whether weights of precision p save memory but no arithmetic.
func (g GPU) WeightOnly(p Precision) bool { return p != BF16 && g.Compute(p) == BF16 }

// Peak is the dense TFLOP/s of the arithmetic that weights of precision p run in.
func (g GPU) Peak(p Precision) float64 {
	switch g.Compute(p) {
	case FP32:
		return g.FP32TFLOPS
	case FP8:
		return g.FP8TFLOPS
	case INT8:
		return g.INT8TOPS
	case NVFP4, MXFP4:
		return g.FP4TFLOPS
	default:
		return g.BF16TFLOPS
	}
}

// RidgePoint is the FLOPs a byte above which a kernel is bound by compute.
func (g GPU) RidgePoint(p Precision) float64 { return 1000 * g.Peak(p) / g.BandwidthGBps }
