package model

import (
	"errors"
	"fmt"
	"maps"

	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// The files of a checkpoint that describe it.
const (
	ConfigFile       = "config.json"
	QuantisationFile = "hf_quant_config.json" // where NVIDIA's checkpoints may alone declare their precision
)

// A Checkpoint is what is known of a model without its weights.
type Checkpoint struct {
	Config       []byte // the text of [ConfigFile]
	Quantisation []byte // the text of [QuantisationFile], if there is one
	Repository   string // the Hugging Face id, if it is known
}

// Parse reads a Hugging Face config.json. What it has to assume or leave out is
// in the model's Notes; a design that it cannot size is an error that names it.
func Parse(config []byte) (*Model, error) { return Checkpoint{Config: config}.Parse() }

// Parse reads the checkpoint's files together. The config wins where both speak.
func (c Checkpoint) Parse() (*Model, error) {
	top, err := decode(c.Config)
	if err != nil {
		return nil, err
	}
	if isQuantisation(top) {
		return nil, fmt.Errorf("this is a checkpoint's %s, which gives only its precision; its %s is needed too", QuantisationFile, ConfigFile)
	}
	config := flatten(top)
	if c.Quantisation != nil {
		second, err := decode(c.Quantisation)
		if err == nil && !isQuantisation(second) {
			err = errors.New("it names no quant_algo")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", QuantisationFile, err)
		}
		merged := unwrapped(second)
		for name, value := range child(config, "quantization_config") {
			if value != nil {
				merged[name] = value
			}
		}
		config["quantization_config"] = merged
	}
	if IsRepository(c.Repository) {
		maps.Copy(config, object{repositoryKey: c.Repository, "_name_or_path": c.Repository})
	}
	return fromObject(config)
}

// IsQuantisation reports whether text is a [QuantisationFile], whatever it is named.
func IsQuantisation(text []byte) bool {
	top, err := decode(text)
	return err == nil && isQuantisation(top)
}

func isQuantisation(top object) bool {
	_, named := unwrapped(top)["quant_algo"]
	return named && first(top, "model_type", "hidden_size", "text_config") == nil
}

func decode(text []byte) (object, error) {
	if len(text) > MaxConfigBytes {
		return nil, fmt.Errorf("the config is over the limit of %d MB", MaxConfigBytes>>20)
	}
	var document any
	if err := jsontext.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	top, ok := document.(object)
	if !ok {
		return nil, errors.New("a config is a JSON object, with keys such as hidden_size")
	}
	return top, nil
}
