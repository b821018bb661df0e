package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

const benchUsage = `
Usage: ridgepoint bench check|repair --gpu GPU PATH...

Reads kernel benchmark files, or folders of them, in Ridgepoint's schema or InferSim's layout.

  check    lists errors and warnings by file and line; the exit status is 1 if there are errors
  repair   recomputes the mfu column from the latency, keeps each old file as .bak, and checks again

  ridgepoint bench check --gpu h100-sxm bench_data
`

func runBench(c console, args []string) error {
	f := newFlags("bench", benchUsage)
	format := f.format()
	name := f.String("gpu", "", "The `GPU` that was measured: its id, or its datasheet as JSON or a file. There is no default.")
	dtype := f.String("dtype", "", "The `PRECISION` of GEMM files that have no dtype column, where their rows do not tell it.")
	operands, err := f.parse(c, args)
	actions := []string{"check", "repair"}
	switch {
	case err != nil:
		return err
	case len(operands) > 0 && operands[0] != "check" && operands[0] != "repair":
		return usageError{suggest.Unknown("action", operands[0], actions)}
	case len(operands) < 2:
		return usageErrorf("bench takes check or repair, and a file or folder; see --help")
	case strings.TrimSpace(*name) == "":
		return usageErrorf("name the GPU that was measured with --gpu, since every peak depends on it")
	}
	g, err := c.gpu(*name)
	if err != nil {
		return err
	}
	if operands[0] == "repair" {
		notes := c.out
		if *format != tableFormat {
			notes = c.err
		}
		if err := repairBench(notes, g, *dtype, operands[1:]); err != nil {
			return err
		}
	}
	_, in, err := loadBench(g, *dtype, operands[1:]...)
	if err != nil {
		return err
	}
	return printFindings(c.out, *format, in)
}

// loadBench reads and checks the benchmark files at some paths.
func loadBench(g gpu.GPU, dtype string, paths ...string) ([]bench.File, *bench.Import, error) {
	var files []bench.File
	seen := map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, nil, err
		}
		folder, root := path, "."
		if !info.IsDir() {
			folder, root = filepath.Dir(path), filepath.Base(path)
		}
		found, err := bench.ReadFS(os.DirFS(folder), root)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, file := range found {
			file.DType = strings.ToLower(dtype)
			if file.Name = filepath.ToSlash(filepath.Join(folder, file.Name)); !seen[file.Name] {
				files, seen[file.Name] = append(files, file), true
			}
		}
	}
	in, err := bench.Load(g, files, nil)
	return files, in, err
}

func printFindings(w io.Writer, f format, in *bench.Import) (err error) {
	findings, summary := in.Findings(), in.Summary()
	switch f {
	case jsonFormat:
		for _, finding := range findings {
			err = errors.Join(err, printJSON(w, finding))
		}
	case csvFormat:
		err = writeStructs(w, findings)
	default:
		for _, finding := range findings {
			fmt.Fprintln(w, finding)
		}
		for _, report := range in.Reports {
			if report.NeedsDType {
				report.Notes = []string{"--dtype says which"}
			}
			for _, note := range report.Notes {
				fmt.Fprintf(w, "%s: note: %s\n", report.Name, note)
			}
		}
		fmt.Fprintf(w, "%s: %s\n", in.GPU.Name, summary)
	}
	if err == nil && summary.Errors > 0 {
		return errors.New("the benchmark files have errors")
	}
	return err
}

// repairBench prints only once it is done, since a closed pipe ends the program.
func repairBench(w io.Writer, g gpu.GPU, dtype string, paths []string) error {
	files, in, err := loadBench(g, dtype, paths...)
	if err != nil {
		return err
	}
	repaired, err := in.Repair(files)
	if err != nil {
		return err
	}
	replacements, err := replaceAll(repaired)
	if err != nil {
		return fmt.Errorf("no file was changed: %w", err)
	}
	if len(repaired) == 0 {
		fmt.Fprintln(w, "No MFU needs repair.")
	}
	for i, file := range repaired {
		fmt.Fprintf(w, "%s: repaired the mfu of %d of its rows; the old file is %s\n", file.Name, file.Cells, replacements[i].backup)
	}
	return nil
}

// A replacement has a file's old and new content lying beside it.
type replacement struct{ path, backup, temporary string }

// replaceAll replaces every file or none. It keeps each old one under the first
// free name of path.bak, path.bak.2 and so on.
func replaceAll(files []bench.Repaired) (all []replacement, err error) {
	all, replaced := make([]replacement, len(files)), 0
	for i := 0; i < len(files) && err == nil; i++ {
		err = all[i].prepare(filepath.FromSlash(files[i].Name), files[i].Data)
	}
	for replaced < len(all) && err == nil {
		if err = os.Rename(all[replaced].temporary, all[replaced].path); err == nil {
			replaced++
		}
	}
	if err == nil {
		return all, nil
	}
	for i, r := range all {
		if i < replaced {
			err = errors.Join(err, os.Rename(r.backup, r.path))
			continue
		}
		for _, name := range []string{r.backup, r.temporary} {
			if name != "" {
				err = errors.Join(err, os.Remove(name))
			}
		}
	}
	return nil, err
}

func (r *replacement) prepare(path string, data []byte) (err error) {
	if r.path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	info, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(r.path)
	if err != nil {
		return err
	}
	if r.backup, err = writeNew(r.path+".bak", old, info.Mode()); err != nil {
		return err
	}
	r.temporary, err = writeNew(r.path+".tmp", data, info.Mode())
	return err
}

// writeNew writes a file that did not exist, numbering its name if need be.
func writeNew(name string, data []byte, mode fs.FileMode) (string, error) {
	for path, n := name, 2; ; path, n = fmt.Sprintf("%s.%d", name, n), n+1 {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = file.Write(data)
		if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
			return "", errors.Join(err, os.Remove(path))
		}
		return path, nil
	}
}
