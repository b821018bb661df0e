package calc

import (
	"encoding/json"
	"testing"
)

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"input_tokens", "4,000", "4000"},
		{"input_tokens", "1,048,576", "1048576"},
		{"input_tokens", "1,024.4", "1024"},
		{"setup_ms", "2,500", "2500"},
		{"setup_ms", "2,5", "2.5"},
		{"rate", "1,500.5", "1500.5"},
		{"rate", "0,125", "0.125"},
		{"gpu_hour_usd", "$4", "4"},
		{"gpu_hour_usd", "2,10 $", "2.1"},
		{"rate", "1,500", "rate: 1,500 could be 1500 or 1.5; write the one that you mean"},
		{"gpu_hour_usd", "$1,500", "gpu_hour_usd: $1,500 could be 1500 or 1.5; write the one that you mean"},
		{"rate", "$4", `rate: "$4" is not a number; write digits, with a point for decimals`},
		{"rate", "1.500,5", `rate: "1.500,5" is not a number; write digits, with a point for decimals`},
		{"input_tokens", "40,00", `input_tokens: "40,00" is not a number; write digits, with a point for decimals`},
		{"concurrency", "1,8,64", `concurrency: "1,8,64" is not a number; write digits, with a point for decimals`},
		{"concurrency", ",100", `concurrency: ",100" is not a number; write digits, with a point for decimals`},
	} {
		var s Scenario
		err := s.Set(test.name, test.text)
		got := s.Get(test.name)
		if err != nil {
			got += err.Error()
		}
		if got != test.want {
			t.Errorf("%s=%s: got %s, want %s", test.name, test.text, got, test.want)
		}
	}
}

func TestAnOptionIsReadAsAFieldIs(t *testing.T) {
	users, _ := LookupField("concurrency")
	users.Name = "seats"
	for _, text := range []string{`8`, `"8.0"`, `"1,000"`, `"1e2"`, `8.5`, `-1`, `"2k"`, `"many"`, `null`, `[8]`} {
		var s Scenario
		var seats int
		request := Request{&s, []Option{{users, &seats}}}
		fieldErr := json.Unmarshal([]byte(`{"concurrency": `+text+`}`), &request)
		optionErr := json.Unmarshal([]byte(`{" Seats": `+text+`}`), &request)
		if seats != s.Concurrency || (fieldErr == nil) != (optionErr == nil) {
			t.Errorf("%s: the field is %d (%v), and the option %d (%v)", text, s.Concurrency, fieldErr, seats, optionErr)
		}
	}
}

func TestAZeroThatIsGivenDiffersFromNone(t *testing.T) {
	s, err := ParseFragment("think_s=0")
	if text, _ := json.Marshal(s); err != nil || s.ThinkS != GivenZero || s.Fragment() != "think_s=0" || string(text) != `{"think_s":0}` {
		t.Errorf("%v: %g is written as %s", err, s.ThinkS, text)
	}
	if _, err := Predict(s); err != nil {
		t.Error(err)
	}
	if err := s.Set("think_s", "-1"); err == nil {
		t.Error("a negative pause was taken")
	}
}
