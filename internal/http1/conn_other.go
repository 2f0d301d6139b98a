//go:build !linux

package http1

// ExpectAcks leaves a vanished peer to the system's own retransmission limit.
func (*Conn) ExpectAcks() {}
