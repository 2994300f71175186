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
