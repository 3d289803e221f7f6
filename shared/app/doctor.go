package app

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Report prints the doctor's findings as they are made.
type Report struct {
	w      io.Writer
	failed bool
}

// OK reports a check that passed.
func (r *Report) OK(check, format string, args ...any) {
	r.print("ok", check, fmt.Sprintf(format, args...), "")
}

// Warn reports something that works but deserves a look.
func (r *Report) Warn(check, finding, fix string) { r.print("warn", check, finding, fix) }

// Fail reports a failed check, with the hint of err as its fix.
func (r *Report) Fail(check string, err error) {
	r.failed = true
	e := fault.From(err)
	r.print("FAIL", check, e.Message, e.Hint)
}

// Check reports err if there is one, else the finding, and returns whether the
// check passed: later checks often make no sense after a failure.
func (r *Report) Check(check, finding string, err error) bool {
	if err != nil {
		r.Fail(check, err)
		return false
	}
	r.OK(check, "%s", finding)
	return true
}

func (r *Report) print(verdict, check, finding, fix string) {
	fmt.Fprintf(r.w, "%-4s  %s: %s\n", verdict, check, finding)
	if fix != "" {
		fmt.Fprintf(r.w, "      Fix: %s\n", fix)
	}
}

func (p *program[S]) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the configuration and access, and say how to fix each failure", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r := &Report{w: Stdout(cmd)}
			s, err := p.server()
			fmt.Fprintln(r.w, p.Name, Version())
			if err := p.printSettings(r.w); err != nil {
				return err
			}
			if err != nil {
				r.Fail("configuration", err)
				return errReported
			}
			r.OK("configuration", "%d tools", len(s.Listed()))
			if p.Doctor(cmd.Context(), p.env, r); r.failed {
				return errReported
			}
			return nil
		},
	}
}

func (p *program[S]) printSettings(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, s := range p.settings.Settings {
		if s.Value != "" {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", s.Name(), s.Source, fault.HideUserinfo(s.Value))
		}
	}
	if p.env.ReadOnly {
		fmt.Fprintf(w, "  --read-only\tflag\ttrue\n")
	}
	return w.Flush()
}
