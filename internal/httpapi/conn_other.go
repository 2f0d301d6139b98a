//go:build !linux

package httpapi

// expectAcks leaves a vanished peer to the system's own retransmission limit.
func (*clientConn) expectAcks() {}
