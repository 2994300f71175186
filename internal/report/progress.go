package report

import "time"

// Tone says how a line of progress is shown.
type Tone string

// The tones of progress.
const (
	Info Tone = "info"
	Good Tone = "good"
	Warn Tone = "warn"
	Bad  Tone = "bad"
	// Quote is a line of a container's log.
	Quote Tone = "quote"
	// Heartbeat says what the run is waiting for. It comes at least every 30 s.
	Heartbeat Tone = "heartbeat"
	// Live is the same as Heartbeat at every poll. Only a terminal shows it, in place.
	Live Tone = "live"
)

// Progress is one thing to tell the user while the run goes on.
type Progress struct {
	Elapsed time.Duration
	Tone    Tone
	// Service is set when the run has several.
	Service string
	Text    string
}
