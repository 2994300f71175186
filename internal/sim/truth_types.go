package sim

import (
	"encoding/json"
	"time"
)

// Truth is what really happened to a service up to now, whatever the API let callers see.
// Its times are on the caller's clock, without skew. A zero time means "not yet".
type Truth struct {
	Now         time.Time
	Settings    Settings
	Deployments []DeploymentTruth // oldest first
	Desired     []DesiredCount    // oldest first
	Tasks       []TaskTruth       // in launch order, history included
	// OneOffs and Definitions cover the whole account.
	OneOffs     []OneOffTruth
	Definitions []DefinitionTruth // in order of registration
}

// Settings are a service's current settings.
type Settings struct {
	Status     string // ACTIVE, DRAINING, INACTIVE, or empty before it is created
	Definition string // an ARN
	Primary    string // a deployment id
	Desired    int
	Percent    Percent
	Grace      time.Duration
	// Breaker and Alarms say whether each is enabled.
	Breaker, Alarms bool
	// DeploymentConfiguration is as DescribeServices shows it.
	DeploymentConfiguration json.RawMessage
	ManagedTags             bool
	PropagateTags           string
}

// Author says who started a deployment.
type Author string

// The authors of deployments.
const (
	ByCaller Author = "caller" // through the API
	ByOther  Author = "other"  // the service's creation, or a Deploy event
	ByECS    Author = "ecs"    // a rollback with a new id
)

// Ending says how a deployment stopped being the one that the service aims for.
type Ending string

// The endings of a deployment. One that is still wanted has none.
const (
	Superseded Ending = "superseded"
	Failed     Ending = "failed" // with nothing rolled back
	RolledBack Ending = "rolled-back"
	Deleted    Ending = "deleted"
)

// DeploymentTruth is the story of one deployment or task set.
type DeploymentTruth struct {
	ID           string // ecs-svc/N
	CodeDeployID string
	Definition   string // an ARN
	By           Author
	Created      time.Time
	Completed    time.Time // the first time that it did
	// Ended and Ending record its first ending; Cause is breaker, alarm, hook, timeout, caller or other if it
	// failed or was rolled back.
	Ended  time.Time
	Ending Ending
	Cause  string
	// Restored lists the times when a rollback made it PRIMARY again.
	Restored []time.Time
}

// DesiredCount is the service's desired count from a time on.
type DesiredCount struct {
	From  time.Time
	Count int
}

// StopClass says what a task's stop means for its release.
type StopClass string

// The classes of stop.
const (
	Crash    StopClass = "crash" // an exit, a failed check, or a launch failure of neither class below
	Hopeless StopClass = "hopeless"
	MayClear StopClass = "may clear"
	Benign   StopClass = "benign"
)

// Span is a stretch of time. To is zero while it lasts.
type Span struct{ From, To time.Time }

// TaskTruth is the story of one task.
type TaskTruth struct {
	ID         string
	Deployment string
	Definition string // an ARN
	Created    time.Time
	Running    time.Time
	// Checked says whether every essential container has a health check; Balanced whether a balancer checks it.
	Checked, Balanced bool
	// Checks and Targets are the spans in which it was RUNNING, not told to stop, and a fresh read would have shown
	// all of its essential containers' checks, or all of its targets in use, passing. Having none counts as passing.
	// Healthy is where both hold. None of them applies a minimum age.
	Checks, Targets, Healthy []Span
	// Unhealthy are the spans in which a check or target positively read as failing.
	Unhealthy  []Span
	ToldToStop time.Time
	Stopped    time.Time
	// Class is empty until it is told to stop. Scale-in of a task that is failing a check past its grace period
	// is a Crash.
	Class  StopClass
	Reason string
	// ExitCode is that of the essential container that exited of its own accord, or of a one-off's main container.
	ExitCode *int
}

// OneOffTruth is the story of a task from RunTask.
type OneOffTruth struct {
	TaskTruth
	// Request is the body of the RunTask call.
	Request json.RawMessage
	// StoppedByCaller says that StopTask ended it.
	StoppedByCaller bool
}

// DefinitionTruth is one registered revision.
type DefinitionTruth struct {
	ARN      string
	ByCaller bool
	// JSON is the request exactly as it arrived, tags included.
	JSON json.RawMessage
}
