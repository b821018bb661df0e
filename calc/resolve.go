package calc

import (
	"fmt"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// A setup is a valid scenario with every default filled and every name looked up.
type setup struct {
	Scenario
	gpu         gpu.GPU
	spec        roofline.Spec
	limits      engine.Limits
	stages      []roofline.Memory // see memory
	calibration Calibration       // the neutral one where none applies
	calibrated  bool

	priceAssumed bool

	acceptanceReach float64 // the doubt in an assumed accepted_tokens, as the logarithm of a ratio

	role    engine.Role
	prefill *setup // the other pool, where this one only decodes

	notes, warnings []string
}

// note records what was taken or assumed for the user.
func (u *setup) note(format string, args ...any) {
	u.notes = append(u.notes, fmt.Sprintf(format, args...))
}

// warn records what a reader must know before trusting the figures.
func (u *setup) warn(format string, args ...any) {
	u.warnings = append(u.warnings, fmt.Sprintf(format, args...))
}

// Resolve returns the scenario with its defaults filled in. It validates
// everything but memory. Beside an error it returns the defaults found so far.
func (c *Calculator) Resolve(s Scenario) (Scenario, error) {
	u, err := c.resolve(s)
	return u.Scenario, err
}

// defaults holds each field's Default.
var defaults = sync.OnceValue(func() (s Scenario) {
	for i := range fields {
		if err := fields[i].set(&s, fields[i].Default); err != nil {
			panic(err)
		}
	}
	return s
})

// defaultValues points at each field's variable in them.
var defaultValues = sync.OnceValue(func() (values []any) {
	s := defaults()
	for i := range fields {
		values = append(values, fields[i].in(&s))
	}
	return values
})

func (c *Calculator) resolve(s Scenario) (*setup, error) {
	if s.PrefillReplicas > 0 {
		return c.resolvePools(s)
	}
	u, err := c.resolvePool(s, engine.Aggregated)
	if err != nil {
		return u, err
	}
	return u, u.checkOnePool()
}

// resolvePool resolves the replicas that the fields without a prefix describe.
func (c *Calculator) resolvePool(s Scenario, role engine.Role) (*setup, error) {
	u := &setup{Scenario: s, role: role}
	u.fillWorkload()
	turnsGiven := u.Turns > 0
	for i, value := range defaultValues() {
		if err := fields[i].checkOrFill(fields[i].in(&u.Scenario), value); err != nil {
			return u, err
		}
	}
	if u.TurnTokens > 0 && !turnsGiven && u.Trace == nil {
		return u, fieldErrorf("turn_tokens", "a request that stands alone has no later turn; set turns, or leave this empty").offer("turns", 2).clear("turn_tokens")
	}
	u.spec = roofline.Spec{
		Overheads: c.overheads(), Parallel: u.Parallel(), Offline: u.Offline, Role: role,
		WhatIf: roofline.WhatIf{AttentionRank: u.AttentionRank, MatmulSpeed: u.MatmulSpeed, LaunchUs: u.LaunchOverheadUs},
	}
	for _, step := range []func(*setup) error{
		c.lookUp, (*setup).price, (*setup).checkLoad, (*setup).checkLengths, (*setup).checkSplit, c.speculate,
		(*setup).startEngine, c.calibrate, (*setup).checkRunning,
	} {
		if err := step(u); err != nil {
			return u, err
		}
	}
	return u, nil
}

// TablesOf gives the kernel tables by which a GPU is timed.
func (c *Calculator) TablesOf(g gpu.GPU) *mfu.Tables {
	if c.Tables != nil {
		return c.Tables(g)
	}
	return mfu.For(g)
}

func (c *Calculator) overheads() engine.Overheads {
	if c.Overheads != nil {
		return *c.Overheads
	}
	return engine.Fitted()
}
