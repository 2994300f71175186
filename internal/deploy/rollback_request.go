package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/org/ecs-healthy-deploy/internal/cloud"
	"github.com/org/ecs-healthy-deploy/internal/input"
	"github.com/org/ecs-healthy-deploy/internal/report"
	"github.com/org/ecs-healthy-deploy/internal/rollout"
	"github.com/org/ecs-healthy-deploy/internal/words"
)

// standing is where our deployment stands when we are about to undo it.
type standing int

const (
	leading standing = iota
	beingUndone
	overtaken
)

// requestRollback asks for t's rollback if that is safe, and returns the deployment that will restore the service.
func (r *run) requestRollback(ctx context.Context, t *target) *rollout.Subject {
	if t.subject.Joined && r.config.Mode != input.Watch {
		r.skipRollback(t, "the update changed nothing")
		return nil
	}
	service, ours, stands, err := r.confirmOurs(ctx, t)
	if err != nil {
		r.failRollback(t, "it could not be confirmed that ours is still the newest deployment ("+err.Error()+")")
		return nil
	}
	primary, _ := service.Primary()
	revision := t.previous.Revision
	if revision == "" && (r.config.Mode == input.Watch || !t.replacedCompleted()) {
		// The deployment before ours was an attempt too, and the last good one is no longer listed.
		revision, _ = r.findGood(ctx, t, service, ours.ID)
	}
	switch {
	case stands == overtaken:
		r.skipRollback(t, "someone else's deployment of "+words.Name(primary.Revision)+" has taken over")
		return nil
	case stands == beingUndone:
		if primary.ID != ours.ID {
			revision = primary.Revision
		}
		r.requested(t, revision, "AWS is already rolling back to %s; following that.")
		return new(restoring(service, ours, revision))
	case revision != "" && r.looping(ctx, service, ours)[revision]:
		r.skipRollback(t, "there is nothing good to go back to, since "+words.Name(revision)+" was already crashing over and over")
		return nil
	case revision == "" || t.previousFailing:
		r.skipRollback(t, "there is nothing good to go back to, since no revision was serving healthily before")
		return nil
	}
	subject, end := r.sendBack(ctx, t, service, ours, revision)
	switch {
	case end != nil && (end.verdict == rollout.Invalid || end.verdict == rollout.Superseded):
		r.skipRollback(t, end.outcome().Headline)
		return nil
	case end != nil:
		r.failRollback(t, end.outcome().Headline)
		return nil
	}
	t.rollback = report.Rollback{Status: report.RollbackRequested, TaskDefinition: revision, Message: "A rollback to " + words.Name(revision) + " was requested, and not seen to its end."}
	return &subject
}

// looping returns the revisions whose tasks were crashing over and over before the given deployment. ECS may still call them complete.
func (r *run) looping(ctx context.Context, service rollout.Service, before rollout.Deployment) map[string]bool {
	ctx, cancel := r.Clock.WithTimeout(ctx, r.glance())
	defer cancel()
	// Without the tasks, ECS's word stands.
	tasks, _ := r.cloud.RecentTasks(ctx, service.Name)
	return rollout.Looping(tasks, service.Desired, before.Created)
}

// replacedCompleted reports whether ECS had completed the deployment that ours took over from.
func (t *target) replacedCompleted() bool {
	primary, _ := t.before.Primary()
	return t.before.Completed(primary)
}

func (r *run) requested(t *target, revision, format string) {
	t.rollback = report.Rollback{Status: report.RollbackRequested, TaskDefinition: revision, Message: fmt.Sprintf(format, words.Name(revision))}
	r.voice.emit(t, report.Info, t.rollback.Message)
}

func (r *run) failRollback(t *target, why string) {
	t.rollback = report.Rollback{Status: report.RollbackFailed, Message: "The rollback failed: " + why + "."}
	r.voice.emit(t, report.Bad, t.rollback.Message)
}

