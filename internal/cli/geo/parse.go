package geo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/view"
)

// parseNumber takes a point or a comma as the decimal mark.
func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		value, err = strconv.ParseFloat(strings.Replace(strings.Replace(text, ",", ".", 1), "−", "-", 1), 64)
	}
	// Go also reads Inf, NaN and hexadecimal, which all have a letter past E.
	return value, err == nil && !slices.ContainsFunc(view.Bytes(text), func(c byte) bool { return c|0x20 > 'e' && c < 0x80 })
}

// parseDegrees reads such as -33.86, -33,86 and 33.86° S. The letters are those of
// the positive and the negative half of the axis.
func parseDegrees(axis, letters, text string) (float64, error) {
	text = strings.TrimSpace(text)
	if value, ok := parseNumber(text); ok {
		return value, nil
	}
	digits, sign := strings.ToUpper(text), 1.0
	if unsigned := strings.Trim(digits, letters); len(unsigned) == len(digits)-1 && !strings.ContainsAny(digits, "-−") {
		if strings.Contains(digits, letters[1:]) {
			sign = -1
		}
		digits = unsigned
	}
	value, ok := parseNumber(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(digits), "°")))
	if !ok {
		return 0, fmt.Errorf("%s %.40q is not a number of degrees, such as -33.86", axis, text)
	}
	return sign * value, nil
}

func parsePoint(lat, lon string) (p geohash.Point, err error) {
	var lonErr error
	p.Lat, err = parseDegrees("latitude", "NS", lat)
	p.Lon, lonErr = parseDegrees("longitude", "EW", lon)
	return p, cmp.Or(err, lonErr, p.Validate())
}

// splitCoordinates cuts a flag's value into as many parts as its form has.
func splitCoordinates(text, form string) ([]string, error) {
	want := strings.Count(form, ",") + 1
	for _, parts := range [][]string{strings.Split(text, ";"), strings.Split(text, ","), strings.Split(text, ", "), strings.Fields(text)} {
		if len(parts) == want {
			return parts, nil
		}
	}
	return nil, fmt.Errorf("%.80q is not of the form %s; with decimal commas, put semicolons between", strings.TrimSpace(text), form)
}

func parseLatLon(text string) (geohash.Point, error) {
	parts, err := splitCoordinates(text, "LAT,LON")
	if err != nil {
		return geohash.Point{}, err
	}
	return parsePoint(parts[0], parts[1])
}

func parseBox(text string) (geohash.Box, error) {
	parts, err := splitCoordinates(text, "SOUTH,WEST,NORTH,EAST")
	if err != nil {
		return geohash.Box{}, err
	}
	low, lowErr := parsePoint(parts[0], parts[1])
	high, highErr := parsePoint(parts[2], parts[3])
	box := geohash.Box{South: low.Lat, West: low.Lon, North: high.Lat, East: high.Lon}
	return box, cmp.Or(lowErr, highErr, box.Validate())
}

// parseDistance returns metres.
func parseDistance(text string) (float64, error) {
	text = strings.TrimSpace(text)
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	unit := map[string]float64{"m": 1, "km": 1000, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344, "nmi": 1852}[strings.ToLower(text[len(digits):])]
	digits = strings.TrimSpace(digits)
	value, ok := parseNumber(digits)
	whole, fraction, _ := strings.Cut(digits, ",")
	switch {
	case !ok || value < 0:
		return 0, command.Usagef("%.40q is not a distance, such as 10km", text)
	case unit == 0:
		return 0, command.Usagef("the distance %.40q needs a unit: m, km, ft, yd, mi or nmi", text)
	case len(fraction) == 3 && whole != "0":
		return 0, command.Usagef("the comma in %q could mark thousands or decimals; leave it out or use a point", text)
	}
	return value * unit, nil
}

// appendDegrees appends each number and a tab.
func appendDegrees(row []byte, degrees ...float64) []byte {
	for _, d := range degrees {
		row = append(strconv.AppendFloat(row, d, 'f', -1, 64), '\t')
	}
	return row
}
