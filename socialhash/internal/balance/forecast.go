package balance

import "slices"

// Forecast returns the loads of the next period. Each is the latest or the moving average,
// whichever is higher, plus the rise in a period if there is a steady one. So it follows a
// rise at once and a fall slowly, which keeps a load that comes and goes from moving groups
// to and fro.
func Forecast(history [][]float64, dimensions int) []float64 {
	const trendPeriods = 5
	forecast := make([]float64, dimensions)
	if len(history) == 0 {
		return forecast
	}
	for d := range forecast {
		average := history[0][d]
		var rises []float64
		for i := 1; i < len(history); i++ {
			average += (history[i][d] - average) / 3
			if i >= len(history)-trendPeriods {
				rises = append(rises, history[i][d]-history[i-1][d])
			}
		}
		forecast[d] = max(average, history[len(history)-1][d])
		if slices.Sort(rises); len(rises) >= 2 { // the median takes no step for a trend
			forecast[d] += max(0, rises[(len(rises)-1)/2])
		}
	}
	return forecast
}
