package sweep

import (
	"errors"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

// Chosen implements [ui.Chooser]: it is the scenario if that runs, and else the first point that does.
func (v *View) Chosen(p *ui.Page) (calc.Scenario, error) {
	s, err := read(p)
	if err == nil {
		s = withLiveLine(p.Calculator(), s)
		_, err = s.Start(p.Calculator())
	}
	scenario, _ := p.Scenario()
	if err != nil {
		return scenario, err
	}
	if _, err = p.Explain(); err == nil || errors.Is(err, ui.ErrReplaying) {
		return scenario, nil
	}
	if v.finished == nil {
		return scenario, err
	}
	for _, line := range v.finished.Lines {
		for i := range line.Points {
			if point := &line.Points[i]; point.Result != nil {
				return point.Scenario, nil
			}
		}
	}
	return scenario, errors.New("no point of the sweep can run: " + err.Error())
}
