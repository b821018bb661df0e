package model

import "strings"

// repositoryKey holds the Hugging Face id in a config that was fetched by it.
// _name_or_path will not do: in a quantised checkpoint it names the original.
const repositoryKey = "_repository"

// IsRepository reports whether text has the form of a Hugging Face id, owner/name.
func IsRepository(text string) bool {
	const maxPart = 96
	isPart := func(part string) bool {
		return part != "" && len(part) <= maxPart && part[0] != '-' && part[0] != '.' &&
			strings.Trim(strings.ToLower(part), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
	}
	owner, name, _ := strings.Cut(text, "/")
	return isPart(owner) && isPart(name)
}

// repository reads the Hugging Face id, which goes into commands.
func (r *reader) repository() string {
	id, _ := r.given[repositoryKey].(string)
	if !IsRepository(id) {
		return ""
	}
	r.kept[repositoryKey] = id
	return id
}

// needsRemoteCode reports whether engines must run the checkpoint's own Python
// to read its config or tokenizer. An auto_map alone does not tell: many
// checkpoints keep one after transformers has learnt their family.
func (r *reader) needsRemoteCode(modelType string) bool {
	kin, known := familyOf(modelType)
	if !known && !isOff(r.given["auto_map"]) {
		r.kept["auto_map"] = true
		return true
	}
	return kin.RemoteCode
}
