package gpu_test

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

func ExampleGPU_Peak() {
	for _, id := range []string{"a100-sxm-80gb", "h100-sxm", "b200"} {
		g, err := gpu.Lookup(id)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(g.Name, g.Peak(gpu.FP8), g.Compute(gpu.FP8), g.Compute(gpu.NVFP4))
	}
	// Output:
	// A100 SXM 80GB 312 bf16 bf16
	// H100 SXM 1979 fp8 bf16
	// B200 4500 fp8 nvfp4
}

func TestCatalogueIsCompleteAndValid(t *testing.T) {
	measured := 0
	for _, g := range gpu.All() {
		if like, err := gpu.Lookup(g.Like); err != nil || !like.Measured() {
			t.Errorf("%s is like %q, which is not a measured GPU", g.ID, g.Like)
		}
		if g.Measured() {
			measured++
		}
		// A built-in datasheet is a valid custom one, with nothing left to fill.
		object, _ := json.Marshal(g)
		custom, err := gpu.Custom(object)
		if custom.Measured() {
			t.Errorf("a copy of %s passes for measured", g.ID)
		}
		if custom.ID = g.ID; err != nil || custom != g {
			t.Errorf("%s came back as %+v, %v", g.ID, custom, err)
		}
	}
	if measured != 13 {
		t.Errorf("%d measured GPUs, want 13", measured)
	}
}

func TestLookup(t *testing.T) {
	names := map[string]string{
		" H100-SXM": "h100-sxm", "h100": "h100-sxm", "H100 80GB": "h100-sxm", "NVIDIA H100 80GB HBM3": "h100-sxm", "h100_sxm5": "h100-sxm",
		"NVIDIA H100 PCIe": "h100-pcie", "H100 94 GB": "h100-nvl", "NVIDIA H200": "h200-sxm", "GH200 480GB": "gh200", "h20": "h20",
		"A100": "a100-sxm-80gb", "A100 80GB": "a100-sxm-80gb", "NVIDIA A100-SXM4-40GB": "a100-sxm-40gb", "a100-40g": "a100-sxm-40gb",
		"4090": "rtx-4090", "rtx4090": "rtx-4090", "NVIDIA GeForce RTX 5090": "rtx-5090", "Tesla T4": "t4", "NVIDIA GB10": "dgx-spark",
		"GB200 NVL72": "gb200", "NVIDIA B300 SXM6 AC": "b300", "AMD Instinct MI355X": "mi355x", "A6000": "rtx-a6000",
		"RTX 6000 Pro": "rtx-pro-6000", "NVIDIA RTX 6000 Ada Generation": "rtx-6000-ada",
		"NVIDIA RTX PRO 6000 Blackwell Server Edition":            "rtx-pro-6000",
		"NVIDIA RTX PRO 6000 Blackwell Workstation Edition":       "rtx-pro-6000-ws",
		"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition": "rtx-pro-6000-maxq",
		// These are other GPUs, however close their names.
		"A10": "", "A100 PCIe": "", "H200 NVL": "", "4070": "", "3090 Ti": "", "RTX 6000": "", "L40": "", "GH200 144GB": "", "8xH100": "", "": "",
	}
	for _, g := range gpu.All() {
		names[g.Name] = g.ID
	}
	for name, want := range names {
		if g, err := gpu.Lookup(name); g.ID != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", name, g.ID, err, want)
		}
	}
	if _, err := gpu.Lookup("h100-smx"); err == nil || !strings.Contains(err.Error(), `did you mean "h100-sxm"`) {
		t.Errorf("got %v", err)
	}
}