// confirmOurs reads the service until a reading settles where our deployment stands.
func (r *run) confirmOurs(ctx context.Context, t *target) (rollout.Service, rollout.Deployment, standing, error) {
	ours := t.subject.Deployment
	if t.entry != nil {
		ours = t.entry.Judge.Account().Deployment
	}
	undone := t.outcome != nil && t.outcome.Verdict == rollout.RolledBack
	for {
		service, err := r.cloud.Service(ctx, t.name)
		if err != nil {
			return service, ours, leading, err
		}
		if service.ByCodeDeploy() {
			return service, ours, codeDeployStanding(service, ours, undone), nil
		}
		if ours.ID == "" {
			ours = subjectOf(t.before, service, t.revision, input.Update{Force: true}).Deployment
		}
		primary, _ := service.Primary()
		switch {
		case primary.ID == ours.ID && undone:
			return service, ours, beingUndone, nil
		case primary.ID == ours.ID:
			return service, primary, leading, nil
		case primary.RollingBack() && !primary.Updated.Before(ours.Created), undone && primary.Revision == t.previous.Revision:
			return service, ours, beingUndone, nil
		case ours.ID != "" && primary.Created.After(ours.Created):
			return service, ours, overtaken, nil
		case undone, ours.ID != "" && primary.Updated.After(ours.Created) && len(service.Deployments) == 1:
			return service, ours, beingUndone, nil
		}
		// The reading is from before our update.
		if r.Clock.Sleep(ctx, min(r.config.Waiting.PollInterval, 500*time.Millisecond)) != nil {
			return service, ours, leading, errors.New("ECS did not show it")
		}
	}
}

func codeDeployStanding(service rollout.Service, ours rollout.Deployment, undone bool) standing {
	switch newest, _ := service.Newest(); {
	case ours.ID != "" && newest.Created.After(ours.Created):
		return overtaken
	case undone:
		return beingUndone
	default:
		return leading
	}
}

// restoring is the subject for a rollback that ECS or CodeDeploy carries out, under the old id or a new one.
func restoring(service rollout.Service, failed rollout.Deployment, revision string) rollout.Subject {
	return rollout.Subject{Deployment: rollout.Deployment{Revision: revision}, Replaces: []string{failed.ID}, Before: service}
}

// sendBack leaves the current deployment for the revision: by stopping it while that is allowed, else by deploying anew.
func (r *run) sendBack(ctx context.Context, t *target, service rollout.Service, current rollout.Deployment, revision string) (rollout.Subject, *ending) {
	if service.ByCodeDeploy() {
		return r.sendBackByCodeDeploy(ctx, t, service, current, revision)
	}
	// A role or an endpoint without the record leaves UpdateService, so a slow answer is not worth much of a cancel's time.
	recordCtx, cancel := r.Clock.WithTimeout(ctx, r.glance())
	record, _ := r.cloud.Record(recordCtx, service, current.ID)
	cancel()
	serving, listed := service.Serving(current.ID)
	if !listed {
		serving = t.previous
	}
	// ECS goes back to its last completed deployment, which need not be the revision that we want.
	stopLeadsThere := serving.Revision == revision && (serving.State == "COMPLETED" || serving.State == "")
	switch {
	case record.Replaced():
		return rollout.Subject{}, overtakenBySomeone()
	case record.RolledBack() && stopLeadsThere:
		r.voice.say(t, report.Info, "ECS is already rolling back to %s; following that.", words.Name(revision))
		return restoring(service, current, revision), nil
	case record.Ongoing() && stopLeadsThere:
		err := r.cloud.StopAndRollBack(ctx, record.ARN)
		if err == nil {
			r.wrote(t, "Stopped deployment %s of service %s, rolling back to %s.", current.ID, service.Name, words.Name(revision))
			return restoring(service, current, revision), nil
		}
		if failed := cloud.AsError(err); failed.Passing() {
			return rollout.Subject{}, r.writeFailed(err)
		} else if failed.Kind != cloud.Denied {
			// The deployment ended a moment ago, and how it ended decides what is safe now.
			if subject, end, settled := r.afterRefusedStop(ctx, t, service, current, revision); settled {
				return subject, end
			}
		}
	}
	if current.Revision == revision && r.config.Mode != input.Rollback {
		return rollout.Subject{}, &ending{verdict: rollout.Invalid, message: "there is nothing good to go back to, since the service ran this same revision before"}
	}
	subject, err := r.updateService(ctx, t, service, cloud.ServiceUpdate{Revision: revision, OnlyIf: func(now rollout.Service) bool {
		primary, _ := now.Primary()
		return !primary.Created.After(current.Created) || sameRevision(primary.Revision, revision)
	}})
	if errors.Is(err, cloud.ErrPrecondition) {
		return subject, overtakenBySomeone()
	}
	if err != nil {
		return subject, r.writeFailed(err)
	}
	if subject.Deployment.ID != current.ID {
		subject.Replaces = append(subject.Replaces, current.ID)
	}
	r.wrote(t, "Updated service %s back to %s%s.", service.Name, words.Name(revision), aside("deployment", subject.Deployment.ID))
	return subject, nil
}

