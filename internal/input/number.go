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
func Whole(text string) (int64, error) { return parseWhole(text, 0) }

// parseWhole takes 1,200 as 1200 in a file separated by commas, which shows
// that its decimal mark is another.
func parseWhole(text string, separator rune) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return n, nil
	}
	digits := strings.Replace(text, ",", ".", 1)
	if parts := grouped().FindStringSubmatch(text); parts != nil {
		head, mark, tail := parts[1], parts[2], parts[3]
		digits = head + strings.ReplaceAll(tail, mark, "")
		if lone := text == head+mark+tail && len(tail) == 3; lone && (mark == "." || mark == "," && separator != ',') {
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

// parseDecimal is parseWhole for a number that may have decimals, after a point or a
// comma. 1.200 has two readings only between semicolons, where the comma is the usual mark.
func parseDecimal(text string, separator rune) (float64, error) {
	digits := text
	if last := strings.LastIndexAny(text, ".,"); last > 0 {
		head, mark, tail := text[:last], text[last:last+1], text[last+1:]
		mayGroup := len(tail) == 3 && (mark == "," || separator == ';') && grouped().MatchString(text)
		if mayGroup && (len(head) <= 3 || strings.Contains(head, mark)) {
			n, err := parseWhole(text, separator)
			return float64(n), err
		}
		if strings.Trim(head, "+-0123456789") != "" {
			if parts := grouped().FindStringSubmatch(head); parts != nil && parts[2] != mark {
				head = strings.ReplaceAll(head, parts[2], "")
			}
		}
		digits = head + "." + tail
	}
	if x, err := strconv.ParseFloat(digits, 64); err == nil {
		return x, nil
	} else if n, err := parseWhole(text, separator); err == nil {
		return float64(n), nil
	}
	return 0, fmt.Errorf("%.40q is not a number", text)
}
