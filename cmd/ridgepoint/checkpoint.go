package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/hub"
)

const fetchTimeout = 30 * time.Second

// model finds an address on Hugging Face, a checkpoint's folder, a preset or a
// config file, in that order. Only an address is fetched, never a bare id.
func (l *loader) model(name string) (m *model.Model, isPreset bool, err error) {
	path := l.locate(name)
	if hub.IsURL(name) && !exists(path) {
		m, err = fetchModel(name)
		return m, false, err
	}
	if config, found := configIn(path); found {
		path = config
	} else if m, err := model.Preset(name); err == nil || !looksLikePath(name) && !exists(path) {
		if model.IsRepository(name) && err != nil {
			err = fmt.Errorf("%w; to fetch that, pass hf.co/%s", err, name)
		}
		return m, true, err
	}
	m, err = l.checkpoint(path)
	return m, false, err
}

// configIn finds the config of a checkpoint that is named by its folder or its second file.
func configIn(path string) (config string, found bool) {
	if filepath.Base(path) == model.QuantisationFile {
		path = filepath.Dir(path)
	}
	for _, name := range []string{model.ConfigFile, "params.json"} {
		if config = filepath.Join(path, name); exists(config) {
			return config, true
		}
	}
	return "", false
}

func (l *loader) checkpoint(path string) (m *model.Model, err error) {
	var c model.Checkpoint
	if c.Config, err = l.read(path, model.MaxConfigBytes); err != nil {
		return nil, err
	}
	if beside := filepath.Join(filepath.Dir(path), model.QuantisationFile); filepath.Base(path) == model.ConfigFile && exists(beside) {
		if c.Quantisation, err = l.read(beside, model.MaxConfigBytes); err != nil {
			return nil, err
		}
	}
	if absolute, err := filepath.Abs(path); err == nil && path != "-" {
		c.Repository = hub.RepositoryOf(filepath.ToSlash(absolute))
	}
	if m, err = c.Parse(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// fetchModel asks the Hub, or the mirror in HF_ENDPOINT, for a checkpoint's two files.
func fetchModel(text string) (*model.Model, error) {
	address, err := hub.Parse(text)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	endpoint := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), hub.Endpoint), "/")
	m, err := address.Model(fetch(ctx, endpoint+address.Path(model.ConfigFile)), fetch(ctx, endpoint+address.Path(model.QuantisationFile)))
	if errors.Is(err, hub.ErrUnavailable) {
		err = fmt.Errorf("%w; pass the checkpoint's folder instead", err)
	}
	return m, err
}

func fetch(ctx context.Context, url string) hub.Reply {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return hub.Reply{Err: err}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return hub.Reply{Err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, model.MaxConfigBytes+1))
	return hub.Reply{Status: response.StatusCode, Body: body, Err: err}
}