func overtakenBySomeone() *ending {
	return &ending{verdict: rollout.Superseded, message: "someone else's deployment has taken over"}
}

// glance is how long a read that a rollback can do without may take.
func (r *run) glance() time.Duration {
	if !r.cancelled() {
		return 15 * time.Second
	}
	return time.Second
}

// afterRefusedStop looks again once ECS would not stop the deployment. If that settles nothing, an update is next.
func (r *run) afterRefusedStop(
	ctx context.Context, t *target, before rollout.Service, current rollout.Deployment, revision string,
) (subject rollout.Subject, end *ending, settled bool) {
	service, err := r.cloud.Service(ctx, t.name)
	if err != nil {
		return subject, r.writeFailed(err), true
	}
	record, _ := r.cloud.Record(ctx, service, current.ID)
	primary, _ := service.Primary()
	switch {
	case record.RolledBack() || record.StopRequested() || primary.RollingBack():
		r.voice.say(t, report.Info, "ECS is rolling back to %s; following that.", words.Name(revision))
		return restoring(before, current, revision), nil, true
	case record.Replaced() || primary.Created.After(current.Created):
		return subject, overtakenBySomeone(), true
	}
	return subject, nil, false
}

func (r *run) sendBackByCodeDeploy(ctx context.Context, t *target, service rollout.Service, current rollout.Deployment, revision string) (rollout.Subject, *ending) {
	id := current.ExternalID
	if t.subject != nil {
		id = cmp.Or(t.subject.CodeDeployID, id)
	}
	record, _ := r.cloud.CodeDeployRecord(ctx, id)
	original, _ := service.Serving(current.ID)
	if original.Revision == revision && record.Status != rollout.RecordSuccessful {
		err := r.cloud.StopCodeDeploy(ctx, id)
		if err == nil {
			r.wrote(t, "Stopped CodeDeploy deployment %s, rolling back to %s.", id, words.Name(revision))
			return restoring(service, current, revision), nil
		}
		if !cloud.IsFinishedDeployment(err) {
			return rollout.Subject{}, r.writeFailed(err)
		}
		if record, _ = r.cloud.CodeDeployRecord(ctx, id); record.RolledBack() || original.Primary && record.Status != rollout.RecordSuccessful {
			r.voice.say(t, report.Info, "The CodeDeploy deployment has ended, and leaves %s serving.", words.Name(revision))
			return restoring(service, current, revision), nil
		}
	}
	if t.group == nil {
		return rollout.Subject{}, &ending{verdict: rollout.Error, message: "going back needs a new CodeDeploy deployment, and its group was not found; set codedeploy-application and codedeploy-deployment-group"}
	}
	return r.createDeployment(ctx, t, service, revision)
}
