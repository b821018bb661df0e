package main

import (
	"io"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

const predictUsage = `
Usage: ridgepoint predict [flags]

Predicts the latency, throughput and memory of one deployment, or of each line of a file.

  ridgepoint predict --model llama-3.1-8b --gpu h100-sxm --concurrency 32
  ridgepoint predict --model ./config.json --tp 2 --rate 4 --format json
  ridgepoint predict --model qwen3-32b --replicas 4 --trace requests.jsonl --trace-speed 2
  ridgepoint predict --input scenarios.csv --format csv
`

func runPredict(c console, args []string) error {
	f := newFlags("predict", predictUsage)
	format, path, measured := f.format(), f.input("scenarios"), f.bench()
	traced := f.trace()
	f.scenario()
	if err := f.parseFlagsOnly(c, args); err != nil {
		return err
	}
	var columns sheet.Columns
	for _, field := range calc.Fields() {
		columns.Known = append(columns.Known, field.Name)
		if field.Kind == calc.Integer {
			columns.Whole = append(columns.Whole, field.Name)
		}
	}
	entries, err := c.entries(input{
		path: *path, columns: columns, flags: f.given, exclusive: calc.LoadFields(),
		onePass: *format == jsonFormat && len(measured.paths) == 0,
	})
	if err != nil {
		return err
	}
	calculator, err := measured.calculator(c, entries)
	if err != nil {
		return failure(c.out, *format, err)
	}
	load, err := traced.loader(c, *path)
	if err != nil {
		return failure(c.out, *format, err)
	}
	return report[calc.Result]{
		inputs:   columns.Known,
		headline: []string{"ttft_ms", "tpot_ms", "e2e_ms", "output_tps", "weights_gib", "kv_cache_gib"},
		remarks:  func(r calc.Result) []string { return r.Warnings },
		answer: func(e entry) (calc.Result, error) {
			s, err := load.scenario(e.settings())
			if err != nil {
				return calc.Result{}, err
			}
			return calculator.Predict(s)
		},
		detail: func(w io.Writer, e entry) error {
			s, err := load.scenario(e.settings())
			if err != nil {
				return err
			}
			x, err := calculator.Explain(s)
			if err == nil {
				printExplanation(w, &x)
			}
			return err
		},
	}.print(c.out, *format, entries)
}
