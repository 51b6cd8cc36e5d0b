package geo

import (
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-33.86,151.21", "33,8° S;1E", "1,2,3,4", "1.5 km"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parseLatLon(text); err == nil {
			testenv.Equal(t, "read again", testenv.Must(parseLatLon(string(appendDegrees(nil, p.Lat, p.Lon)))), p)
		}
		if box, err := parseBox(text); err == nil {
			testenv.OK(t, box.Validate())
		}
		if metres, err := parseDistance(text); err == nil {
			testenv.Equal(t, "not negative", metres >= 0, true)
		}
	})
}
