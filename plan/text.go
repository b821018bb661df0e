package plan

import (
	"fmt"
	"strconv"

	"github.com/ridgepoint/ridgepoint/calc"
)

func unless(omit bool, text string) string {
	if omit {
		return ""
	}
	return text
}

func numberText(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// blame puts an error beside the option that caused it.
func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return &calc.FieldError{Field: name, Message: err.Error()}
}

func blamef(name, format string, args ...any) error { return blame(name, fmt.Errorf(format, args...)) }
