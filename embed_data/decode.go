package embeddata

import (
	"bytes"
	"encoding"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// decode appends a table's rows to a slice of structs, matching columns to csv
// tags. It reads what gocsv writes when the tables are fitted. gocsv itself
// imports net and crypto, which would add a seventh to the page's download.
func decode(table []byte, rows reflect.Value) error {
	reader := csv.NewReader(bytes.NewReader(table))
	header, err := reader.Read()
	if err != nil {
		return err
	}
	paths := fieldPaths(rows.Type().Elem(), header)
	reader.ReuseRecord = true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		rows.Grow(1)
		rows.SetLen(rows.Len() + 1)
		row := rows.Index(rows.Len() - 1)
		for column, cell := range cells {
			if paths[column] == nil || cell == "" {
				continue
			}
			if err := set(row.FieldByIndex(paths[column]), cell); err != nil {
				line, _ := reader.FieldPos(column)
				return fmt.Errorf("line %d, %s: %w", line, header[column], err)
			}
		}
	}
}

// fieldPaths returns the index path of each column's field, or nil where the
// struct has none. The fields of embedded structs count.
func fieldPaths(row reflect.Type, header []string) [][]int {
	paths := make([][]int, len(header))
	for _, field := range reflect.VisibleFields(row) {
		name, _, _ := strings.Cut(field.Tag.Get("csv"), ",")
		if column := slices.Index(header, name); column >= 0 {
			paths[column] = field.Index
		}
	}
	return paths
}

func set(field reflect.Value, cell string) error {
	if text, ok := field.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return text.UnmarshalText([]byte(cell))
	}
	switch {
	case field.Kind() == reflect.String:
		field.SetString(cell)
		return nil
	case field.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(cell)
		field.SetBool(value)
		return err
	case field.CanInt():
		value, err := strconv.ParseInt(cell, 10, field.Type().Bits())
		field.SetInt(value)
		return err
	case field.CanFloat():
		value, err := strconv.ParseFloat(cell, 64)
		field.SetFloat(value)
		return err
	}
	return fmt.Errorf("a cell cannot fill a %s", field.Type())
}
