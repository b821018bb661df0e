package main

import (
	"cmp"
	"fmt"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// benchFlags name kernel benchmark files for a prediction to follow.
type benchFlags struct {
	*flags
	paths []string
	gpu   *string
}

// bench adds --bench and --bench-gpu.
func (f *flags) bench() *benchFlags {
	b := &benchFlags{flags: f}
	f.StringArrayVar(&b.paths, "bench", nil, "Follow the kernel benchmarks in `DIR`, or in one file. It may be repeated.")
	b.gpu = f.String("bench-gpu", "", "The `GPU` that --bench measured, if it is not that of --gpu or of every input line. Other GPUs keep their tables.")
	return b
}

// calculator uses the tables that the files correct. The inputs are those of --input, if any.
func (b *benchFlags) calculator(c console, inputs ...entrySeq) (*calc.Calculator, error) {
	if len(b.paths) == 0 {
		if *b.gpu != "" {
			return nil, usageErrorf("--bench-gpu needs --bench")
		}
		return new(calc.Calculator), nil
	}
	name := cmp.Or(*b.gpu, entry{fields: b.given}.text("gpu"), commonGPU(inputs))
	if name == "" {
		return nil, usageErrorf("name the GPU that --bench measured with --gpu or --bench-gpu, since every peak depends on it")
	}
	measured, err := c.gpu(name)
	if err != nil {
		return nil, err
	}
	_, in, err := loadBench(measured, "", b.paths...)
	if err != nil {
		return nil, err
	}
	tables, err := in.Tables(nil)
	if err != nil {
		return nil, err
	}
	if summary := in.Summary(); summary.Errors > 0 {
		fmt.Fprintf(c.err, "--bench: %s; `ridgepoint bench check` lists them.\n", summary)
	}
	return &calc.Calculator{Tables: tables.Among}, nil
}

// commonGPU is the GPU that every entry names, or empty.
func commonGPU(inputs []entrySeq) (name string) {
	for _, entries := range inputs {
		for e := range entries {
			if name = cmp.Or(name, e.text("gpu")); name == "" || name != e.text("gpu") {
				return ""
			}
		}
	}
	return name
}

// gpu reads a GPU's id, or its datasheet as JSON or a file.
func (c console) gpu(name string) (gpu.GPU, error) {
	s, err := c.newLoader("").scenario([]calc.Change{{Field: "gpu", Value: name}})
	if err != nil {
		return gpu.GPU{}, err
	}
	return new(calc.Calculator).GPU(s)
}
