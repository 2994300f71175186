package deploy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/org/ecs-healthy-deploy/internal/cloud"
	"github.com/org/ecs-healthy-deploy/internal/input"
	"github.com/org/ecs-healthy-deploy/internal/report"
	"github.com/org/ecs-healthy-deploy/internal/rollout"
	"github.com/org/ecs-healthy-deploy/internal/words"
)

const (
	// freshFor is how long a reading of the services may stand as "just before the update".
	freshFor = 3 * time.Second
	// After a lost reply we look for the deployment this many times before we send again. Sending the same
	// revision twice is harmless, but each forced update is a deployment, so that gets time to show through stale reads.
	looksBeforeResend, looksBeforeForcing = 4, 10
)

// update starts each service's deployment. One that is refused does not stop the others.
func (r *run) update(ctx context.Context) error {
	if err := r.refresh(ctx); err != nil {
		return err
	}
	for _, t := range r.services() {
		if err := r.signalled.Err(); err != nil {
			return err
		}
		if end := r.start(ctx, t); end != nil && r.signalled.Err() == nil {
			r.settle(t, end.outcome())
			r.report.Advice = end.advice
		}
	}
	return r.signalled.Err()
}

// refresh reads the services again if a migration or retries have taken a while.
func (r *run) refresh(ctx context.Context) error {
	if len(r.services()) == 0 || r.config.Migration == nil && r.Clock.Since(r.describedAt) < freshFor {
		return nil
	}
	services, err := r.cloud.Services(ctx, r.config.Services)
	if err != nil {
		return r.readFailed(err)
	}
	for i, t := range r.targets {
		if services[i].Active() {
			t.before = services[i]
			t.previous, _ = t.before.Serving("")
		}
	}
	return nil
}

// updateFor returns the settings that go to t's service.
func (r *run) updateFor(t *target) input.Update {
	u := r.config.Update
	if t.before.ByCodeDeploy() {
		// The official action ignores its own settings here, so a workflow may hold ones that were never applied.
		return input.Update{MinimumPercent: u.MinimumPercent, MaximumPercent: u.MaximumPercent, GracePeriod: u.GracePeriod}
	}
	return u
}

func (r *run) start(ctx context.Context, t *target) *ending {
	r.voice.waiting("Waiting for AWS to start the deployment.")
	if t.before.ByCodeDeploy() {
		return r.startCodeDeploy(ctx, t)
	}
	revision := t.revision
	if t.keepsRevision {
		revision = ""
	}
	// Set first, so that a cancel during the call knows that there may be a deployment.
	t.subject = &rollout.Subject{Deployment: rollout.Deployment{Revision: t.revision}, Before: t.before}
	subject, err := r.updateService(ctx, t, t.before, cloud.ServiceUpdate{Update: r.updateFor(t), Revision: revision})
	if err != nil {
		if cloud.AsError(err).Kind == cloud.Ambiguous {
			t.unanswered = true
			r.wrote(t, "Sent an update to service %s, and got no answer.", t.before.Name)
		} else {
			t.subject = nil
		}
		return r.writeFailed(err)
	}
	t.subject, t.revision = &subject, subject.Deployment.Revision
	if subject.Joined {
		r.wrote(t, "Updated service %s, which started no deployment: it is already set to %s. Judging the one it has (%s).",
			t.before.Name, words.Name(t.revision), subject.Deployment.ID)
	} else {
		r.wrote(t, "Updated service %s to %s%s.", t.before.Name, words.Name(t.revision), aside("deployment", subject.Deployment.ID))
	}
	return nil
}

func aside(label, value string) string {
	if value == "" {
		return ""
	}
	return " (" + label + " " + value + ")"
}

