package cloud

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	// readTimeout grows with each attempt, so that a hung call costs little and a slow network still gets through.
	readTimeout  = 5 * time.Second
	writeTimeout = 15 * time.Second
	// unreachableFor is how long an endpoint that has never answered is tried. It is usually a wrong region or address.
	unreachableFor = 10 * time.Second
)

// operation is a method of an SDK client.
type operation[In, Out, Opts any] func(context.Context, *In, ...func(*Opts)) (*Out, error)

// policy says which failures of a call are tried again.
type policy int

const (
	// briefly gives up after a few attempts.
	briefly policy = iota
	// patiently goes on until the context ends. The call must be safe to repeat.
	patiently
	// carefully is patiently for a write that must not happen twice: an ambiguous failure goes back to the caller.
	carefully
)

// call makes one SDK call under the account's rate limits and a timeout, and repeats it as the policy allows.
func call[In, Out, Opts any](
	ctx context.Context, c *Client, how policy, action string, op operation[In, Out, Opts], in *In, opts ...func(*Opts),
) (*Out, error) {
	began, refreshed := c.Clock.Now(), false
	failed := &Error{Action: action, Kind: Throttled, Message: "no time was left for the call"}
	for attempt := 1; ; attempt++ {
		if c.pace.wait(ctx, action) != nil {
			return nil, failed
		}
		callCtx, cancel := c.Clock.WithTimeout(ctx, timeoutOf(action, attempt))
		out, err := op(callCtx, in, opts...)
		cancel()
		if err == nil {
			c.pace.answered.Store(true)
			return out, nil
		}
		failed = classify(action, err)
		if cache, ok := c.config.Credentials.(*aws.CredentialsCache); ok && failed.Kind == Expired && !refreshed {
			// AWS's clock decides when credentials expire, and ours may be behind it.
			cache.Invalidate()
			refreshed = true
			continue
		}
		neverThere := failed.Kind == Unreachable && !c.pace.answered.Load() && c.Clock.Since(began) >= unreachableFor
		if !failed.Passing() || neverThere || ctx.Err() != nil ||
			how == briefly && attempt >= c.MaxAttempts || how == carefully && failed.Kind == Ambiguous {
			return nil, failed
		}
		if how != briefly && attempt > 1 && c.Retrying != nil {
			c.Retrying(failed)
		}
		if c.pace.backOff(ctx, failed, attempt) != nil {
			return nil, failed
		}
	}
}

func timeoutOf(action string, attempt int) time.Duration {
	switch action {
	case "ecs:RegisterTaskDefinition", "ecs:UpdateService", "ecs:RunTask", "codedeploy:CreateDeployment":
		return writeTimeout
	default:
		return time.Duration(min(attempt, 3)) * readTimeout
	}
}
