package bench

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Browsers hold text of this form, so it must never stop being read.
const storedV1 = `{"version":1,"gpu":"h100-sxm","files":[
{"name":"gemm.csv","data":"H4sIAAAAAAACA0spqSxI1cnVydPJ1slJLEnNS66MLy3mSkozNNMx1DEzNDHRMTGwNNMxMtQz5gIA8AXFUS0AAAA="},
{"name":"mha/prefill/h100/32-8-128.csv","data":"H4sIAAAAAAACA3u/e39xamF8TmqedU5iSWpecmV8aTEvl4mBpZm1kZGhjoEpLxcAcCARxSQAAAA="}]}`

var storedExample = Stored{GPU: "h100-sxm", Files: []File{
	{"gemm.csv", []byte("dtype,m,n,k,latency_us\nbf16,1,6144,4096,21.3\n"), "fp8_block"},
	{"mha/prefill/h100/32-8-128.csv", []byte("\xef\xbb\xbfseq_len;latency_us\r\n4096;221,05\r\n"), "fp8_block"},
}}

func TestAStoredImportComesBack(t *testing.T) {
	fresh, err := storedExample.Encode(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{storedV1, fresh} {
		got, err := DecodeStored(text, nil)
		if diff := cmp.Diff(storedExample, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
}

func TestAFileWithoutADTypeIsNotGivenOne(t *testing.T) {
	text, _ := Stored{"h20", []File{{Name: "f.csv"}}}.Encode(nil)
	if got, err := DecodeStored(text, nil); err != nil || got.Files[0].DType != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStoredFailures(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"files":7}`: "newer", `{}`: "damaged", storedV1[:len(storedV1)/2]: "damaged",
	} {
		if _, err := DecodeStored(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	noise := make([]byte, 2*maxStoredBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	if _, err := (Stored{"h20", []File{{"f.csv", noise, ""}}}).Encode(nil); err == nil || !strings.Contains(err.Error(), "3 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeStored(f *testing.F) {
	f.Add(storedV1)
	f.Fuzz(func(t *testing.T, text string) {
		if stored, err := DecodeStored(text, nil); err == nil && stored.GPU == "" {
			t.Error("an import without a GPU")
		}
	})
}
