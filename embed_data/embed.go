// Package embeddata holds the tables that are compiled into Ridgepoint: GPU
// datasheets, model presets, kernel fits and engine overheads.
package embeddata

import (
	"embed"
	"fmt"
	"io/fs"
	"reflect"
)

//go:embed *.csv kernels
var files embed.FS

// KernelConstants is the CSV table that gives the meaning and bounds of each
// kernel formula's constants. Only the fit reads it, so the page is linked without it.
//
//go:embed fitting/constants.csv
var KernelConstants string

// Rows reads the named CSV table into structs by their csv tags. A field is a
// string, number, bool or [encoding.TextUnmarshaler], and an empty cell leaves it zero.
// The tables are part of the program, so one that is missing or malformed is a
// bug, and Rows panics.
func Rows[Row any](name string) (rows []Row) {
	read(name, &rows)
	return rows
}

// read is the body of Rows, which would otherwise be compiled once for each kind of row.
func read(name string, rows any) {
	table, err := files.ReadFile(name)
	if err == nil {
		err = decode(table, reflect.ValueOf(rows).Elem())
	}
	if err != nil {
		panic(fmt.Sprintf("embedded table %s: %v", name, err))
	}
}

// Has reports whether the named table exists.
func Has(name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}
