// Package views lists the calculator's views.
package views

import (
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/accuracy"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/kernels"
	"github.com/ridgepoint/ridgepoint/wasm/ui/models"
	"github.com/ridgepoint/ridgepoint/wasm/ui/planner"
	"github.com/ridgepoint/ridgepoint/wasm/ui/sweep"
)

// All returns a new set of views for one app, in the order of their tabs.
func All() []ui.View {
	return []ui.View{
		new(estimate.View),
		new(sweep.View),
		new(planner.View),
		new(models.View),
		new(kernels.View),
		new(accuracy.View),

		new(estimate.Card),
	}
}
