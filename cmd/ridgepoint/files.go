package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/trace"
)

// A loader builds scenarios whose model, GPU or calibration may be a path. It
// reads each file once.
type loader struct {
	console
	folder string // of the input file: a relative path is tried there first
	texts  map[calc.Change]loaded
	log    *trace.Log // of --trace
}

type loaded struct {
	text string
	err  error
}

func (c console) newLoader(inputPath string) *loader {
	return &loader{console: c, folder: filepath.Dir(inputPath), texts: map[calc.Change]loaded{}}
}

// scenario builds the scenario that some fields describe.
func (l *loader) scenario(fields []calc.Change) (s calc.Scenario, err error) {
	for _, given := range fields {
		field, err := calc.LookupField(given.Field)
		if err != nil {
			return s, err
		}
		text := given.Value
		if field.Kind == calc.Object {
			if text, err = l.object(field.Name, text); err != nil {
				return s, fmt.Errorf("%s: %w", field.Name, err)
			}
		}
		if err := s.Set(field.Name, text); err != nil {
			return s, err
		}
	}
	return l.traced(s)
}

// object returns the JSON in the file that text names, or else text itself.
func (l *loader) object(field, text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" || strings.HasPrefix(text, "{") {
		return text, nil
	}
	key := calc.Change{Field: field, Value: text}
	result, ok := l.texts[key]
	if !ok {
		result.text, result.err = l.load(field, text)
		l.texts[key] = result
	}
	return result.text, result.err
}

func (l *loader) load(field, name string) (string, error) {
	if field == "model" || field == "draft_model" {
		m, isPreset, err := l.model(name)
		if err != nil || isPreset {
			return name, err
		}
		return string(m.Config()), nil
	}
	if field == "gpu" && !looksLikePath(name) {
		return name, nil
	}
	var object json.RawMessage
	err := l.readJSON(l.locate(name), &object)
	return string(object), err
}

func (l *loader) readJSON(path string, into any) error {
	data, err := l.read(path, model.MaxConfigBytes)
	if err != nil {
		return err
	}
	if err := jsontext.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (l *loader) locate(path string) string {
	if near := filepath.Join(l.folder, path); !filepath.IsAbs(path) && exists(near) {
		return near
	}
	return path
}

func looksLikePath(name string) bool {
	return name == "-" || strings.EqualFold(filepath.Ext(name), ".json") || filepath.IsAbs(name) || strings.HasPrefix(name, ".")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
