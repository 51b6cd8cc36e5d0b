// Command bench runs hashloom and its peers in turn, on the same inputs, and
// prints each ratio beside its target.
//
//	GOWORK=off go run . [-toy] [-rows REGEXP] [-cpu PATH] [-profile FILE] [AREA...]
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"

	"github.com/hashloom/hashloom/bench/clusterbench"
	"github.com/hashloom/hashloom/bench/filterbench"
	"github.com/hashloom/hashloom/bench/geobench"
	"github.com/hashloom/hashloom/bench/growthbench"
	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/bench/placebench"
	"github.com/hashloom/hashloom/bench/rollingbench"
	"github.com/hashloom/hashloom/bench/similarbench"
	"github.com/hashloom/hashloom/bench/socialbench"
	"github.com/hashloom/hashloom/internal/cpu"
)

var areas = map[string]func(*harness.Suite){
	"calls":     growthbench.Calls,
	"commands":  growthbench.Commands,
	"geo":       geobench.Geo,
	"filter":    filterbench.Filter,
	"hashtable": filterbench.Hashtable,
	"cluster":   clusterbench.Cluster,
	"placement": placebench.Placement,
	"profiles":  placebench.Profiles,
	"rolling":   rollingbench.Rolling,
	"similar":   similarbench.Similar,
	"social":    socialbench.Social,
}

var paths = map[string]cpu.Path{"plain": cpu.Plain, "avx2": cpu.AVX2, "avx512": cpu.AVX512}

// hiddenFeatures makes the programs that a benchmark starts take the same path.
var hiddenFeatures = map[cpu.Path]string{cpu.Plain: "cpu.avx512f=off,cpu.avx2=off", cpu.AVX2: "cpu.avx512f=off"}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	toy := flag.Bool("toy", false, "run every row once on tiny inputs, to check that it works")
	pattern := flag.String("rows", "", "run only the rows that match this `regexp`")
	pathName := flag.String("cpu", "", "run hashloom's kernels on this `path`: plain, avx2 or avx512")
	profile := flag.String("profile", "", "write a CPU profile of this process to `file`")
	flag.Parse()

	if *profile != "" {
		harness.Check(pprof.StartCPUProfile(harness.Must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}

	rows, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	if *pathName != "" {
		path, known := paths[*pathName]
		if !known || path > cpu.Active {
			return fmt.Errorf("this CPU has no path %q; its best is %s", *pathName, cpu.Active)
		}
		cpu.Active = path
		if err := os.Setenv("GODEBUG", hiddenFeatures[path]); err != nil {
			return err
		}
	}
	all := slices.Sorted(maps.Keys(areas))
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = all
	}

	fmt.Printf("%s %s/%s, %d cores, kernels: %s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), cpu.Active)
	suite := harness.NewSuite(os.Stdout, rows, *toy)
	defer suite.Close()
	for _, name := range chosen {
		area, known := areas[name]
		if !known {
			return fmt.Errorf("unknown area %q; choose from %v", name, all)
		}
		suite.Heading(name)
		area(suite)
	}
	return nil
}
