package trace

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/calc"
)

func read(tb testing.TB, text string, unit Unit) *Log {
	tb.Helper()
	log, err := Read("", strings.NewReader(text), Options{Unit: unit})
	if err != nil {
		tb.Fatalf("%.300s: %v", text, err)
	}
	return log
}

// sketch writes each request as ms:input+output, then /cached and #conversation if it has them.
func sketch(log *Log) string {
	var words []string
	for _, r := range log.Trace.Requests {
		word := fmt.Sprintf("%.0f:%d+%d/%d#%d", r.SentMs, r.InputTokens, r.OutputTokens, r.CachedTokens, r.Conversation)
		words = append(words, strings.NewReplacer("/0", "", "#0", "").Replace(word))
	}
	return strings.Join(words, " ")
}

func TestForms(t *testing.T) {
	const plain = "0:100+10 1500:2000+20"
	for _, test := range []struct{ text, format, want, note string }{
		{"TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:59.6805900,100,10\n2023-11-16 18:16:01.1805900,2000,20\n", "Azure", plain, ""},
		{"TIMESTAMP,NumImages,ContextTokens,GeneratedTokens\n2024-10-15T12:00:00Z,1,100,10\n2024-10-15 14:00:01.5+02:00,0,2000,20\n", "Azure", plain, ""},
		{
			"Timestamp,Session ID,Elapsed time,Model,Request tokens,Response tokens,Total tokens,Log Type\n" +
				"5,a,2,GPT-4,100,10,110,Conversation log\n6,,0,GPT-4,50,0,50,API log\n7,,1,ChatGPT,30,3,33,API log\n9,a,2,GPT-4,140,20,160,Conversation log\n",
			"BurstGPT", "0:100+10#1 2000:30+3 4000:140+20/110#1", "1 of the trace's 4 rows have no output",
		},
		{
			`{"timestamp": 0, "input_length": 1100, "output_length": 10, "hash_ids": [0, 1, 2]}
			{"timestamp": 900, "input_length": 1600, "output_length": 5, "hash_ids": [0, 1, 4, 5]}
			{"timestamp": 300, "input_length": 500, "output_length": 7, "hash_ids": [3.0]}`,
			"Mooncake", "0:1100+10#1 300:500+7#2 900:1600+5/1024#1", "",
		},
		{
			`{"session_id": "a", "timestamp": 1000, "input_length": 100, "output_length": 10}
			{"session_id": "a", "delay": 500, "input_length": 30, "output_length": 5}
			{"timestamp": 1100, "text_input": "What is the capital?", "output_length": 8}`,
			"AIPerf", "0:100+10#1 100:5+8 700:140+5/110#1", "what each turn adds",
		},
		{
			`{"id": "x", "hash_id_scope": "local", "requests": [{"t": 0, "in": 128, "out": 5, "hash_ids": [1, 2]},` +
				`{"t": 2, "type": "subagent", "requests": [{"t": 0.5, "in": 64, "out": 6, "hash_ids": [9]}]}, {"t": 3, "in": 200, "out": 7, "hash_ids": [1, 2, 3]}]}
			{"id": "y", "requests": [{"t": 1, "in": 128, "out": 8, "hash_ids": [1, 2]}], "hash_id_scope": "local"}`,
			"GuideLLM", "0:128+5#1 1000:128+8#3 2500:64+6#2 3000:200+7/128#1", "stand for 64 tokens",
		},
		{"\ufeffLog of Monday\r\n\r\nTime (s);Prompt Tokens;Completion-Tokens\r\n11,5;2.000;20\r\n10;100;10\r\n", "", plain, ""},
		{"time_ms\tprompt\tinput_tokens\toutput_tokens\n7\tHello\t100\t10\n1507\tAgain\t2000.0\t20\n", "", plain, ""},
		{"ts,isl,osl\n1700000000000000,100,10\n1700000001500000,2000,20\n", "", plain, ""},
		{
			`[{"prompt": "Hi", "created": 1700000000, "usage": {"prompt_tokens": 100, "completion_tokens": 10}},
			{"created": "1700000001.5", "usage": {"prompt_tokens": 2000, "completion_tokens": 20}, "prompt": "Again"}]`, "", plain, "",
		},
	} {
		log := read(t, test.text, "")
		notes := strings.Join(log.Notes, " ")
		if got := sketch(log); got != test.want || log.Format != test.format || !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
			t.Errorf("%s\ngot  %s in the form %q, with notes %q\nwant %s", test.text, got, log.Format, notes, test.want)
		}
		if !Recognise("", []byte(test.text)) {
			t.Errorf("not recognised: %s", test.text)
		}
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := w.Write([]byte(test.text))
		if err = errors.Join(err, w.Close()); err != nil || sketch(read(t, zipped.String(), "")) != test.want {
			t.Errorf("gzip changes %s: %v", test.text, err)
		}
	}
	for _, other := range []string{`{"model_type": "llama"}`, "model,input_tokens,output_tokens\nqwen3-8b,1,1\n", ""} {
		if Recognise("", []byte(other)) {
			t.Errorf("%q is taken for a trace", other)
		}
	}
}

