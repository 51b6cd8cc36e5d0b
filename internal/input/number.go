package input

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Compiled on first use: plain digits never get here, and every command would
// pay at its start.
var (
	grouped = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([+-]?[1-9]\d{0,2})([,. '’_\x{a0}\x{202f}])(\d{3}(?:[,. '’_\x{a0}\x{202f}]\d{3})*)(?:[.,]0{1,2})?$`)
	})
	decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?$`) })
)

// Whole reads a whole number as people and spreadsheets write it: 1200, 1200.0,
// 1 200, 1,200,000 or 1.2E+03. It refuses 1,200 and 1.200, which have two readings.
func Whole(text string) (int64, error) { return parseWhole(text, false) }

// parseWhole takes 1,200 as 1200 if commaGroups, as in a file whose separator
// shows that its decimal mark is not the comma.
func parseWhole(text string, commaGroups bool) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return n, nil
	}
	digits := strings.Replace(text, ",", ".", 1)
	if parts := grouped().FindStringSubmatch(text); parts != nil {
		head, mark, tail := parts[1], parts[2], parts[3]
		digits = head + strings.ReplaceAll(tail, mark, "")
		if lone := text == head+mark+tail && len(tail) == 3; lone && (mark == "." || mark == "," && !commaGroups) {
			return 0, fmt.Errorf("%q could be %s or have decimals; write it in plain digits", text, digits)
		}
		if strings.ContainsAny(digits, ".,") {
			digits = ""
		}
	}
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case !decimal().MatchString(digits) || value != math.Trunc(value):
		return 0, fmt.Errorf("%.40q is not a whole number", text)
	case errors.Is(err, strconv.ErrRange) || math.Abs(value) >= 1<<53:
		return 0, fmt.Errorf("%.40q is too large", text)
	}
	return int64(value), nil
}
