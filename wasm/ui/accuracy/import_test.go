package accuracy

import (
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/kernels"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

func TestThePublishedRunsIgnoreAKernelImport(t *testing.T) {
	slow, err := bench.Stored{GPU: "h100-sxm", Files: []bench.File{{Name: "a.csv", Data: []byte("dtype,m,n,k,latency_us\nbf16,16,16384,4096,900\n")}}}.Encode(nil)
	if err != nil {
		t.Fatal(err)
	}
	plot := func(stored string) (s *uitest.Screen, plot string) {
		host := &uitest.Host{Storage: map[string]string{"kernel-import": stored}}
		s = uitest.Start(t, host, ui.Options{Link: "view=accuracy"}, new(View), new(kernels.View))
		_, plot, _ = strings.Cut(s.Text(), "Predicted against measured")
		return s, plot
	}
	_, want := plot("")
	s, got := plot(slow)
	if s.Wants("that you imported"); want == "" || got != want {
		t.Errorf("the import has moved the published runs:\n%s\nwere\n%s", got, want)
	}
}