func TestAnAmbiguousUnitIsAskedFor(t *testing.T) {
	for _, text := range []string{
		"timestamp,input_length,output_length\n0,1,1\n600,1,1\n",
		`{"timestamp": 0.5, "input_length": 1, "output_length": 1, "hash_ids": [1]}` + "\n" + `{"timestamp": 600.5, "input_length": 1, "output_length": 1}`,
	} {
		_, err := Read("", strings.NewReader(text), Options{})
		question, ok := errors.AsType[*UnitError](err)
		if !ok || !strings.Contains(err.Error(), "seconds (0.00167 requests a second for 10 min) or milliseconds (1.67 requests a second for 0.6 s)") {
			t.Fatalf("%s: got %v", text, err)
		}
		log, err := question.Resolve(Options{Unit: Seconds})
		if err != nil || log.Trace.SpanMs() != 600_000 || read(t, text, Milliseconds).Trace.SpanMs() != 600 {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	const header = "time_s,input_tokens,output_tokens\n"
	for text, want := range map[string]string{
		"":                         "the file is empty",
		"a,b\n1,2\n":               "expected columns such as timestamp, input_tokens",
		header:                     "the trace has no requests",
		"time,input_tokens\n1,2\n": "no column for the answer's tokens",
		`{"text_input": "Hi", "output_length": 3}`: "no column for the time of sending",
		header + "1,2,3\n2,-5,3\n":                 "line 3: input_tokens is -5, not a whole number of tokens",
		header + "1,my secret,3\n":                 "line 2: input_tokens is text",
		header + "1,2,\n,2,3\n":                    "line 2: the request has no output_tokens (2 of 2 rows",
		header + "01/02/2024 10:00:00,2,3\n":       "nor a date with the year first",
		header + "1,2,3\n2024-01-02 10:00,2,3":     "unlike the times before it",
		header + "NaN,2,3\n":                       "neither a number",
		header + "0,2,3\n1e12,2,3\n":               "over the limit of ten years",
		header + "1,2,0\n":                         "no request has an answer",
	} {
		if _, err := Read("", strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestALongLog(t *testing.T) {
	text := "time_s,input_tokens,output_tokens\n" + strings.Repeat("1,2,3\n", 300_000)
	if notes := read(t, text+"1,2", "").Notes; len(notes) != 1 || !strings.Contains(notes[0], "1 of the trace's 300001 rows cannot be read") {
		t.Errorf("a line that is cut short gives %q", notes)
	}
	for name, options := range map[string]Options{
		"more than the limit of 0.1 million": {MaxRequests: 100_000, SizeBytes: int64(len(text))},
		ErrStopped.Error():                   {Progress: func(share float64) bool { return share < 0.1 }, SizeBytes: int64(len(text))},
	} {
		file := strings.NewReader(text)
		if _, err := Read("", file, options); err == nil || !strings.Contains(err.Error(), name) || file.Len() < len(text)*3/4 {
			t.Errorf("got %v with %d bytes unread, want %s early", err, file.Len(), name)
		}
	}
}

func TestALongJSONLogCanBeStopped(t *testing.T) {
	file := bytes.NewReader(chatLog(20_000, 2, 1, true))
	if _, err := Read("", file, Options{Progress: func(float64) bool { return false }}); !errors.Is(err, ErrStopped) || int64(file.Len()) < file.Size()/2 {
		t.Errorf("got %v with %d bytes unread", err, file.Len())
	}
}

func TestHitsAreTheLongestStartSentBefore(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		prompts := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 2), 0, 5), 1, 30).Draw(r, "prompts")
		lines := make([]string, len(prompts))
		for i, ids := range prompts {
			lines[i] = fmt.Sprintf(`{"timestamp": %d, "input_length": 2560, "output_length": %d, "hash_ids": %s}`, i, i+1, strings.ReplaceAll(fmt.Sprint(ids), " ", ","))
		}
		for i, got := range read(t, strings.Join(rapid.Permutation(lines).Draw(r, "order"), "\n"), "").Trace.Requests {
			longest := 0
			for _, earlier := range prompts[:i] {
				for longest < min(len(earlier), len(prompts[i])) && slices.Equal(earlier[:longest+1], prompts[i][:longest+1]) {
					longest++
				}
			}
			if got.OutputTokens != i+1 || got.CachedTokens != 512*longest {
				r.Fatalf("request %d is %+v, want %d blocks cached", i, got, longest)
			}
		}
	})
}

