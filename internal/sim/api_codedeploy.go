package sim

import (
	"cmp"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"
)

type releaseRef struct {
	ID string `json:"deploymentId"`
}

type createReleaseIn struct {
	groupRef
	deploymentConfigRef
	Description string          `json:"description"`
	Revision    json.RawMessage `json:"revision"`
}

func createDeployment(a *Account, r *request, in createReleaseIn) (out releaseRef, _ *apiError) {
	s, problem := a.findDeploymentGroup(in.groupRef)
	problem = cmp.Or(a.authorise(r, "codedeploy:GetDeploymentConfig"), a.authorise(r, "codedeploy:RegisterApplicationRevision"), problem)
	if problem != nil {
		return out, problem
	}
	options := releaseOptions{configName: cmp.Or(in.Name, s.releaseDefaults().configName), description: in.Description, revision: in.Revision}
	if options.routing, problem = routingOf(options.configName); problem != nil {
		return out, problem
	}
	content, problem := appSpecIn(in.Revision)
	if problem != nil {
		return out, problem
	}
	if busy := s.activeRelease(); busy != nil {
		return out, badRequest("DeploymentLimitExceededException",
			"The Deployment Group '"+in.Group+"' already has an active Deployment '"+busy.id+"'")
	}
	a.noteUpdate()
	// CodeDeploy accepts any AppSpec, and fails the deployment if it cannot use it.
	def, unusable := s.readAppSpec(content)
	if unusable != nil {
		out.ID = s.openRelease(options).id
		s.closeRelease(releaseFailed, unusable)
		return out, nil
	}
	return releaseRef{s.startRelease(def, ByCaller, options).id}, nil
}

func appSpecIn(revision json.RawMessage) (string, *apiError) {
	type inline struct {
		Content string `json:"content"`
		SHA256  string `json:"sha256"`
	}
	var in struct {
		AppSpec *inline `json:"appSpecContent"`
		String  *inline `json:"string"`
	}
	err := json.Unmarshal(revision, &in)
	switch spec := cmp.Or(in.AppSpec, in.String); {
	case err != nil || spec == nil:
		return "", badRequest("RevisionRequiredException", "A revision with AppSpec content must be specified.")
	case spec.SHA256 != "" && spec.SHA256 != sha256Hex(spec.Content):
		return "", badRequest("InvalidRevisionException", "The SHA-256 of the AppSpec content does not match.")
	default:
		return spec.Content, nil
	}
}

// appSpec is decoded as JSON, whose keys match whatever their case.
type appSpec struct {
	Resources []map[string]struct {
		Properties struct {
			TaskDefinition   string
			LoadBalancerInfo struct{ ContainerName string }
		}
	}
}

func (s *service) readAppSpec(content string) (*definition, *releaseError) {
	var tree any // YAML of unknown shape, on its way to JSON
	var spec appSpec
	yamlErr := yaml.Unmarshal([]byte(content), &tree)
	text, err := json.Marshal(tree)
	if cmp.Or(yamlErr, err, json.Unmarshal(text, &spec)) != nil || len(spec.Resources) != 1 || len(spec.Resources[0]) != 1 {
		return nil, &releaseError{"INVALID_REVISION", "The AppSpec file must name exactly one ECS service under Resources."}
	}
	properties := spec.Resources[0][sortedKeys(spec.Resources[0])[0]].Properties
	if properties.TaskDefinition == "" || properties.LoadBalancerInfo.ContainerName == "" {
		return nil, &releaseError{"INVALID_REVISION", "The AppSpec file must give a TaskDefinition and LoadBalancerInfo."}
	}
	def, problem := s.definitionFor(properties.TaskDefinition)
	if name := properties.LoadBalancerInfo.ContainerName; problem == nil && def.indexOf(name) < 0 {
		problem = invalidParameter(noSuchContainer(name))
	}
	if problem != nil {
		return nil, &releaseError{"ECS_UPDATE_ERROR", "The ECS service cannot be updated due to an unexpected error: " + problem.message}
	}
	return def, nil
}

