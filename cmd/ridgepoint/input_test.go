package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
)

func TestALineIsAnsweredBeforeTheNextArrives(t *testing.T) {
	stdin, ask := io.Pipe()
	answers, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		status <- run(console{stdin, stdout, io.Discard}, strings.Fields("predict --input - --format json"))
	}()
	lines := bufio.NewScanner(answers)
	for range 2 {
		if _, err := io.WriteString(ask, `{"tp": 2}`+"\n"); err != nil || !lines.Scan() || !strings.Contains(lines.Text(), "tpot_ms") {
			t.Fatalf("got %q: %v", lines.Text(), err)
		}
	}
	if err := ask.Close(); err != nil || <-status != exitOK {
		t.Errorf("it failed: %v", err)
	}
}

// heapWatcher notes the largest live heap that it sees while it is written to.
type heapWatcher struct {
	writes  int
	largest uint64
}

func (h *heapWatcher) Write(p []byte) (int, error) {
	if h.writes++; h.writes%200 == 1 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		h.largest = max(h.largest, stats.HeapAlloc)
	}
	return len(p), nil
}

func TestMemoryDoesNotGrowWithTheInput(t *testing.T) {
	// Each line fails at once, so the test measures the plumbing and is quick.
	for name, form := range map[string][2]string{"in.csv": {"tp,note\n", "0.5,a\n"}, "in.jsonl": {"", `{"tp": 0.5, "note": "a"}` + "\n"}} {
		for _, format := range []string{"json", "csv", "table"} {
			largest := func(lines int) int {
				path, heap := filepath.Join(t.TempDir(), name), new(heapWatcher)
				writeFile(t, path, form[0]+strings.Repeat(form[1], lines))
				run(console{nil, heap, io.Discard}, []string{"predict", "--input", path, "--format", format})
				return int(heap.largest)
			}
			if few, many := largest(2000), largest(30_000); few == 0 || many > few+1<<20 {
				t.Errorf("%s as %s: the heap grows from %d to %d bytes", name, format, few, many)
			}
		}
	}
}

func TestAFileIsReadAsItsExtensionSays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scenarios.csv")
	writeFile(t, path, "{\"draft\"}\ntp,input_tokens\n2,\"4,000\"\n")
	checkResults(t, "predict --input "+path, "", predicted(t, calc.Scenario{TP: 2, InputTokens: 4000}))
}

func TestAnAmbiguousNumberIsNamed(t *testing.T) {
	got := execute("predict --input - --format json", "rate,length_spread\n1.500,\"0,5\"\n")
	if got.status != exitFailed || !strings.Contains(got.err, "line 2: rate: 1.500 could be") {
		t.Errorf("got %+v", got)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedCalibrationLeavesNoFile(t *testing.T) {
	const runs = "model,gpu,tp,concurrency,input_tokens,output_tokens,ttft_ms,tpot_ms\nllama-3.1-8b,h100-sxm,1,1,1024,128,35,7.5\n"
	path := filepath.Join(t.TempDir(), "calibration.json")
	var stderr strings.Builder
	run(console{strings.NewReader(runs), fullDisk{}, &stderr}, []string{"calibrate", "--out", path, "-"})
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("the file gives %v, after %s", err, &stderr)
	}
}
