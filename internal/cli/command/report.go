package command

import (
	"bufio"
	"encoding/json"

	"github.com/spf13/cobra"
)

// ReportFlags say where a report goes, and in which form.
type ReportFlags struct {
	Output string
	JSON   bool
}

// Register adds -o and --json.
func (f *ReportFlags) Register(cmd *cobra.Command) {
	OutputFlag(cmd, &f.Output)
	cmd.Flags().BoolVar(&f.JSON, "json", false, "write JSON for programs")
}

// A Report has a form for people, and marshals to JSON for programs.
type Report interface {
	WriteText(w *bufio.Writer)
}

// Write writes the report as the flags ask.
func (f *ReportFlags) Write(report Report) error {
	return WriteTogether(func(outputs *Outputs) error { return f.WriteAmong(outputs, report) })
}

// WriteAmong is Write for a command with other outputs.
func (f *ReportFlags) WriteAmong(outputs *Outputs, report Report) error {
	return outputs.Write(f.Output, func(w *bufio.Writer) error {
		if !f.JSON {
			report.WriteText(w)
			return nil
		}
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(report)
	})
}

// PageFlags are [ReportFlags] for a report that is also a web page.
type PageFlags struct {
	ReportFlags
	HTML string
}

// Register adds -o, --json and --html.
func (f *PageFlags) Register(cmd *cobra.Command) {
	f.ReportFlags.Register(cmd)
	cmd.Flags().StringVar(&f.HTML, "html", "", "also write a self-contained page with charts to `FILE`")
}

// Write writes the report and the page. On standard output the page takes the report's place.
func (f *PageFlags) Write(report Report, page func(*bufio.Writer) error) error {
	return WriteTogether(func(outputs *Outputs) error {
		if f.HTML != "" {
			if err := outputs.Write(f.HTML, page); err != nil || f.HTML == "-" && f.Output == "" {
				return err
			}
		}
		return f.WriteAmong(outputs, report)
	})
}
