package calc

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// Acceptance summarises how many drafts of one method published runs accept.
type Acceptance struct {
	Method engine.Speculation `csv:"method"`
	Cases  int                `csv:"cases"`
	// First is the chance that a step's first draft is accepted, and Later that of
	// each further one, given those before it.
	First float64 `csv:"first"`
	Later float64 `csv:"later"`
	// Reach is half of the range that holds four in five of the published figures,
	// as the logarithm of a ratio of accepted drafts.
	Reach float64 `csv:"reach"`
}

// Tokens is the mean yield of a step with so many drafts, the bonus token included.
func (a Acceptance) Tokens(drafts int) float64 {
	tokens, chance := 1.0, a.First
	for range drafts {
		tokens, chance = tokens+chance, chance*a.Later
	}
	return tokens
}

var acceptances = sync.OnceValue(func() []Acceptance { return embeddata.Rows[Acceptance]("acceptance.csv") })

func acceptanceOf(method engine.Speculation) Acceptance {
	return acceptances()[slices.IndexFunc(acceptances(), func(a Acceptance) bool { return a.Method == method })]
}

// defaultDraftTokens is SGLang's default, and the length that most published recipes use.
const defaultDraftTokens = 3

// speculate finds the drafter, and the defaults of a step's drafts and its yield.
func (c *Calculator) speculate(u *setup) error {
	if u.Speculation == "" {
		return u.checkNoDrafts()
	}
	drafter, err := c.drafter(u)
	if err != nil {
		return err
	}
	needed := int(math.Ceil(u.AcceptedTokens)) - 1
	if u.DraftTokens == 0 {
		u.DraftTokens = max(defaultDraftTokens, needed)
	}
	if needed > u.DraftTokens {
		return fieldErrorf("accepted_tokens", "a step yields at most its %d drafts and one token more; lower it, or raise draft_tokens to %d", u.DraftTokens, needed).
			offer("accepted_tokens", u.DraftTokens+1).offer("draft_tokens", needed)
	}
	if u.AcceptedTokens == 0 {
		typical := acceptanceOf(u.Speculation)
		u.AcceptedTokens = math.Round(100*typical.Tokens(u.DraftTokens)) / 100
		u.acceptanceReach = typical.Reach * (1 - 1/u.AcceptedTokens)
		u.note("A step is assumed to yield %g tokens of a possible %d, as is typical of published runs. That depends on the drafter and the text: give your own as accepted_tokens.",
			u.AcceptedTokens, u.DraftTokens+1)
	}
	u.spec.Speculation = roofline.Speculation{Method: u.Speculation, DraftTokens: u.DraftTokens, Drafter: drafter}
	return nil
}

// checkNoDrafts refuses to ignore the settings of speculation that is off.
func (u *setup) checkNoDrafts() error {
	if u.DraftTokens == 0 && u.DraftModel == "" && u.AcceptedTokens == 0 {
		return nil
	}
	var unset Fix
	for _, name := range []string{"draft_model", "draft_tokens", "accepted_tokens"} {
		if u.Get(name) != "" {
			unset = append(unset, Change{Field: name})
		}
	}
	method := engine.EAGLE
	if u.DraftModel != "" {
		method = engine.DraftModel
	} else if u.spec.Model.MTPLayers > 0 {
		method = engine.MTP
	}
	err := fieldErrorf(unset[0].Field, "speculation is off; set speculation to %s, or leave this empty", method)
	err.Fixes = []Fix{{{"speculation", string(method)}}, unset}
	return err
}

// A head is a drafter that is derived from the model that it drafts for.
type head struct {
	of     *model.Model
	method engine.Speculation
}

func (h head) model() (*model.Model, error) {
	if h.method == engine.EAGLE {
		return h.of.EAGLE(), nil
	}
	return h.of.MTP(), nil
}

// drafter is nil for n-grams. An EAGLE head has the typical shape, and its
// draft_model only names the checkpoint for commands.
func (c *Calculator) drafter(u *setup) (*model.Model, error) {
	switch m := u.spec.Model; {
	case u.Speculation == engine.DraftModel:
		return c.draftModel(u)
	case u.DraftModel != "" && u.Speculation != engine.EAGLE:
		return nil, fieldErrorf("draft_model", "%s uses no other model; leave this empty, or set speculation to draft", u.Speculation).
			clear("draft_model").speculation(engine.DraftModel)
	case u.Speculation == engine.NGram:
		return nil, nil //nolint:nilnil // N-grams need no model.
	case u.Speculation == engine.MTP && m.MTPLayers == 0:
		return nil, fieldErrorf("speculation", "%s has no multi-token prediction layers; use eagle, draft or ngram", m.Name).
			speculation(engine.EAGLE).speculation(engine.NGram)
	default:
		return c.heads.get(head{m, u.Speculation}, head.model)
	}
}

func (c *Calculator) draftModel(u *setup) (*model.Model, error) {
	withoutIt := func(err *FieldError) error {
		err.Fixes = append(err.Fixes, Fix{{"speculation", string(engine.EAGLE)}, {Field: "draft_model"}})
		return err
	}
	if u.DraftModel == "" {
		return nil, withoutIt(fieldErrorf("draft_model", "name the model that drafts: a small one of the same family"))
	}
	drafter, err := c.Model(Scenario{Model: u.DraftModel})
	if err != nil {
		return nil, Blame("draft_model", errors.New(strings.TrimPrefix(err.Error(), "model: ")))
	}
	const padding = 0.01 // Sizes of one family round their vocabulary up differently.
	if m := u.spec.Model; math.Abs(float64(drafter.Vocab)/float64(m.Vocab)-1) > padding {
		return nil, withoutIt(fieldErrorf("draft_model", "its vocabulary of %d tokens is not the model's, of %d; use a small model of the same family", drafter.Vocab, m.Vocab))
	}
	if split, ok := errors.AsType[*model.SplitError](drafter.Check(model.Parallel{TP: u.TP})); ok {
		return nil, withoutIt(fieldErrorf("draft_model", "it is split as the model is, but %s; change it or tp", split.Reason))
	}
	return drafter, nil
}

// speculation adds a fix that chooses a method.
func (e *FieldError) speculation(method engine.Speculation) *FieldError {
	e.Fixes = append(e.Fixes, Fix{{"speculation", string(method)}})
	return e
}