// updateService sends an update exactly once in effect, and returns the deployment to judge.
func (r *run) updateService(ctx context.Context, t *target, before rollout.Service, u cloud.ServiceUpdate) (rollout.Subject, error) {
	changesRevision := u.Revision != "" && !sameRevision(before.Revision, u.Revision)
	for {
		after, err := r.cloud.UpdateService(ctx, t.name, u)
		if err == nil {
			return subjectOf(before, after, u.Revision, u.Update), nil
		}
		if cloud.AsError(err).Kind != cloud.Ambiguous || ctx.Err() != nil {
			return rollout.Subject{}, err
		}
		r.voice.once(report.Warn, "UpdateService got no clear answer, so the service is read before anything is sent again.")
		// A new revision starts a deployment without force, and then a repeat cannot start a second.
		u.Force = u.Force && !changesRevision
		after, found, readErr := r.lookForDeployment(ctx, t, before, u.Force)
		if readErr != nil {
			return rollout.Subject{}, err
		}
		if found {
			return subjectOf(before, after, u.Revision, u.Update), nil
		}
		r.voice.once(report.Warn, "No new deployment has shown, so UpdateService is sent again.")
	}
}

// lookForDeployment reads the service until it shows a deployment that it did not have before.
func (r *run) lookForDeployment(ctx context.Context, t *target, before rollout.Service, forced bool) (rollout.Service, bool, error) {
	// However short the polls, a write needs a moment to show.
	looks, pause := looksBeforeResend, max(r.config.Waiting.PollInterval, 250*time.Millisecond)
	if forced {
		looks, pause = looksBeforeForcing, max(pause, min(time.Second, r.timeout/(2*looksBeforeForcing)))
	}
	for range looks {
		if err := r.Clock.Sleep(ctx, min(pause, 4*time.Second)); err != nil {
			return rollout.Service{}, false, err
		}
		service, err := r.cloud.Service(ctx, t.name)
		if _, came := cameAndWent(before, service); err != nil || came || len(newDeployments(before, service)) > 0 {
			return service, err == nil, err
		}
	}
	return rollout.Service{}, false, nil
}

// newDeployments returns those that after has and before had not. A stale reading may hold older ones too.
func newDeployments(before, after rollout.Service) []rollout.Deployment {
	newest, _ := before.Newest()
	return slices.DeleteFunc(slices.Clone(after.Deployments), func(d rollout.Deployment) bool {
		_, known := before.Deployment(d.ID)
		return known || d.Created.Before(newest.Created)
	})
}

// cameAndWent finds a deployment that was started, failed and was dropped between two readings. Only an event still shows it.
func cameAndWent(before, after rollout.Service) (rollout.Deployment, bool) {
	var since time.Time
	if len(before.Events) > 0 {
		since = before.Events[len(before.Events)-1].At
	}
	for _, e := range after.Events {
		id := e.FailedDeployment()
		_, known := before.Deployment(id)
		if _, listed := after.Deployment(id); id != "" && !known && !listed && e.At.After(since) {
			return rollout.Deployment{ID: id, Created: e.At}, true
		}
	}
	return rollout.Deployment{}, false
}

// sameRevision reports whether arn is the revision named by an ARN, family:revision, or a bare family.
func sameRevision(arn, name string) bool {
	return words.Name(arn) == words.Name(name) || familyOf(arn) == name
}

// subjectOf picks our deployment out of the service as it was after the update.
func subjectOf(before, after rollout.Service, revision string, u input.Update) rollout.Subject {
	subject := rollout.Subject{Before: before}
	if u.DesiredCount != nil {
		subject.Desired = new(int(*u.DesiredCount))
	}
	wanted := cmp.Or(revision, before.Revision)
	for _, d := range newDeployments(before, after) {
		if sameRevision(d.Revision, wanted) && !d.RollingBack() && (subject.Deployment.ID == "" || d.Primary) {
			subject.Deployment = d
		}
	}
	primary, _ := after.Primary()
	switch gone, came := cameAndWent(before, after); {
	case subject.Deployment.ID != "":
	case came:
		subject.Deployment, subject.Deployment.Revision = gone, wanted
	case sameRevision(primary.Revision, wanted) && !u.Force:
		subject.Deployment, subject.Joined = primary, true
	default:
		// Ours is not visible yet, or someone else's came first. The judge tells which.
		subject.Deployment.Revision = wanted
		for _, d := range before.Deployments {
			subject.Replaces = append(subject.Replaces, d.ID)
		}
	}
	return subject
}