func (a *Account) findRelease(id string) (*release, *apiError) {
	for _, s := range a.services {
		if r := find(s.releases, func(r *release) bool { return r.id == id }); r != nil {
			return r, nil
		}
	}
	return nil, badRequest("DeploymentDoesNotExistException", "The deployment "+id+" could not be found")
}

type releaseOut struct {
	releaseRef
	groupSettings
	Status      string          `json:"status"`
	Creator     string          `json:"creator"`
	Description string          `json:"description,omitempty"`
	Revision    json.RawMessage `json:"revision,omitempty"`
	Created     epoch           `json:"createTime"`
	Completed   epoch           `json:"completeTime,omitempty"`
	Problem     *releaseError   `json:"errorInformation,omitempty"`
	Rollback    releaseLinks    `json:"rollbackInfo,omitzero"`
	Terminating bool            `json:"instanceTerminationWaitTimeStarted"`
}

func (r *release) describe() releaseOut {
	at := r.service.account.epoch
	return releaseOut{
		releaseRef{r.id}, r.service.groupSettings(r.configName), r.status, choose(r.rollback.TriggerID == "", "user", "codeDeployRollback"),
		r.description, r.revision, at(r.created), at(r.finished), r.problem, r.rollback, r.terminating,
	}
}

type getReleaseOut struct {
	Info releaseOut `json:"deploymentInfo"`
}

func getDeployment(a *Account, _ *request, in releaseRef) (out getReleaseOut, _ *apiError) {
	found, problem := a.findRelease(in.ID)
	if problem != nil {
		return out, problem
	}
	return getReleaseOut{found.describe()}, nil
}

type batchReleasesIn struct {
	IDs []string `json:"deploymentIds"`
}

type batchReleasesOut struct {
	Infos []releaseOut `json:"deploymentsInfo"`
}

func batchGetDeployments(a *Account, r *request, in batchReleasesIn) (out batchReleasesOut, _ *apiError) {
	if len(in.IDs) > 25 {
		return out, badRequest("BatchLimitExceededException", "At most 25 deployment ids are allowed.")
	}
	for _, id := range in.IDs {
		if found, problem := a.findRelease(id); problem == nil {
			out.Infos = append(out.Infos, found.describe())
		}
	}
	return batchReleasesOut{shuffled(a, r, out.Infos)}, nil
}

type listReleasesIn struct {
	groupRef
	paging
	Statuses []string `json:"includeOnlyStatuses"`
}

type listReleasesOut struct {
	IDs       []string `json:"deployments"`
	NextToken string   `json:"nextToken,omitempty"`
}

func listDeployments(a *Account, r *request, in listReleasesIn) (out listReleasesOut, _ *apiError) {
	s, problem := a.findDeploymentGroup(in.groupRef)
	if problem != nil {
		return out, problem
	}
	var ids []string
	for _, release := range slices.Backward(s.releases) {
		if len(in.Statuses) == 0 || slices.Contains(in.Statuses, release.status) {
			ids = append(ids, release.id)
		}
	}
	out.IDs, out.NextToken, problem = page(a, r, in.paging, 100, ids)
	return out, problem
}

type stopReleaseIn struct {
	releaseRef
	Rollback bool `json:"autoRollbackEnabled"`
}

type stopReleaseOut struct {
	Status  string `json:"status"`
	Message string `json:"statusMessage"`
}

func stopDeployment(a *Account, _ *request, in stopReleaseIn) (out stopReleaseOut, _ *apiError) {
	found, problem := a.findRelease(in.ID)
	if problem != nil {
		return out, problem
	}
	if found.finished != notYet {
		return out, badRequest("DeploymentAlreadyCompletedException", "Deployment "+in.ID+" has already completed.")
	}
	found.service.stopRelease(string(ByCaller), in.Rollback)
	return stopReleaseOut{"Pending", "Stopping the deployment."}, nil
}
