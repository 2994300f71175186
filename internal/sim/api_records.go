package sim

import (
	"path"
	"slices"
)

type listRecordsIn struct {
	inCluster
	paging
	Service   string   `json:"service"`
	Status    []string `json:"status"`
	CreatedAt struct {
		Before epoch `json:"before"`
		After  epoch `json:"after"`
	} `json:"createdAt"`
}

type listedRecord struct {
	recordBrief
	TargetARN string `json:"targetServiceRevisionArn"`
}

type listRecordsOut struct {
	Records   []listedRecord `json:"serviceDeployments"`
	NextToken string         `json:"nextToken,omitempty"`
}

func listServiceDeployments(a *Account, r *request, in listRecordsIn) (out listRecordsOut, problem *apiError) {
	if in.Cluster == "" && in.Service == ServiceARN(lastPart(in.Service)) {
		in.Cluster = Cluster
	}
	_, view, problem := a.findService(r, in.inCluster, in.Service)
	if problem != nil {
		return out, problem
	}
	var records []listedRecord
	for _, record := range slices.Backward(view.records) {
		inTime := record.CreatedAt > in.CreatedAt.After && (in.CreatedAt.Before == 0 || record.CreatedAt < in.CreatedAt.Before)
		if inTime && (len(in.Status) == 0 || slices.Contains(in.Status, record.Status)) {
			records = append(records, listedRecord{record.recordBrief, record.Target.ARN})
		}
	}
	out.Records, out.NextToken, problem = page(a, r, in.paging, 20, records)
	return out, problem
}

// owner is the service in the ARN of one of its deployments or revisions.
func (a *Account) owner(arn string) *service { return a.named(path.Base(path.Dir(arn))) }

type describeRecordsIn struct {
	ARNs []string `json:"serviceDeploymentArns"`
}

type describeRecordsOut struct {
	Records  []*recordOut `json:"serviceDeployments"`
	Failures []apiFailure `json:"failures"`
}

func describeServiceDeployments(a *Account, r *request, in describeRecordsIn) (out describeRecordsOut, _ *apiError) {
	out.Records, out.Failures = describeEach(a, r, in.ARNs, "service-deployment", func(arn string) *recordOut {
		if s := a.owner(arn); s != nil {
			if view := s.viewAt(r.at); view != nil {
				return find(view.records, func(record *recordOut) bool { return record.ARN == arn })
			}
		}
		return nil
	})
	return out, checkBatch("serviceDeploymentArns", in.ARNs, 20)
}

type describeRevisionsIn struct {
	ARNs []string `json:"serviceRevisionArns"`
}

type describeRevisionsOut struct {
	Revisions []*serviceRevisionOut `json:"serviceRevisions"`
	Failures  []apiFailure          `json:"failures"`
}

type serviceRevisionOut struct {
	ARN        string `json:"serviceRevisionArn"`
	ServiceARN string `json:"serviceArn"`
	ClusterARN string `json:"clusterArn"`
	revisionOut
	Balancers  []balancerOut    `json:"loadBalancers"`
	Registries []registryOut    `json:"serviceRegistries"`
	Images     []containerImage `json:"containerImages"`
	Resolved   struct {
		Balancers []resolvedBalancer `json:"loadBalancers"`
	} `json:"resolvedConfiguration,omitzero"`
}

type containerImage struct {
	Container string `json:"containerName"`
	Image     string `json:"image"`
}

type resolvedBalancer struct {
	GroupARN string `json:"targetGroupArn"`
	Rule     string `json:"productionListenerRule"`
}

func describeServiceRevisions(a *Account, r *request, in describeRevisionsIn) (out describeRevisionsOut, _ *apiError) {
	out.Revisions, out.Failures = describeEach(a, r, in.ARNs, "service-revision", func(arn string) *serviceRevisionOut {
		s := a.owner(arn)
		if s == nil || s.usesTaskSets() {
			return nil
		}
		d := find(s.history, func(d *deployment) bool { return d.created <= r.at && d.revisionARN(s) == arn })
		if d == nil {
			return nil
		}
		revision := &serviceRevisionOut{
			ARN: arn, ServiceARN: s.arn, ClusterARN: clusterARN, revisionOut: s.describeRevision(d),
			Balancers: s.balancers(), Registries: s.registries(),
		}
		for _, c := range d.definition.Containers {
			revision.Images = append(revision.Images, containerImage{c.Name, c.Image})
		}
		for _, g := range d.groups[:len(s.groups[1])] {
			revision.Resolved.Balancers = append(revision.Resolved.Balancers, resolvedBalancer{g.arn, g.listenerRule()})
		}
		return revision
	})
	return out, checkBatch("serviceRevisionArns", in.ARNs, 20)
}

type recordRef struct {
	ARN string `json:"serviceDeploymentArn"`
}

// findOngoing gives a service deployment that can still be steered.
func (a *Account) findOngoing(ref recordRef) (*service, *record, *apiError) {
	var found *record
	s := a.owner(ref.ARN)
	if s != nil {
		found = find(s.records, func(r *record) bool { return r.arn == ref.ARN })
	}
	switch {
	case found == nil:
		return nil, nil, badRequest("ServiceDeploymentNotFoundException", "The service deployment was not found.")
	case !found.ongoing():
		return nil, nil, badRequest("ConflictException", "The service deployment has already ended with the status "+found.status+".")
	default:
		return s, found, nil
	}
}

type stopRecordIn struct {
	recordRef
	StopType string `json:"stopType"`
}

func stopServiceDeployment(a *Account, _ *request, in stopRecordIn) (recordRef, *apiError) {
	s, record, problem := a.findOngoing(in.recordRef)
	switch {
	case problem != nil:
	case in.StopType != rollbackAction:
		problem = invalidParameter("The only supported stopType is ROLLBACK.")
	case record.status == pending || record.status == inProgress:
		s.requestRollback(string(ByCaller))
	}
	return in.recordRef, problem
}

type continueRecordIn struct {
	recordRef
	HookID string `json:"hookId"`
	Action string `json:"action"`
}

func continueServiceDeployment(a *Account, _ *request, in continueRecordIn) (recordRef, *apiError) {
	s, record, problem := a.findOngoing(in.recordRef)
	switch {
	case problem != nil:
	case record.pausedAt() == nil || record.pausedAt().ID != in.HookID:
		problem = invalidParameter("The service deployment is not awaiting action on the hook " + in.HookID + ".")
	default:
		s.answerHook(record.pausedAt(), in.Action == rollbackAction)
	}
	return in.recordRef, problem
}
