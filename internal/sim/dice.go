package sim

import (
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"time"
)

// dice is one stream of seeded chance. Each service and each call has its own, so that the order in which
// concurrent callers arrive changes nothing else.
type dice struct{ *rand.Rand }

func newDice(seed uint64, purpose string, serial int) dice {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(purpose + "/" + strconv.Itoa(serial))) // a hash never fails to write
	return dice{rand.New(rand.NewPCG(hash.Sum64(), seed))}
}

func (d dice) text(alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[d.IntN(len(alphabet))]
	}
	return string(text)
}

func (d dice) hex(n int) string    { return d.text("0123456789abcdef", n) }
func (d dice) digits(n int) string { return d.text("123456789", 1) + d.text("0123456789", n-1) }
func (d dice) code(n int) string   { return d.text("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", n) }
func (d dice) uuid() string        { return asUUID(d.hex(32)) }

func (d dice) upTo(limit time.Duration) time.Duration {
	return time.Duration(d.Int64N(int64(limit) + 1)).Truncate(time.Millisecond)
}

func asUUID(hex string) string {
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:32]
}
