package calc

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/core/engine"
)

// A mender tries changes until a deployment starts.
type mender struct {
	calculator *Calculator
	// tries are left. They bound the time that a hopeless scenario takes.
	tries int
}

const (
	mostTries = 600
	// mostChained obstacles, one behind another, are mended by one fix.
	mostChained = 5
)

// fixes returns the mildest form of each remedy with which the whole deployment
// starts, the cheapest remedy first. Behind earlier obstacles, one is enough.
func (m *mender) fixes(s *Scenario, o obstacle, earlier int) (fixes []Fix) {
	try := func(remedies ...remedy) {
		for _, forms := range remedies {
			if earlier > 0 && len(fixes) > 0 {
				return
			}
			if fix := m.mildest(s, o, forms, earlier); fix != nil {
				fixes = append(fixes, fix)
			}
		}
	}
	u := o.pool
	if o.refusal != nil {
		for _, field := range o.refusal.Fields {
			try(u.alternatives(field))
		}
		return fixes
	}
	// Settings cost the user least, then precision, then GPUs.
	tunings, cache := u.tunings(), u.narrowerCache()
	if try(u.shorter(), tunings, cache); len(fixes) == 0 {
		try(joined(cache, tunings))
	}
	if try(u.narrowerWeights(), u.largerLayouts()); len(fixes) == 0 {
		try(u.lastResorts())
	}
	return fixes
}

// mildest prefers a form that is enough by itself to one that needs a further fix.
func (m *mender) mildest(s *Scenario, o obstacle, forms remedy, earlier int) Fix {
	type partial struct {
		fix     Fix
		changed Scenario
		next    obstacle
	}
	var partials []partial
	for _, fix := range forms {
		if fix = o.pool.own(s, fix); len(fix) == 0 {
			continue
		}
		changed, next, ok := m.try(s, fix)
		if ok && next.pool != nil && o.pool.role == engine.Decode && next.pool.role == engine.Prefill {
			// What mends decode is the likeliest to mend prefill.
			both := fix.and(next.pool.own(&changed, fix))
			if _, last, ok := m.try(s, both); ok && last.pool == nil {
				return both
			}
		}
		switch {
		case !ok:
		case next.pool == nil:
			return fix
		case earlier+1 < mostChained && !next.same(o) && (o.refusal != nil || next.pool.role != o.pool.role):
			partials = append(partials, partial{fix, changed, next})
		}
	}
	for i := range partials {
		if p := &partials[i]; m.tries > 0 {
			if rest := m.fixes(&p.changed, p.next, earlier+1); len(rest) > 0 {
				return p.fix.and(rest[0])
			}
		}
	}
	return nil
}

// try reports false for a fix that is invalid.
func (m *mender) try(s *Scenario, fix Fix) (changed Scenario, next obstacle, ok bool) {
	if m.tries--; m.tries < 0 {
		return changed, next, false
	}
	changed, err := s.With(fix...)
	if err != nil {
		return changed, next, false
	}
	u, err := m.calculator.resolve(changed)
	if err != nil {
		return changed, next, false
	}
	return changed, u.obstacle(), true
}

// own gives a fix the names that this pool's fields have in the scenario, and drops what changes nothing.
func (u *setup) own(s *Scenario, fix Fix) (named Fix) {
	for _, change := range fix {
		if u.role == engine.Prefill {
			change.Field = prefillField(change.Field)
		}
		if s.Get(change.Field) != change.Value {
			named = append(named, change)
		}
	}
	return named
}

// and is f followed by more, which has the last word on a field.
func (f Fix) and(more Fix) (both Fix) {
	for _, change := range f {
		if !slices.ContainsFunc(more, func(later Change) bool { return later.Field == change.Field }) {
			both = append(both, change)
		}
	}
	return append(both, more...)
}
