package main

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

const kernelUsage = `
Usage: ridgepoint kernel [flags]

Times one kernel from a GPU's tables, before any engine's overheads. Each family takes some flags:

  gemm                                 dtype m n k
  attention_prefill, attention_decode  kv-dtype batch length heads kv-heads head-dim [window]
  mla_prefill, mla_decode              kv-dtype batch length heads [head-dim]
  sparse_prefill, sparse_decode        kv-dtype tokens length heads topk index-heads [head-dim]
  moe, moe_wide                        dtype tokens hidden inter experts topk [ep]
  gdn_prefill                          batch length heads kv-heads head-dim
  gdn_decode                           batch heads kv-heads head-dim
  all_reduce                           gpus bytes
  send                                 bytes [network]
  dispatch, combine                    tokens hidden experts topk gpus [backend] [dtype]

  ridgepoint kernel --gpu h100-sxm --family gemm --dtype fp8 --m 32 --n 6144 --k 4096
  ridgepoint kernel --input shapes.jsonl --format json
`

// shapeHelp explains the fields of a shape that its name does not.
var shapeHelp = map[string]string{
	"gpu":      "A GPU's id, or its datasheet as JSON or a file. Default: as for predict.",
	"dtype":    "The precision of the weights, or of dispatched tokens. Default: bf16.",
	"kv_dtype": "The precision of the KV cache. Default: bf16.",
	"m":        "Tokens.", "n": "Outputs.", "k": "Inputs.",
	"inter":   "An expert's width on one GPU.",
	"backend": "low_latency (the default), high_throughput, one_sided or two_sided.",
	"network": "The other GPU is outside the NVLink domain.",
	"cold":    "Read all data from memory, as a model's layers do, and none from the L2 cache.",
}

var shapeFields = columnNames[mfu.Shape]()

func runKernel(c console, args []string) error {
	f := newFlags("kernel", kernelUsage)
	format, path, measured := f.format(), f.input("shapes"), f.bench()
	for i, name := range shapeFields {
		kind := reflect.TypeFor[mfu.Shape]().Field(i).Type.Kind()
		f.field("Shape", name, map[reflect.Kind]string{reflect.Int: "N", reflect.String: "NAME"}[kind], shapeHelp[name])
	}
	if err := f.parseFlagsOnly(c, args); err != nil {
		return err
	}
	entries, err := c.entries(input{
		path: *path, columns: sheet.Columns{Known: shapeFields, Whole: shapeFields}, flags: f.given,
		onePass: *format == jsonFormat && len(measured.paths) == 0,
	})
	if err != nil {
		return err
	}
	calculator, err := measured.calculator(c, entries)
	if err != nil {
		return failure(c.out, *format, err)
	}
	load := c.newLoader(*path)
	return report[mfu.Point]{
		inputs:   shapeFields,
		headline: []string{"latency_us", "mfu", "bandwidth_gbps", "bound", "origin"},
		answer: func(e entry) (mfu.Point, error) {
			shape, err := shapeOf(e.settings())
			if err != nil {
				return mfu.Point{}, err
			}
			s, err := load.scenario([]calc.Change{{Field: "gpu", Value: e.text("gpu")}})
			if err != nil {
				return mfu.Point{}, err
			}
			g, err := calculator.GPU(s)
			if err != nil {
				return mfu.Point{}, err
			}
			return calculator.TablesOf(g).Predict(shape)
		},
	}.print(c.out, *format, entries)
}

func shapeOf(fields []calc.Change) (shape mfu.Shape, err error) {
	for _, given := range fields {
		i := slices.Index(shapeFields, given.Field)
		if i < 0 {
			return shape, suggest.Unknown("field", given.Field, shapeFields)
		}
		if err := setFromText(reflect.ValueOf(&shape).Elem().Field(i), given.Value); err != nil {
			return shape, fmt.Errorf("%s: %w", given.Field, err)
		}
	}
	return shape, nil
}

// setFromText sets a string, bool or int. Empty text leaves it alone.
func setFromText(field reflect.Value, text string) error {
	switch text = strings.ToLower(strings.TrimSpace(text)); {
	case text == "":
	case field.Kind() == reflect.String:
		field.SetString(text)
	case field.Kind() == reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%.40q is neither true nor false", text)
		}
		field.SetBool(on)
	default:
		n, err := strconv.ParseFloat(text, 64) // pandas writes a column with gaps as 4096.0
		if err != nil || n != math.Trunc(n) || math.Abs(n) > 1<<53 {
			return fmt.Errorf("%.40q is not a whole number", text)
		}
		field.SetInt(int64(n))
	}
	return nil
}
