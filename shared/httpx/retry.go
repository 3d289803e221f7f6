package httpx

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"example.invalid/agile-mcp.git/shared/fault"
)

const (
	firstBackoff  = 200 * time.Millisecond
	maxRetryAfter = 30 * time.Second
)

func shouldRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		_, decided := errors.AsType[*fault.Error](err)
		return !decided && !isTimeout(err) && !isTLS(err), nil
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true, nil
	}
	return false, nil
}

func backoff(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
	if resp != nil {
		if wait, ok := RetryAfter(resp.Header); ok {
			return wait
		}
	}
	ceiling := firstBackoff << attempt
	return ceiling/2 + rand.N(ceiling/2)
}

// RetryAfter returns the wait that a response asks for, capped at 30 s.
func RetryAfter(h http.Header) (time.Duration, bool) {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second)), true
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), maxRetryAfter), true
	}
	return 0, false
}
