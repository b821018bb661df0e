// Package sheet reads CSV files as people and spreadsheets save them, and
// writes CSV that a spreadsheet will not run as formulas.
//
// [Read] takes a whole file, and [Columns.Open] streams a large one. They accept
// a byte-order mark or UTF-16, any line ending, commas, semicolons or tabs, title
// rows, empty rows, # comments, headers in any letter case and spacing, and numbers
// with decimal commas or grouped thousands. A number that could mean two things is
// an error, never a guess.
package sheet
