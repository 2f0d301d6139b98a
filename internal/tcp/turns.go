package tcp

import (
	"math/rand/v2"
	"runtime"
)

// exchangesPerYield makes a busy thread offer its core about every half millisecond.
const exchangesPerYield = 12

// GiveWay is for the moment between two exchanges of a connection, when nobody waits for its goroutine.
//
// Go would go on serving a client whose next request is already there, while other connections wait. And on a
// machine with no idle core, the system takes a busy thread off its core for milliseconds, usually amid a request.
func GiveWay() {
	if rand.N(exchangesPerYield) == 0 {
		yieldCore()
	}
	runtime.Gosched()
}
