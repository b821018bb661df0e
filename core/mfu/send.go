package mfu

var sendLayout = layout{size: axis{name: "bytes", knots: powers(1<<12, 1<<26, 4)}}

var sendFamily = family{
	normalize:   func(op Op) (Op, []dimension) { return Op{GPUs: 2, Network: op.Network}, nil },
	formulas:    formulaOf[sendFormula, *sendFormula]{},
	layouts:     []layout{sendLayout},
	local:       sendLayout,
	sizes:       allReduceFamily.sizes,
	lengths:     noLength,
	limitGrowth: raiseBeforeSteps,
	variants:    []string{"bf16", "bf16" + networkSuffix},
}

type sendFormula struct {
	TableID
	LaunchUs  float64 `csv:"launch_us"`
	Bandwidth float64 `csv:"bandwidth"`
	RampUs    float64 `csv:"ramp_us"`
	RampKiB   float64 `csv:"ramp_kib"`
}

func (f *sendFormula) work(_ *kernel, bytes, _ float64) (flops, sent float64) { return 0, bytes }

func (f *sendFormula) timeUs(k *kernel, bytes, _ float64) float64 {
	return f.LaunchUs + k.memoryUs(bytes, f.Bandwidth) + f.RampUs*saturate(bytes, 1024*f.RampKiB)
}
