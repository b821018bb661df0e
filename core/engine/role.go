package engine

// Role is the part of a request that a replica serves.
type Role uint8

// The roles.
const (
	Aggregated Role = iota // prefill and decode
	Prefill
	Decode
)

// Speculation is a way to propose tokens for the model to verify.
type Speculation string

// The methods of speculation.
const (
	MTP        Speculation = "mtp" // the model's own multi-token prediction layers
	EAGLE      Speculation = "eagle"
	DraftModel Speculation = "draft"
	NGram      Speculation = "ngram"
)

// Speculations lists the methods.
func Speculations() []Speculation { return []Speculation{MTP, EAGLE, DraftModel, NGram} }
