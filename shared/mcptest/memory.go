package mcptest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// PeakMB returns the most memory that a process has had resident. It needs Linux.
func PeakMB(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, err = fmt.Sscan(rest, &kB)
	return kB / 1024, err
}

// ReportPeakMemory adds the server's peak to a benchmark, where the system tells it.
func (c *Client) ReportPeakMemory(b *testing.B) {
	if mb, err := PeakMB(c.Process.Pid); err == nil {
		b.ReportMetric(mb, "peak-MB")
	}
}
