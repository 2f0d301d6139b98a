package live

import (
	"time"

	"zfeed/internal/tcp"
)

// Listeners are woken in turns. Go runs goroutines in the order that they became ready,
// so waking thousands at once would put every request, and the next write, behind them all.
const (
	leastWakes, mostWakes = 48, 512
	// timePerWake sizes a turn by the wait before it, so that listeners get their share of a server that is seldom idle.
	timePerWake = 25 * time.Microsecond
)

// wakeLater puts a listener in line to be woken, unless it is already. The caller holds the lock.
func (h *Hub) wakeLater(l *listener) {
	if l.inLine {
		return
	}
	l.inLine, h.line = true, append(h.line, l)
	if len(h.line) == 1 {
		go h.wakeAll()
	}
}

func (h *Hub) wakeAll() {
	for count := leastWakes; h.wakeSome(count); {
		began := time.Now()
		tcp.AwaitLull()
		count = min(max(int(time.Since(began)/timePerWake), leastWakes), mostWakes)
	}
}

// wakeSome reports whether any listeners are still in line.
func (h *Hub) wakeSome(count int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	turn := h.line[:min(len(h.line), count)]
	for _, l := range turn {
		l.inLine = false
		l.wake()
	}
	h.line = h.line[len(turn):]
	if len(h.line) == 0 {
		h.line = nil
	}
	return h.line != nil
}

// wake ends the listener's present wait, or else its next.
func (l *listener) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}
