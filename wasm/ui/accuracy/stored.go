package accuracy

import (
	"encoding/json"
	"errors"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

const (
	// The keys name the version of their form.
	filesKey, answersKey = "runs-1", "runs-answers-1"
	// maxStoredRuns are read back within a frame or two.
	maxStoredRuns = 300
)

// storedRuns is what this page last saw in the browser's storage, where the runs outlast a reload.
type storedRuns struct {
	files, answers string
	failure        string
}

// restore takes over what is stored, if an earlier visit or another tab has changed it.
func (r *runs) restore(p *ui.Page) {
	if text, err := p.Load(filesKey); err == nil && text != r.stored.files {
		var files []resultFile
		if r.stored.files = text; text == "" || json.Unmarshal([]byte(text), &files) == nil {
			r.files = files
			r.edition++
		}
	}
	if text, err := p.Load(answersKey); err == nil && text != r.stored.answers {
		var given answers
		if r.stored.answers = text; text == "" || json.Unmarshal([]byte(text), &given) == nil {
			r.answers = given
			r.edition++
		}
	}
}

// storeFiles keeps the runs as they were read, and nothing else of their files.
func (r *runs) storeFiles(p *ui.Page) {
	var kept []resultFile
	count := 0
	for _, file := range r.files {
		if len(file.Runs) > 0 {
			kept, count = append(kept, file), count+len(file.Runs)+len(file.Skipped)
		}
	}
	var err error
	if count > maxStoredRuns {
		kept, err = nil, errors.New("they are more than "+format.Int(maxStoredRuns))
	}
	r.stored.failure = ""
	if err = errors.Join(err, store(p, filesKey, kept, len(kept), &r.stored.files)); err != nil && !p.Embedded() {
		r.stored.failure = "These runs will not outlast a reload: " + err.Error() + "."
	}
}

func (r *runs) storeAnswers(p *ui.Page) {
	_ = store(p, answersKey, r.answers, len(r.answers), &r.stored.answers) // storeFiles has said if storage fails.
}

// store removes the key if the value has no members.
func store(p *ui.Page, key string, value any, members int, last *string) error {
	var text []byte
	if members > 0 {
		text, _ = json.Marshal(value) // Its numbers have been checked.
	}
	err := p.Store(key, string(text))
	if err == nil {
		*last = string(text)
	}
	return err
}
