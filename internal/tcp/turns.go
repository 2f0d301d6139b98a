package tcp

import (
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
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

// lull is a pipe, whose ends are nil if there was no descriptor to spare.
var lull = sync.OnceValues(func() (in, out *os.File) {
	in, out, _ = os.Pipe()
	return in, out
})

// AwaitLull is for a goroutine that keeps making work for others. It returns once some thread has run out of work, and has looked at the network.
//
// runtime.Gosched would not do: as long as any goroutine is ready to run, Go looks at the network only every 10 ms.
// So this waits for a byte on a pipe, which Go finds in the same look.
func AwaitLull() {
	yieldCore()
	in, out := lull()
	go func() { _, _ = out.Write([]byte{0}) }()
	_, _ = in.Read(make([]byte, 1))
}
