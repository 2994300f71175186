package sim

import (
	"cmp"
	"time"
)

const (
	hookAwaiting  = "AWAITING_ACTION"
	hookSucceeded = "SUCCEEDED"
)

// hookRun is one lifecycle hook of one deployment, as on the wire.
type hookRun struct {
	ID            string `json:"hookId"`
	Status        string `json:"status"`
	TargetType    string `json:"targetType"`
	TargetARN     string `json:"targetArn,omitempty"`
	ExpiresAt     epoch  `json:"expiresAt,omitempty"`
	TimeoutAction string `json:"timeoutAction,omitempty"`

	stage  string
	passed bool
}

// hooks gives a step for each of the service's hooks at a stage, unless an update has dropped them.
func (s *service) hooks(d *deployment, stage string) (steps []step) {
	for _, hook := range s.Hooks {
		if hook.Stage == stage && len(s.config.Hooks) > 0 {
			run := &hookRun{stage: stage}
			steps = append(steps, step{
				stage: stage,
				begin: func() { s.startHook(d, hook, run) },
				until: func() bool { return run.passed },
			})
		}
	}
	return steps
}

func (s *service) startHook(d *deployment, hook Hook, run *hookRun) {
	config := hook.config()
	run.ID, run.TargetType, run.TargetARN = "ecs-hook-"+s.dice.hex(16), config.TargetType, config.TargetARN
	s.record().hooks = append(s.record().hooks, run)
	if !hook.Pause {
		run.Status = inProgress
		s.duringStep(d, cmp.Or(hook.Takes, 10*time.Second), func() {
			s.finishHook(run, choose(hook.Fails, failed, hookSucceeded), !hook.Fails)
		})
		return
	}
	limit := fromMinutes(config.Timeout.Minutes)
	run.Status, run.TimeoutAction = hookAwaiting, config.Timeout.Action
	run.ExpiresAt = s.account.epoch(s.account.now + limit)
	s.duringStep(d, limit, func() { s.finishHook(run, "TIMED_OUT", hook.ContinueOnTimeout) })
}

func (s *service) finishHook(run *hookRun, status string, passed bool) {
	run.Status, run.passed = status, passed
	if !passed {
		s.fail(otherFailure("hook", run.stage+" lifecycle hook(s) failed."))
	}
	s.wake()
}

// pausedAt is the hook that the record's deployment waits at, if any.
func (r *record) pausedAt() *hookRun {
	if r.status != inProgress {
		return nil
	}
	return find(r.hooks, func(h *hookRun) bool { return h.Status == hookAwaiting })
}

func (s *service) answerHook(run *hookRun, rollback bool) {
	s.finishHook(run, choose(rollback, failed, hookSucceeded), !rollback)
}
