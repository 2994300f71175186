package rollout

import "slices"

// PastDeployment is an entry of a service's history.
type PastDeployment struct {
	Deployment
	Succeeded bool
}

// LastGood returns the newest revision, other than current, that ECS deployed in full. History is newest first.
// ECS calls a release successful even if it broke a minute later, so one that was left for an earlier revision is passed over.
func LastGood(history []PastDeployment, current string) (string, bool) {
	var succeeded []string
	for _, d := range history {
		if d.Succeeded && d.Revision != "" {
			succeeded = append(succeeded, d.Revision)
		}
	}
	succeeded = slices.Compact(succeeded)
	for i, revision := range succeeded {
		abandoned := i > 0 && slices.Contains(succeeded[i+1:], succeeded[i-1])
		if revision != current && !abandoned {
			return revision, true
		}
	}
	return "", false
}

// Current returns the id of the deployment that someone who asks "how is the release going?" means.
// While ECS is rolling back, that is the one that failed, not the PRIMARY that replaces it.
func (s Service) Current() string {
	primary, _ := s.Primary()
	newest, _ := s.Newest()
	if s.ByCodeDeploy() {
		return newest.ID
	}
	if !primary.RollingBack() || s.Completed(primary) {
		return primary.ID
	}
	for _, e := range slices.Backward(s.Events) {
		if id := e.FailedDeployment(); id != "" {
			return id
		}
	}
	return newest.ID
}

// RestoredLately reports whether the last thing that happened to the service was a rollback, now complete.
func (s Service) RestoredLately() bool {
	primary, _ := s.Primary()
	return s.Completed(primary) && slices.ContainsFunc(s.Events, func(e Event) bool { return e.RollsBack() && e.At.After(primary.Created) })
}
