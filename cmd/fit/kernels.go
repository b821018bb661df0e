package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ridgepoint/ridgepoint/cmd/fit/internal/kernelfit"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

func fitKernels(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("kernels", flag.ContinueOnError)
	dir := flags.String("out", "embed_data", "the `folder` to write into")
	if err := flags.Parse(args); err != nil {
		return err
	}
	var library []*mfu.Table
	var few []kernelfit.Data // which wait for the tables that they correct
	err := forEachMeasured("", func(data kernelfit.Data) error {
		tables, err := kernelfit.FitDense(data.GPU, data.Dense...)
		library, few = append(library, tables...), append(few, kernelfit.Data{GPU: data.GPU, Few: data.Few})
		return err
	})
	if err != nil {
		return err
	}
	dense := slices.Clone(library)
	for _, data := range few {
		tables, err := kernelfit.FitFew(data.GPU, dense, data.Few...)
		if err != nil {
			return err
		}
		library = append(library, tables...)
	}
	files, err := kernelfit.Files(library)
	if err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(*dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "wrote %d tables to %s\n", len(library), filepath.Join(*dir, "kernels"))
	return err
}

func reportKernels(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("kernel-report", flag.ContinueOnError)
	only := flags.String("gpu", "", "report on this measured GPU alone")
	folds := flags.Int("folds", kernelfit.Folds, "how many of the four folds of shapes to leave out in turn")
	families := flags.String("families", "", "report on these families alone, between commas")
	if err := flags.Parse(args); err != nil {
		return err
	}
	unasked := func(g mfu.Group) bool {
		return *families != "" && !slices.Contains(strings.Split(*families, ","), string(g.Family))
	}
	return forEachMeasured(*only, func(data kernelfit.Data) error {
		data.Dense, data.Few = slices.DeleteFunc(data.Dense, unasked), slices.DeleteFunc(data.Few, unasked)
		heldOut, err := kernelfit.HeldOut(data, *folds)
		if err != nil {
			return err
		}
		like, borrowed, err := kernelfit.FromDatasheet(data)
		if err != nil {
			return err
		}
		var text strings.Builder
		fmt.Fprintf(&text, "%s\trows\tshapes left out, median / p90 %%\tfrom its datasheet, like %s\n", data.GPU.ID, like.ID)
		line := func(name string, keep func(kernelfit.Score) bool) {
			own, all := kernelfit.Pool(heldOut, keep), kernelfit.Pool(borrowed, keep)
			fmt.Fprintf(&text, "%s\t%d\t%s\t%s\n", name, max(len(own.Errors), len(all.Errors)), quantiles(own), quantiles(all))
		}
		for _, group := range data.Groups() {
			line(fmt.Sprint(group.Family, " ", group.Variant), func(s kernelfit.Score) bool { return s.TableID == group.TableID })
		}
		line("all", nil)
		table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
		if _, err := fmt.Fprintln(table, text.String()); err != nil {
			return err
		}
		return table.Flush()
	})
}

func quantiles(s kernelfit.Score) string {
	if len(s.Errors) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f / %.1f", s.Percent(0.5), s.Percent(0.9))
}

// forEachMeasured loads the measurements of one GPU, or of each if id is empty.
func forEachMeasured(id string, visit func(kernelfit.Data) error) error {
	dir, err := refdata.Find("measurements")
	if err != nil {
		return err
	}
	gpus := gpu.All()
	if id != "" {
		g, err := gpu.Lookup(id)
		if err != nil {
			return err
		}
		gpus = []gpu.GPU{g}
	}
	for _, g := range gpus {
		if id == "" && !g.Measured() {
			continue
		}
		data, err := kernelfit.Load(dir, g)
		if err != nil {
			return err
		}
		if err := visit(data); err != nil {
			return err
		}
	}
	return nil
}
