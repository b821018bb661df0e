package calc

import (
	"cmp"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// Model returns the scenario's model.
func (c *Calculator) Model(s Scenario) (*model.Model, error) {
	m, err := c.models.get(cmp.Or(s.Model, defaults().Model), func(text string) (*model.Model, error) {
		if isObject(text) {
			return model.Parse([]byte(text))
		}
		return model.Preset(text)
	})
	return m, Blame("model", err)
}

// GPU returns the scenario's GPU.
func (c *Calculator) GPU(s Scenario) (gpu.GPU, error) {
	g, err := c.gpus.get(cmp.Or(s.GPU, defaults().GPU), func(text string) (gpu.GPU, error) {
		if isObject(text) {
			return gpu.Custom([]byte(text))
		}
		return gpu.Lookup(text)
	})
	return g, Blame("gpu", err)
}

// lookUp finds the model and the GPU, and the defaults that are theirs.
func (c *Calculator) lookUp(u *setup) error {
	m, err := c.Model(u.Scenario)
	if err != nil {
		return err
	}
	if u.gpu, err = c.GPU(u.Scenario); err != nil {
		return err
	}
	if u.gpu.ID != gpu.CustomID && u.GPU != "" {
		if !strings.EqualFold(strings.TrimSpace(u.GPU), u.gpu.ID) {
			u.note("%q is taken as the %s (%s).", u.GPU, u.gpu.Name, u.gpu.ID)
		}
		u.GPU = u.gpu.ID
	}
	if u.gpu.SecondHand == gpu.AllFigures {
		u.note("The figures of the %s are second hand (%s).", u.gpu.Name, u.gpu.Source)
	}
	u.Weights = cmp.Or(u.Weights, m.ServedWeights())
	u.spec.Model, u.spec.Tables, u.spec.Weights = m, c.TablesOf(u.gpu), u.Weights
	return nil
}
