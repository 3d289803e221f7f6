package signin

import (
	"context"
	"sync"
	"time"
)

// fetchTimeout leaves a person time to sign in.
const fetchTimeout = 5 * time.Minute

// lease is a value, and the time until which it may be used again.
type lease struct {
	value string
	until time.Time
}

// memo fetches each key's value once, however many callers ask at a time, and
// keeps it while its lease lasts. A failure is not kept.
type memo[K comparable] struct {
	now func() time.Time

	mu      sync.Mutex
	fetches map[K]*fetch
}

type fetch struct {
	done chan struct{}
	lease
	err error
}

func (f *fetch) isOver(now time.Time) bool {
	select {
	case <-f.done:
		return f.err != nil || !now.Before(f.until)
	default:
		return false
	}
}

// get lets a fetch go on after its caller has given up: a client's timeout must
// not end a sign-in that the user is in the middle of.
func (m *memo[K]) get(ctx context.Context, key K, get func(context.Context) (lease, error)) (string, error) {
	m.mu.Lock()
	f := m.fetches[key]
	if f == nil || f.isOver(m.now()) {
		if m.fetches == nil {
			m.fetches = map[K]*fetch{}
		}
		f = &fetch{done: make(chan struct{})}
		m.fetches[key] = f
		go func() {
			defer close(f.done)
			ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
			defer cancel()
			f.lease, f.err = get(ctx)
		}()
	}
	m.mu.Unlock()
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
