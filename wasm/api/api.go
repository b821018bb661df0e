// Package api answers the calls of the JavaScript library, as JSON.
package api

import (
	"encoding/json"
	"fmt"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/launch"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
)

// API keeps a calculator between calls. The zero value is ready.
type API struct {
	calculator calc.Calculator
	packer     *packer
}

// Model describes a preset.
type Model struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Family        string `json:"family"`
	HuggingFaceID string `json:"hugging_face_id"`
	TotalParams   int    `json:"total_params"`
	ActiveParams  int    `json:"active_params"`
}

// A SummarisedPlan has the Markdown summary of its first offer, whose links are relative to the calculator.
type SummarisedPlan struct {
	plan.Plan
	Summary string `json:"summary,omitempty"`
}

type reply struct {
	Value   any         `json:"value,omitempty"`
	Failure *ui.Failure `json:"failure,omitempty"`
}

// Call runs a method on the JSON of its argument, with a log of requests or nil. It
// returns an object that holds a value or a failure, and does not panic.
func (a *API) Call(method, argument string, log *Log) (answer string) {
	defer func() {
		if cause := recover(); cause != nil {
			a.calculator = calc.Calculator{}
			answer = failed(fmt.Errorf("internal error: %v", cause))
		}
	}()
	value, err := a.run(method, []byte(argument), log)
	if err != nil {
		return failed(err)
	}
	text, err := json.Marshal(reply{Value: value})
	if err != nil {
		return failed(err)
	}
	return string(text)
}

func failed(err error) string {
	failure := ui.FailureOf(err)
	text, _ := json.Marshal(reply{Failure: &failure}) // It holds strings alone.
	return string(text)
}

func (a *API) run(method string, argument []byte, log *Log) (any, error) {
	requests, err := log.read()
	if err != nil {
		return nil, err
	}
	scenario := calc.Scenario{Trace: requests}
	switch method {
	case "predict":
		if err := scenario.UnmarshalJSON(argument); err != nil {
			return nil, err
		}
		return a.calculator.Predict(scenario)
	case "sweep":
		sweep := plan.Sweep{Scenario: scenario}
		if err := sweep.UnmarshalJSON(argument); err != nil {
			return nil, err
		}
		return sweep.Run(&a.calculator)
	case "plan":
		return a.plan(plan.Goal{Scenario: scenario}, argument)
	case "commands":
		if err := scenario.UnmarshalJSON(argument); err != nil {
			return nil, err
		}
		return launch.Write(&a.calculator, scenario)
	case "describe":
		return a.describe(argument)
	case "slots":
		return newPacker().slots, nil
	case "models":
		return models()
	case "gpus":
		return gpu.All(), nil
	}
	return nil, fmt.Errorf("no method is named %q", method)
}

func (a *API) plan(goal plan.Goal, argument []byte) (answer SummarisedPlan, err error) {
	w := summary.Words{Calculator: &a.calculator, Goal: goal}
	if err = w.Goal.UnmarshalJSON(argument); err != nil {
		return answer, err
	}
	if w.Plan, err = w.Goal.Run(w.Calculator); len(w.Plan.Offers) > 0 {
		answer.Summary = w.Summary(w.Plan.Offers[0], "", w.Link()).Markdown()
	}
	answer.Plan = w.Plan
	answer.Targets = array(answer.Targets)
	return answer, err
}

// array keeps an empty list from becoming null.
func array[T any](list []T) []T { return append([]T{}, list...) }

func models() ([]Model, error) {
	var list []Model
	for _, info := range model.Presets() {
		m, err := model.Preset(info.ID)
		if err != nil {
			return nil, err
		}
		list = append(list, Model{info.ID, info.Name, info.Family, info.HuggingFaceID, m.TotalParams(), m.ActiveParams()})
	}
	return list, nil
}
