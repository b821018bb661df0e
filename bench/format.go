package bench

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// A format says how to read the rows of one file.
type format struct {
	kind     string
	required []string
	base     Record // what the file's name and origin say of every row
}

const (
	allToAll = "all_to_all"
	// unheld is the kind of the collector's files that no table follows.
	unheld = "other"
)

// schema lists the kinds of file. The first whose mark is a column applies.
var schema = []struct{ kind, mark, required string }{
	{"gdn", "v_heads", "phase kernel batch seq_len k_heads v_heads head_k_dim head_v_dim"},
	{"moe_wide", "slots", "dtype tokens hidden inter experts topk ep"},
	{"moe", "inter", "dtype tokens hidden inter experts topk"},
	{allToAll, "topk", "op implementation gpus tokens hidden topk"},
	{"collectives", "gpus", "op implementation gpus bytes"},
	{unheld, "hidden", "kernel tokens hidden"},
	{unheld, "vocab", "kernel batch vocab"},
	{unheld, "bytes", "bytes"},
	{"attention_decode", "kv_len", "batch kv_len heads kv_heads head_dim"},
	{"attention_prefill", "seq_len", "batch seq_len heads kv_heads head_dim"},
	{"gemm", "m", "dtype m n k"},
	{"gemm", "n", "dtype m n k"},
}

// recordFields finds a field of Record by its column.
var recordFields = func() map[string]int {
	fields := map[string]int{}
	for field := range reflect.TypeFor[Record]().Fields() {
		fields[field.Tag.Get("csv")] = field.Index[0]
	}
	fields["batch_size"] = fields["batch"] // InferSim's name
	return fields
}()

var columns = func() sheet.Columns {
	c := sheet.Columns{Known: []string{"latency_us", "m", "n", "k", "batch", "heads", "mfu"}}
	for _, name := range slices.Sorted(maps.Keys(recordFields)) {
		if c.Known = append(c.Known, name); reflect.TypeFor[Record]().Field(recordFields[name]).Type.Kind() == reflect.Int {
			c.Whole = append(c.Whole, name)
		}
	}
	return c
}()

var errNoDType = errors.New("a GEMM file has no dtype")

// recognize tells a file's format by its columns. A GEMM file that has no dtype needs one.
func recognize(name string, header []string, dtype string) (format, error) {
	has := func(column string) bool { return slices.Contains(header, column) }
	i := slices.IndexFunc(schema, func(s struct{ kind, mark, required string }) bool { return has(s.mark) })
	if i < 0 {
		return format{}, errors.New("the columns are those of no kind of benchmark; a GEMM file has dtype, m, n, k and latency_us")
	}
	f := format{kind: schema[i].kind, required: strings.Fields(schema[i].required + " latency_us")}
	phase, isAttention := strings.CutPrefix(f.kind, "attention_")
	switch {
	case f.kind == "gemm" && !has("dtype"):
		if dtype == "" {
			return format{}, errNoDType
		}
		f.required, f.base.DType = f.required[1:], dtype
		if dtype == inferSimDType && has("mfu") {
			f.base.Source = "infersim"
		}
	case f.kind == allToAll && !has("gpus"):
		f.kind, f.required = schema[i-1].kind, strings.Fields(schema[i-1].required+" latency_us")
	case isAttention && !has("heads") && !has("batch"):
		var err error
		if f, err = inferSimAttention(name, phase); err != nil {
			return format{}, err
		}
	case isAttention && has("scope"):
		f.kind, f.required = "mla_"+phase, slices.Delete(f.required, 3, 5)
	}
	for _, column := range f.required {
		if !has(column) {
			return format{}, fmt.Errorf("the column %s is missing; a file of the kind %s needs %s", column, f.kind, strings.Join(f.required, ", "))
		}
	}
	return f, nil
}

// inferSimAttention reads the head layout from a name such as 32-8-128-tp2.csv.
// Under mla/ the numbers are the heads and the two parts of a key.
func inferSimAttention(name, phase string) (format, error) {
	var heads, second, third, tp int
	base := strings.ToLower(path.Base(name))
	n, _ := fmt.Sscanf(base, "%d-%d-%d-tp%d", &heads, &second, &third, &tp)
	if n == 3 {
		tp = 1
	}
	if n < 3 || min(heads, second, third, tp) < 1 || heads%tp != 0 {
		return format{}, errors.New("there is no heads column, so the file's name must be heads-kv_heads-head_dim, as in 32-8-128.csv or 32-8-128-tp2.csv")
	}
	f := format{kind: "attention_" + phase, required: []string{"seq_len", "latency_us"}}
	f.base = Record{Source: "infersim", Batch: 1, Heads: heads / tp, KVHeads: max(1, second/tp), HeadDim: third}
	if phase == "decode" {
		f.required = []string{"batch_size", "kv_len", "latency_us"}
	}
	if slices.Contains(folders(name)[:3], "mla") || second > heads {
		f.kind, f.base.HeadDim, f.base.HeadVDim = "mla_"+phase, second+third, second
	}
	return f, nil
}

// unreadInferSim reports whether a file is in a part of InferSim's layout that we do not read.
func unreadInferSim(name string) bool {
	return slices.ContainsFunc(folders(name)[1:3], func(folder string) bool {
		return folder == "grouped_gemm" || folder == "gdn" || folder == "dsa"
	})
}

// record reads one row. It is stricter than a CSV library: counts are whole and
// positive, and no required cell is empty.
func (f format) record(header []string, row sheet.Row) (Record, error) {
	if row.Err != nil {
		return Record{}, row.Err
	}
	record := f.base
	fields := reflect.ValueOf(&record).Elem()
	for i, column := range header {
		index, known := recordFields[column]
		cell := row.Cells[i]
		if cell == "" && slices.Contains(f.required, column) {
			return Record{}, fmt.Errorf("%s is missing", column)
		}
		if !known || cell == "" {
			continue
		}
		if err := set(fields.Field(index), column, cell); err != nil {
			return Record{}, err
		}
	}
	return record, nil
}

func set(field reflect.Value, column, cell string) error {
	const maxNumber = 1 << 50
	if field.Kind() == reflect.String {
		field.SetString(strings.ToLower(cell))
		return nil
	}
	value, err := strconv.ParseFloat(cell, 64)
	switch {
	case err != nil || !(math.Abs(value) < maxNumber):
		return fmt.Errorf("%s is %.40q, which is no usable number", column, cell)
	case value < 0 || value == 0 && column != "window":
		return fmt.Errorf("%s is %g, and must be positive", column, value)
	case field.Kind() == reflect.Float64:
		field.SetFloat(value)
	case value != math.Trunc(value):
		return fmt.Errorf("%s is %g, and must be a whole number", column, value)
	default:
		field.SetInt(int64(value))
	}
	return nil
}