// Release 0.1.0 had no vendor, compute capability, FP4 format or host size.
func TestAnOlderCustomGPUKeepsItsMeaning(t *testing.T) {
	for figures, want := range map[string]string{
		`"bf16_tflops":250,"bandwidth_gbps":1800`:                                                              "nvidia 8 bf16 nvlink 8 8 25",
		`"bf16_tflops":350,"fp8_tflops":700,"bandwidth_gbps":900`:                                              "nvidia 8.9 bf16 pcie 8 8 12.5",
		`"bf16_tflops":350,"fp8_tflops":700,"bandwidth_gbps":900,"link":"nvlink"`:                              "nvidia 9 bf16 nvlink 8 8 12.5",
		`"bf16_tflops":1307,"fp8_tflops":2615,"bandwidth_gbps":5300`:                                           "nvidia 9 bf16 nvlink 8 8 50",
		`"bf16_tflops":2500,"fp8_tflops":5000,"fp4_tflops":1e4,"bandwidth_gbps":8000,"gpus_per_node":72`:       "nvidia 10 nvfp4 nvlink 72 72 50",
		`"bf16_tflops":2250,"fp8_tflops":4500,"fp4_tflops":9e3,"bandwidth_gbps":7800`:                          "nvidia 10 nvfp4 nvlink 8 8 50",
		`"bf16_tflops":2500,"fp8_tflops":5000,"fp4_tflops":1e4,"bandwidth_gbps":8000,"link":"infinity_fabric"`: "amd 0 nvfp4 infinity_fabric 8 8 50",
	} {
		g, err := gpu.Custom([]byte(`{"memory_gib":48,` + figures + `}`))
		got := fmt.Sprintf("%v %v %v %v %v %v %v", g.Vendor, g.ComputeCapability, g.Compute(gpu.NVFP4), g.Link, g.DomainGPUs, g.GPUsPerHost, g.NetworkGBps)
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", figures, got, err, want)
		}
	}
}

func TestCustomBorrowsFromTheNearest(t *testing.T) {
	for figures, like := range map[string]string{
		`"bf16_tflops":900,"fp8_tflops":1800,"bandwidth_gbps":3300`:                    "h100-sxm",
		`"bf16_tflops":250,"bandwidth_gbps":1800`:                                      "a100-sxm-80gb",
		`"bf16_tflops":2300,"fp8_tflops":4600,"fp4_tflops":9000,"bandwidth_gbps":7700`: "b200",
		`"bf16_tflops":250,"bandwidth_gbps":1800,"like":"l4"`:                          "l40s",
	} {
		g, err := gpu.Custom([]byte(`{"memory_gib":48,` + figures + `}`))
		if err != nil || g.Like != like || g.SMs == 0 || g.LinkGBps == 0 {
			t.Errorf("%s: got %+v, %v; want like %s", figures, g, err, like)
		}
		if !strings.Contains(figures, "fp8") && g.Peak(gpu.FP8) != g.BF16TFLOPS {
			t.Errorf("%s: got an FP8 peak that was not given", figures)
		}
	}
}

func TestCustomReadsFiguresAsTyped(t *testing.T) {
	for text, want := range map[string]float64{"1792 ": 1792, ".5": 0.5, "1,792": 1792, "2,5": 2.5, "0,125": 0.125, "+3": 3, "1e3": 1000, " ": 40} {
		g, err := gpu.Custom(fmt.Appendf(nil, `{"bf16_tflops":300,"bandwidth_gbps":2000,"memory_gib":24,"l2_mib":%q}`, text))
		if err != nil || g.L2MiB != want {
			t.Errorf("%q: got %g, %v; want %g", text, g.L2MiB, err, want)
		}
	}
}

func TestCustomRefuses(t *testing.T) {
	const valid = `"bf16_tflops":100,"bandwidth_gbps":1000,"memory_gib":24`
	for object, want := range map[string]string{
		`[]`:                                  "JSON object",
		`{"bf16_tflops":100,"memory_gib":24}`: "bandwidth_gbps is required",
		`{` + valid + `,"bandwith_gbps":1}`:   `did you mean "bandwidth_gbps"`,
		`{` + valid + `,"fp8_tflops":-1}`:     "fp8_tflops is -1",
		`{` + valid + `,"sms":"many"}`:        "custom GPU: sms is not a number",
		`{` + valid + `,"sms":"NaN"}`:         "custom GPU: sms is not a number",
		`{` + valid + `,"sms":"1.5"}`:         "custom GPU: sms cannot be a number 1.5",
		`{` + valid + `,"vendor":"intel"}`:    "unknown vendor",
		`{` + valid + `,"link":"usb"}`:        "unknown link",
		`{` + valid + `,"like":"tpu"}`:        "unknown GPU",
	} {
		if _, err := gpu.Custom([]byte(object)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", object, err, want)
		}
	}
}
