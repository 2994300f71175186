package sim

import (
	"context"
	"net/http"
	"time"
)

// Options ties an Account to the caller's clock.
type Options struct {
	// Now and Sleep default to the real clock, which is also right under testing/synctest.
	Now   func() time.Time
	Sleep func(ctx context.Context, d time.Duration) error
	// Speed above 1 runs the world that much faster than Now. Timestamps on the wire stay on Now's scale.
	Speed float64
}

// Account serves every simulated AWS service on one endpoint. It is safe for concurrent use.
type Account struct{}

type service struct{}

// New starts a world at Now. It never changes the world that it is given.
func New(world World, opts Options) *Account { return &Account{} }

func (a *Account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.WriteHeader(http.StatusNotImplemented)
}

// HTTPClient returns a client that calls the account in process, whatever the URL's host.
func (a *Account) HTTPClient() *http.Client { panic("sim: the scheduler is not written yet") }

// Calls lists every AWS call so far, in order of arrival.
func (a *Account) Calls() []Call { return nil }

// Truth tells what really happened to the named service.
func (a *Account) Truth(service string) Truth { return Truth{} }
func (Create) apply(*service)                 {}
func (Delete) apply(*service)                 {}
func (Deploy) apply(*service)                 {}
func (Abort) apply(*service)                  {}
func (Continue) apply(*service)               {}
func (Deregister) apply(*service)             {}
func (Scale) apply(*service)                  {}
func (SpotInterruption) apply(*service)       {}
func (Retirement) apply(*service)             {}
func (Rebalance) apply(*service)              {}
func (HostLoss) apply(*service)               {}
func (Kill) apply(*service)                   {}
func (UserStop) apply(*service)               {}
func (Protect) apply(*service)                {}
func (Shortage) apply(*service)               {}
func (UnassumableRole) apply(*service)        {}
func (Notice) apply(*service)                 {}
func (Join) apply(*service)                   {}
func (Disconnect) apply(*service)             {}
func (SetAlarm) apply(*service)               {}
func (ChangeImage) apply(*service)            {}
func (ExpireCredentials) apply(*service)      {}
func (Outage) apply(*service)                 {}
