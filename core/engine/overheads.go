package engine

import (
	"slices"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// An Overhead is one of the fitted numbers that lie between a table of bare
// kernels and a running engine.
type Overhead int

// The overheads, in the order of overheads.csv, which gives their meanings.
const (
	SmallGEMMScale Overhead = iota
	SustainedScale
	LibraryFP8Scale
	WeightOnlyLaunchShare
	GraphSavingUs
	DecodeAttentionScale
	VendorAttentionScale
	PrefillAttentionScale
	SharedPrefixReads
	RecurrentPrefillScale
	RecurrentDecodeScale
	RoutingSkew
	SmallMoEScale
	BlockMoEScale
	RoutingUs
	LargeMoEScale
	MXFP4MoEScale
	SmallWideScale
	LargeWideScale
	WideFP4Scale
	ExpertImbalance
	SmallKernelUs
	QuantizeUs
	SmallKernelBytes
	SamplingPasses
	SmallAllReduceScale
	LargeAllReduceScale
	DispatchScale
	NetworkDispatchUs
	PipelineBubble
	CDNA3GEMMScale
	AMDMoEScale
	CDNA3MoEScale
	AMDAttentionScale
	AMDAllReduceScale
	AMDLaunchScale
	EarlyROCmScale
	V0StepMs
	V0RankUs
	StepMs
	SyncSequenceUs
	SequenceUs
	HiddenSequenceUs
	UnoverlappedStepMs
	StreamingUs
	PiecewiseLayerUs
	CompiledLaunchUs
	EagerLaunchUs
	TRTLLMLaunchUs
	ExpertLaunchUs
	RecurrentLaunchUs
	BlockLaunchUs
	AdmitUs
	WakeMs
	DraftStepUs
	TransferMs
	HandshakeMs
	TransferScale
	FrontEndRequestMs
	FrontEndTokenUs
	TransitMs
	DeliveryUs
	overheadCount
)

// Overheads holds a value for each [Overhead].
type Overheads [overheadCount]float64

// A Parameter is a row of overheads.csv.
type Parameter struct {
	Name  string  `csv:"name"`
	Value float64 `csv:"value"`
	Unit  string  `csv:"unit"`
	// A fit starts at Prior, is drawn towards it, and stays within Low and High.
	Low     float64 `csv:"low"`
	Prior   float64 `csv:"prior"`
	High    float64 `csv:"high"`
	Meaning string  `csv:"meaning"`
}

var parameters = sync.OnceValue(func() []Parameter { return embeddata.Rows[Parameter]("overheads.csv") })

// Parameters describes the overheads; an [Overhead] indexes it.
func Parameters() []Parameter { return slices.Clone(parameters()) }

// Fitted returns the embedded values.
func Fitted() (o Overheads) {
	rows := parameters()
	for i := range o {
		o[i] = rows[i].Value
	}
	return o
}
