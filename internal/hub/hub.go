// Package hub reads the ways that people name a model on the Hugging Face Hub,
// and the Hub's answers. It makes no request itself.
package hub

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/model"
)

// Endpoint is the address of the Hub.
const Endpoint = "https://huggingface.co"

// An Address is a revision of a repository.
type Address struct {
	Repository string // owner/name
	Revision   string // a branch, tag or commit
}

// IsURL reports whether text is an address on the Hub, with or without its scheme.
func IsURL(text string) bool {
	_, found := withoutHost(text)
	return found
}

func withoutHost(text string) (path string, found bool) {
	text = strings.TrimSpace(text)
	rest := text
	if _, after, hasScheme := strings.Cut(text, "://"); hasScheme {
		rest = after
	}
	host, path, _ := strings.Cut(rest, "/")
	if slices.Contains([]string{"huggingface.co", "www.huggingface.co", "hf.co"}, strings.ToLower(host)) {
		return path, true
	}
	return text, false
}

// Parse reads an id such as Qwen/Qwen3-8B, with or without @revision, or the
// address of any page or file of its repository.
func Parse(text string) (Address, error) {
	path, _ := withoutHost(text)
	path, _, _ = strings.Cut(path, "#")
	path, _, _ = strings.Cut(path, "?")
	path, revision, _ := strings.Cut(path, "@")
	parts := append(strings.Split(strings.Trim(path, "/"), "/"), "", "", "", "", "")
	a := Address{parts[0] + "/" + strings.TrimSuffix(parts[1], ".git"), "main"}
	if slices.Contains([]string{"tree", "blob", "resolve", "raw", "commit"}, parts[2]) {
		if revision = parts[3]; revision == "refs" { // a pull request, refs/pr/7
			revision = strings.Join(parts[3:6], "/")
		}
	}
	revision, err := url.PathUnescape(revision)
	if strings.Trim(revision, ".") != "" {
		a.Revision = revision
	}
	if err != nil || !model.IsRepository(a.Repository) || slices.Contains([]string{"datasets", "spaces", "collections"}, parts[0]) {
		return Address{}, fmt.Errorf("%.60q is not a model's Hugging Face id, which is an owner and a name, as in Qwen/Qwen3-8B", text)
	}
	return a, nil
}

// Path is where a file of the revision lies below [Endpoint].
func (a Address) Path(file string) string {
	return "/" + a.Repository + "/resolve/" + url.PathEscape(a.Revision) + "/" + file
}

// A Reply is what came of asking for a file.
type Reply struct {
	Status int
	Body   []byte
	Err    error
}

const statusOK, statusUnauthorized, statusForbidden, statusNotFound = 200, 401, 403, 404

// Model reads the replies for [model.ConfigFile] and [model.QuantisationFile].
// Most checkpoints lack the second. Any other failure to get it is an error,
// since the model would be read in the wrong precision.
func (a Address) Model(config, quantisation Reply) (*model.Model, error) {
	if err := config.failure(model.ConfigFile); err != nil {
		return nil, err
	}
	checkpoint := model.Checkpoint{Config: config.Body, Repository: a.Repository}
	// The config was readable, so a refusal is a mirror's way to say that there is no such file.
	if !slices.Contains([]int{statusNotFound, statusForbidden, statusUnauthorized}, quantisation.Status) {
		if err := quantisation.failure(model.QuantisationFile); err != nil {
			return nil, err
		}
		checkpoint.Quantisation = quantisation.Body
	}
	return checkpoint.Parse()
}

// ErrUnavailable marks the errors after which the files must be had another way.
var ErrUnavailable = errors.New("could not be fetched")

func (r Reply) failure(file string) error {
	var reason string
	switch {
	case r.Err != nil:
		reason = "Hugging Face could not be reached"
	case r.Status == statusOK:
		return nil
	case r.Status == statusUnauthorized || r.Status == statusForbidden:
		reason = "the model is gated, private or unknown"
	case r.Status == statusNotFound:
		reason = "Hugging Face has none under that id and branch"
	default:
		reason = fmt.Sprint("Hugging Face answered with status ", r.Status)
	}
	return fmt.Errorf("the %s %w: %s", file, ErrUnavailable, reason)
}

// RepositoryOf reads the id in a path through the Hub's cache, such as
// models--Qwen--Qwen3-8B/snapshots/1a2b/config.json, or returns "".
func RepositoryOf(path string) string {
	for folder := range strings.SplitSeq(path, "/") {
		if name, cached := strings.CutPrefix(folder, "models--"); cached {
			return strings.Replace(name, "--", "/", 1)
		}
	}
	return ""
}
