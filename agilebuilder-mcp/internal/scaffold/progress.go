package scaffold

import (
	"context"
	"sync"
	"time"

	"example.invalid/agile-mcp.git/shared/tool"
)

// progress reports each step, and repeats the current one while it lasts,
// since some clients give up on a call that stays silent.
type progress struct {
	ctx   context.Context
	timer *time.Timer

	mu      sync.Mutex
	count   int
	current string // empty once stopped
}

const heartbeat = 2 * time.Second

func startProgress(ctx context.Context) *progress {
	p := &progress{ctx: ctx}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.report()
	})
	return p
}

func (p *progress) step(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = name
	p.report()
}

func (p *progress) report() {
	if p.current == "" {
		p.timer.Stop()
		return
	}
	p.count++
	tool.Progress(p.ctx, p.count, 0, p.current)
	p.timer.Reset(heartbeat)
}

func (p *progress) stop() { p.step("") }