// chatLog has conversations of some turns over a shared block, with gamma gaps, in Mooncake's form or as Azure's table.
func chatLog(requests, turns int, shape float64, asJSON bool) []byte {
	const open, meanGapMs = 50, 100
	random := rand.New(rand.NewPCG(1, 2))
	gaps := distuv.Gamma{Alpha: shape, Beta: shape / meanGapMs, Src: random}
	text, nowMs, lastID := []byte(nil), 0.0, 0
	if !asJSON {
		text = []byte("TIMESTAMP,ContextTokens,GeneratedTokens\n")
	}
	var ids [open][]byte
	for i := range requests {
		turn, blocks := i/open%turns, &ids[i%open]
		if turn == 0 {
			*blocks = []byte("0")
		}
		*blocks, lastID = fmt.Appendf(*blocks, ", %d, %d", lastID+1, lastID+2), lastID+2
		nowMs += gaps.Rand()
		ms, input, output := int(nowMs), 512*(3+2*turn), 1+int(200*random.ExpFloat64())
		if asJSON {
			text = fmt.Appendf(text, `{"timestamp": %d, "input_length": %d, "output_length": %d, "hash_ids": [%s]}`+"\n", ms, input, output, *blocks)
		} else {
			text = fmt.Appendf(text, "2024-05-%02d %02d:%02d:%02d.%03d0000,%d,%d\n", 1+ms/86_400_000, ms/3_600_000%24, ms/60_000%60, ms/1000%60, ms%1000, input, output)
		}
	}
	return text
}

func TestSummary(t *testing.T) {
	near := func(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*want }
	for shape, want := range map[float64]float64{0.25: 0.25, 1: 0, 4: 4} {
		s := read(t, string(chatLog(20_000, 4, shape, true)), "").Summary
		if !near(s.RatePerS, 10, 0.05) || !near(s.Burstiness, want, 0.2) || s.Input.Mean != 1536 || s.Input.P99 != 0 || !near(float64(s.CachedTokens), 512, 0.01) ||
			!near(float64(s.Output.Mean), 200, 0.03) || !near(float64(s.Output.P99), 200*math.Log(100), 0.05) ||
			s.Turns != 4 || s.TurnTokens != 1024 || !near(s.ThinkS, 50*0.1-200*0.02, 0.25) {
			t.Errorf("shape %g: got %+v", shape, s)
		}
	}
}

func TestASummaryIsAValidScenario(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := []byte("time_ms,input_tokens,output_tokens,session\n")
		for range rapid.IntRange(1, 300).Draw(r, "requests") {
			text = fmt.Appendf(text, "%d,%d,%d,%d\n", rapid.IntRange(0, 1e6).Draw(r, "ms"), rapid.IntRange(1, 50_000).Draw(r, "input"),
				rapid.IntRange(1, 5000).Draw(r, "output"), rapid.IntRange(0, 100).Draw(r, "session"))
		}
		var s calc.Scenario
		for _, change := range read(t, string(text), "").Summary.Changes(2) {
			if err := s.Set(change.Field, change.Value); err != nil {
				r.Fatal(err)
			}
		}
		if _, err := new(calc.Calculator).Resolve(s); err != nil {
			r.Fatalf("%s: %v", s.Fragment(), err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(chatLog(3, 2, 1, true))
	f.Add(chatLog(3, 2, 1, false))
	f.Fuzz(func(t *testing.T, text []byte) {
		log, err := Read("", bytes.NewReader(text), Options{Unit: Seconds})
		if err != nil {
			return
		}
		lastMs := 0.0
		for _, r := range log.Trace.Requests {
			if !(r.SentMs >= lastMs) || r.CachedTokens > r.InputTokens || r.InputTokens < 1 || r.OutputTokens < 1 {
				t.Fatalf("%+v after %g ms", r, lastMs)
			}
			lastMs = r.SentMs
		}
	})
}

// BenchmarkMillion reads a million requests, and replays them.
func BenchmarkMillion(b *testing.B) {
	for name, asJSON := range map[string]bool{"azure": false, "mooncake": true} {
		text := chatLog(1_000_000, 4, 1, asJSON)
		var log *Log
		b.Run(name+"/read", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				log, _ = Read("", bytes.NewReader(text), Options{SizeBytes: int64(len(text))})
			}
		})
		b.Run(name+"/replay", func(b *testing.B) {
			for log = read(b, string(text), ""); b.Loop(); {
				if _, err := new(calc.Calculator).Predict(calc.Scenario{Replicas: 2, Trace: log.Trace}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
