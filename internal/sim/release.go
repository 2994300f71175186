package sim

import (
	"encoding/json"
	"strings"
	"time"
)

const (
	releaseRunning   = "InProgress"
	releaseReady     = "Ready"
	releaseSucceeded = "Succeeded"
	releaseFailed    = "Failed"
	releaseStopped   = "Stopped"

	// installLimit is how long CodeDeploy waits for a replacement task set.
	installLimit = time.Hour
)

// release is a CodeDeploy deployment.
type release struct {
	releaseOptions
	id                string
	service           *service
	status            string
	created, finished instant
	problem           *releaseError
	rollback          releaseLinks
	continued         bool
	terminating       bool
}

// releaseOptions are what CreateDeployment may set.
type releaseOptions struct {
	configName  string
	description string
	revision    json.RawMessage
	routing     routing
}

type releaseError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type releaseLinks struct {
	RollbackID string `json:"rollbackDeploymentId,omitempty"`
	TriggerID  string `json:"rollbackTriggeringDeploymentId,omitempty"`
	Message    string `json:"rollbackMessage,omitempty"`
}

func (s *service) activeRelease() *release {
	return find(s.releases, func(r *release) bool { return r.finished == notYet })
}

func (s *service) openRelease(options releaseOptions) *release {
	r := &release{releaseOptions: options, id: "d-" + s.dice.code(9), service: s, status: releaseRunning, created: s.account.now, finished: notYet}
	s.releases = append(s.releases, r)
	return r
}

func (s *service) closeRelease(status string, problem *releaseError) {
	if r := s.activeRelease(); r != nil {
		r.status, r.problem, r.finished = status, problem, s.account.now
	}
}

// startRelease opens a deployment, whose task set appears a moment later.
func (s *service) startRelease(def *definition, by Author, options releaseOptions) *release {
	r := s.openRelease(options)
	r.status = "Created"
	created := s.account.callerTime(r.created)
	s.account.in(reaction, func() {
		if r.finished != notYet || s.status != active {
			return
		}
		r.status = releaseRunning
		d := s.deploy(def, by)
		d.truth.CodeDeployID, d.truth.Created = r.id, created
		d.beside, d.spares, d.plan = true, notYet, s.releasePlan(d, r)
	})
	return r
}

func (s *service) releasePlan(d *deployment, r *release) []step {
	group := s.CodeDeploy
	install := s.scaleUp(d, 100)
	install.begin = func() {
		d.launching = true
		s.duringStep(d, installLimit, func() {
			s.failRelease(releaseFailed, "timeout", group.AutoRollback,
				releaseError{"TIMEOUT", "The deployment timed out while waiting for the replacement task set to become healthy."})
		})
	}
	plan := []step{install}
	if wait := fromMinutes(minutes(group.ReadyWait)); wait > 0 {
		plan = append(plan, step{
			begin: func() {
				r.status = releaseReady
				s.duringStep(d, wait, func() {
					s.failRelease(releaseStopped, "timeout", group.AutoRollback,
						releaseError{"TIMEOUT", "The deployment timed out while waiting for traffic to be rerouted."})
				})
			},
			until: func() bool { return r.continued },
		}, step{begin: func() { r.status = releaseRunning }})
	}
	return append(append(plan, s.shifts(d, r.routing.linear, r.routing.canary)...),
		step{begin: func() { r.terminating = true }, wait: fromMinutes(minutes(group.TerminationWait))}, s.terminateOthers(d))
}

// terminateOthers ends a deployment or a rollback. Once traffic has moved, CodeDeploy no longer waits for health.
func (s *service) terminateOthers(d *deployment) step {
	return step{
		begin: func() { d.launching, d.spares, d.evicts = true, -notYet, true },
		until: func() bool { return len(s.deployments) == 1 },
	}
}

func (s *service) alarmRelease(firing []string) {
	s.failRelease(releaseStopped, "alarm", s.CodeDeploy.AutoRollback, releaseError{"ALARM_ACTIVE",
		"One or more alarms have been activated according to the Amazon CloudWatch metrics you selected, and the " +
			"affected deployments have been stopped. Activated alarms: <" + strings.Join(firing, ", ") + ">"})
}

func (s *service) stopRelease(cause string, rollback bool) {
	s.failRelease(releaseStopped, cause, rollback, releaseError{"MANUAL_STOP", "The deployment was stopped by a user."})
}

// failRelease ends the active deployment. A rollback is a deployment of its own, which restores the original task set.
func (s *service) failRelease(status, cause string, rollback bool, problem releaseError) {
	r := s.activeRelease()
	if r == nil {
		return
	}
	s.closeRelease(status, &problem)
	if s.primary.truth.CodeDeployID != r.id {
		return // it had no task set of its own
	}
	why := otherFailure(cause, "")
	why.rollback = rollback
	s.fail(why)
	if s.primary.rollingBack {
		s.primary.plan = []step{s.terminateOthers(s.primary)}
		undo := s.openRelease(s.releaseDefaults())
		message := "Deployment " + undo.id + " is triggered to roll back deployment " + r.id + "."
		r.rollback, undo.rollback = releaseLinks{RollbackID: undo.id, Message: message}, releaseLinks{TriggerID: r.id, Message: message}
	}
}
