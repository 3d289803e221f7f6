package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"example.invalid/agile-mcp.git/shared/mcptest"
)

// BenchmarkLargeBoard times calls over stdio, after a first that parses the
// board. Node's figures are for its library alone, without a server around it.
func BenchmarkLargeBoard(b *testing.B) {
	for _, tasks := range []int{1_000, 10_000} {
		for _, job := range []struct {
			tool   string
			linked bool
			args   func(i int) string
		}{
			{"get_task", false, func(i int) string { return fmt.Sprintf(`{"id":%d}`, 1+i%tasks) }},
			{"update_task", false, func(i int) string { return fmt.Sprintf(`{"id":%d,"priority":%d}`, 1+i*7%tasks, i+10) }},
			{"claim_task", true, func(int) string { return `{"assignee":"agent"}` }},
			{"board_summary", true, func(int) string { return `{}` }},
		} {
			b.Run(fmt.Sprintf("%d/%s", tasks, job.tool), func(b *testing.B) {
				c := newFolder(b).put(".knbn", largeBoard(tasks, job.linked)).start()
				c.OK("get_task", `{"id":1}`)
				for i := 0; b.Loop(); i++ {
					r := c.OK(job.tool, job.args(i))
					if job.tool == "claim_task" {
						r.Has("claimed by") // finding none would be quicker: use -benchtime 100x
					}
				}
				c.ReportPeakMemory(b)
			})
		}
		for name, call := range map[string]string{"getTask": "getTask(path, i + 1)", "updateTask": "updateTask(path, i + 1, {priority: i + 10})"} {
			b.Run(fmt.Sprintf("%d/knbn-core %s", tasks, name), func(b *testing.B) {
				f := newFolder(b).put(".knbn", largeBoard(tasks, false))
				var ns, mb float64
				mcptest.Must(b, json.Unmarshal(node(b, `const run = i => `+call+`; run(0); const start = performance.now();
					for (let i = 1; i <= 20; i++) run(i);
					console.log(JSON.stringify([(performance.now() - start) / 20 * 1e6, process.resourceUsage().maxRSS / 1024]))`, f.path(".knbn")), &[]*float64{&ns, &mb}))
				b.ReportMetric(ns, "ns/op")
				b.ReportMetric(mb, "peak-MB")
			})
		}
	}
}
