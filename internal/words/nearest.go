package words

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that a mistyped word most likely meant, or "" if none is close.
func Nearest(typed string, candidates []string) string {
	const longestName = 80
	if len(typed) > longestName {
		return ""
	}
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "_", "-") }
	// Two swapped letters cost two edits, which even a short name must be allowed.
	best, limit := "", min(max(2, len(typed)/3), len(typed)/2)
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(fold(typed), fold(candidate), nil); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}
