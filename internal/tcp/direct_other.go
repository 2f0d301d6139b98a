//go:build !linux || race

package tcp

import "net"

// Everything is left to ordinary calls here. The race detector would not see that a direct write comes before its read.
type direct struct{}

func (direct) attach(net.Conn) {}

// Offer writes nothing here, and returns all.
func (direct) Offer(pieces ...[]byte) net.Buffers { return pieces }

func yieldCore() {}
