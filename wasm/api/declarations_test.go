package api_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/api"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

var update = flag.Bool("update", false, "rewrite the generated part of web/ridgepoint.d.ts")

func TestDeclarationsFollowTheGoTypes(t *testing.T) {
	const path, marker = "../../web/ridgepoint.d.ts", "// The rest follows the Go types: go test ./wasm/api -update\n"
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, got, _ := strings.Cut(string(file), marker)

	var d declarations
	d.scenario()
	d.request("Sweep", reflect.TypeFor[plan.Sweep](), plan.SweepOptions())
	d.request("Goal", reflect.TypeFor[plan.Goal](), plan.GoalOptions())
	for _, value := range []any{calc.Result{}, plan.Curves{}, api.SummarisedPlan{}, api.Model{}, gpu.GPU{}, ui.Failure{}} {
		d.typeOf(reflect.TypeOf(value))
	}
	for done := 0; done != len(d.structs); done++ { // Declaring one may name more.
		d.declare(d.structs[done])
	}

	if *update {
		if err := os.WriteFile(path, []byte(written+marker+d.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(d.String(), got); diff != "" {
		t.Errorf("run go test ./wasm/api -update (-want +got):\n%s", diff)
	}
}

// declarations writes TypeScript for Go types as encoding/json encodes them.
type declarations struct {
	strings.Builder
	structs []reflect.Type // named so far
}

func (d *declarations) member(help, name, kind string) {
	if help != "" {
		fmt.Fprintf(d, "  /** %s */\n", help)
	}
	fmt.Fprintf(d, "  %s: %s;\n", name, kind)
}

func (d *declarations) scenario() {
	d.WriteString("\nexport interface Scenario {\n")
	for _, field := range calc.Fields() {
		kind := map[calc.Kind]string{
			calc.Integer: "number", calc.Number: "number", calc.Switch: "boolean", calc.Text: "string", calc.Object: "string | object",
			calc.List:   "string | Record<string, number>",
			calc.Choice: `"` + strings.Join(field.Choices, `" | "`) + `"`,
		}[field.Kind]
		d.member(field.Help, field.Name+"?", kind)
	}
	d.member("A log of requests, as text or as the file's bytes, to replay in place of the load and lengths.", "trace?", "string | Uint8Array | ArrayBuffer")
	d.member("The unit of its times, where the log does not settle it.", "trace_unit?", `"s" | "ms" | "us" | "ns"`)
	d.WriteString("}\n")
}

// request declares a scenario with options, each of which is a field of the struct.
func (d *declarations) request(name string, of reflect.Type, options []calc.Field) {
	fmt.Fprintf(d, "\nexport interface %s extends Scenario {\n", name)
	for _, option := range options {
		field, _ := of.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(option.Name, "_", "")) })
		kind := d.typeOf(field.Type)
		if kind == "string" && option.Kind == calc.List {
			kind = "string | (string | number)[]"
		} else if k := field.Type.Kind(); k == reflect.Slice || k == reflect.Map {
			kind = "string | " + kind
		}
		d.member(option.Help, option.Name+"?", kind)
	}
	d.WriteString("}\n")
}

func (d *declarations) typeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		return "string"
	case reflect.Int, reflect.Float64:
		return "number"
	case reflect.Pointer:
		return d.typeOf(t.Elem())
	case reflect.Slice:
		return d.typeOf(t.Elem()) + "[]"
	case reflect.Map:
		return "Record<string, " + d.typeOf(t.Elem()) + ">"
	case reflect.Struct:
		if t != reflect.TypeFor[calc.Scenario]() && !slices.Contains(d.structs, t) {
			d.structs = append(d.structs, t)
		}
		return t.Name()
	}
	panic("no TypeScript for " + t.String())
}

func (d *declarations) declare(t reflect.Type) {
	var bases []string
	var members declarations
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case !field.IsExported() || name == "-":
		case field.Anonymous && field.Type.Kind() == reflect.Pointer:
			bases = append(bases, "Partial<"+d.typeOf(field.Type)+">")
		case field.Anonymous:
			bases = append(bases, d.typeOf(field.Type))
		default:
			var metric calc.Metric
			if t == reflect.TypeFor[calc.Result]() {
				metric, _ = calc.LookupMetric(name)
			}
			if strings.HasPrefix(options, "omit") {
				name += "?"
			}
			members.member(metric.Help, name, d.typeOf(field.Type))
		}
	}
	heading := t.Name()
	if len(bases) > 0 {
		heading += " extends " + strings.Join(bases, ", ")
	}
	fmt.Fprintf(d, "\nexport interface %s {\n%s}\n", heading, members.String())
}
