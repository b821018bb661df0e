package bench

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/pausing"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// Limits of one import. The largest public collection has 290,000 rows in 20 MB for a GPU.
const (
	MaxFiles = 2000
	MaxBytes = 64 << 20 // of all files together, unpacked
	MaxRows  = 500_000
)

var errTooLarge = fmt.Errorf("the files hold more than %d MiB or %d rows, which is the limit of one import", MaxBytes>>20, MaxRows)

// File is a benchmark file. Its name, a slash-separated path, matters: InferSim's
// layout keeps the GPU in the folder's name and the heads in the file's.
type File struct {
	Name string
	Data []byte
	// DType is the precision of a GEMM file whose columns and rows do not tell it.
	DType string
}

// IsBenchmark reports whether a file in a folder is worth reading, by its name.
func IsBenchmark(name string) bool {
	base := strings.TrimSuffix(strings.ToLower(path.Base(name)), ".gz")
	return !strings.HasPrefix(base, ".") && (path.Ext(base) == ".csv" || path.Ext(base) == ".tsv")
}

// ReadFS reads the file at root, or the benchmark files below the folder there.
func ReadFS(fsys fs.FS, root string) ([]File, error) {
	var files []File
	room := int64(MaxBytes)
	err := fs.WalkDir(fsys, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != root && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || name != root && !IsBenchmark(name):
			return nil
		case len(files) == MaxFiles:
			return fmt.Errorf("more than %d files, which is the limit of one import", MaxFiles)
		}
		info, err := fs.Stat(fsys, name)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		if room -= info.Size(); room < 0 {
			return errTooLarge
		}
		data, err := fs.ReadFile(fsys, name)
		files = append(files, File{Name: name, Data: data})
		return err
	})
	return files, err
}

func isPacked(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// unpack undoes gzip, and refuses files that are too large together before any is parsed.
func unpack(files []File, progress Progress) ([]File, error) {
	files = slices.Clone(files)
	size, lines := 0, 0
	for i, file := range files {
		if isPacked(file.Data) {
			var stop error
			text, err := gzip.NewReader(pausing.NewReader(file.Data, func(float64) bool {
				stop = progress.tell(0)
				return stop == nil
			}))
			if err == nil {
				files[i].Data, err = io.ReadAll(io.LimitReader(text, int64(MaxBytes-size+1)))
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Name, cmp.Or(stop, err))
			}
		}
		size += len(files[i].Data)
		lines += max(bytes.Count(files[i].Data, []byte("\n")), bytes.Count(files[i].Data, []byte("\r"))) - 1
		if size > MaxBytes || lines > MaxRows || i == MaxFiles {
			return nil, errTooLarge
		}
	}
	return files, nil
}

// folders lists the folders above a file in lower case, the nearest first.
func folders(name string) []string {
	names := strings.Split(strings.ToLower(path.Dir(name)), "/")
	slices.Reverse(names)
	return append(names, "", "", "")
}

// gpuLabel is the GPU that a file's folder names, if it names one.
func gpuLabel(name string) string {
	above := folders(name)
	inInferSimLayout := above[1] == "gemm" || above[1] == "prefill" || above[1] == "decode"
	if named, err := gpu.Lookup(above[0]); inInferSimLayout || err == nil && labels(above[0], named) {
		return above[0]
	}
	return ""
}

// labels reports whether a folder's name stands for g, as h100 does for h100-sxm.
func labels(label string, g gpu.GPU) bool {
	label = strings.ReplaceAll(label, "_", "-")
	return strings.HasPrefix(g.ID+"-", label+"-") || strings.EqualFold(label, g.Name)
}

// selectFiles leaves out other GPUs' files. If all are one other GPU's, it keeps
// them and names that GPU.
func selectFiles(g gpu.GPU, files []File) (selected []File, foreign string, err error) {
	others := map[string]bool{}
	for _, file := range files {
		if label := gpuLabel(file.Name); label == "" || labels(label, g) {
			selected = append(selected, file)
		} else {
			others[label] = true
		}
	}
	names := slices.Sorted(maps.Keys(others))
	switch {
	case len(selected) > 0:
	case len(names) == 0:
		return nil, "", errors.New("no benchmark files (.csv, .tsv or .csv.gz)")
	case len(names) > 1:
		return nil, "", fmt.Errorf("no files of %s; there are folders for %s", g.Name, strings.Join(names, ", "))
	case g.ID == gpu.CustomID:
		selected = slices.Clone(files)
	default:
		selected, foreign = slices.Clone(files), names[0]
	}
	stable.Sort(selected, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return selected, foreign, nil
}
