package calc

import (
	"errors"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/serving"
)

// prefillPrefix makes a replica's field the prefill pool's.
const prefillPrefix = "prefill_"

// poolFields are the fields that each pool has for itself.
var poolFields = []string{"tp", "dp", "pp", "ep", "max_batch_tokens", "max_seqs"}

// resolvePools resolves a deployment with separate prefill and decode.
func (c *Calculator) resolvePools(s Scenario) (*setup, error) {
	u, err := c.resolvePool(s, engine.Decode)
	if err != nil {
		return u, err
	}
	if u.Offline {
		return u, fieldErrorf("offline", "separate prefill needs servers and a router between them; leave offline or prefill_replicas empty").
			clear("offline").clear("prefill_replicas")
	}
	if most := serving.MaxPoolRatio; u.Replicas > most*u.PrefillReplicas || u.PrefillReplicas > most*u.Replicas {
		return u, fieldErrorf("prefill_replicas", "one pool has at most %d replicas for each of the other's", most).offer("prefill_replicas", u.Replicas)
	}
	p, err := c.resolvePool(s.PrefillPool(), engine.Prefill)
	if err != nil {
		return u, inPrefillPool(err)
	}
	u.prefill = p
	u.PrefillTP, u.PrefillDP, u.PrefillPP, u.PrefillEP = p.TP, p.DP, p.PP, p.EP
	u.PrefillMaxBatchTokens, u.PrefillMaxSeqs = p.MaxBatchTokens, p.MaxSeqs
	for _, warning := range p.warnings {
		if !slices.Contains(u.warnings, warning) {
			u.warn("In the prefill pool: %s", warning)
		}
	}
	return u, nil
}

// checkOnePool refuses to ignore the settings of a prefill pool that has no replicas.
func (u *setup) checkOnePool() error {
	if u.Scenario == u.DecodePool() {
		return nil
	}
	var unset Fix
	for _, name := range poolFields {
		if u.Get(prefillPrefix+name) != "" {
			unset = append(unset, Change{Field: prefillPrefix + name})
		}
	}
	err := fieldErrorf(unset[0].Field, "no replica is set aside for prefill; set prefill_replicas, or leave this empty").offer("prefill_replicas", 1)
	err.Fixes = append(err.Fixes, unset)
	return err
}

// inPrefillPool renames the fields in an error about [Scenario.PrefillPool].
func inPrefillPool(err error) error {
	e, ok := errors.AsType[*FieldError](err)
	if !ok {
		return err
	}
	renamed := &FieldError{Field: prefillField(e.Field), Message: "in the prefill pool, " + e.Message}
	for _, fix := range e.Fixes {
		own := slices.Clone(fix)
		for i := range own {
			own[i].Field = prefillField(own[i].Field)
		}
		renamed.Message = strings.Replace(renamed.Message, " "+fix.String(), " "+own.String(), 1)
		renamed.Fixes = append(renamed.Fixes, own)
	}
	return renamed
}

// clear adds a fix that gives one field its default.
func (e *FieldError) clear(field string) *FieldError {
	e.Fixes = append(e.Fixes, Fix{{Field: field}})
	return e
}
