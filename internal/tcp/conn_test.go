package tcp_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/tcp"
)

func connected(t *testing.T) (near, far *tcp.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	dialed, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	accepted, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = dialed.Close(), accepted.Close() })
	return tcp.Wrap(dialed), tcp.Wrap(accepted)
}

func TestMoreThanASocketHoldsArrivesWhole(t *testing.T) {
	near, far := connected(t)
	sent := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(sent)
	go func() {
		n, err := near.Write(sent)
		assert.NoError(t, err)
		assert.Equal(t, len(sent), n)
		assert.NoError(t, near.Close())
	}()
	received, err := io.ReadAll(far)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(sent, received))
}

func TestFailuresLookLikeThoseOfAnyConnection(t *testing.T) {
	near, far := connected(t)
	readFails := func(want error) {
		t.Helper()
		n, err := far.Read(make([]byte, 1))
		assert.Zero(t, n)
		var failure *net.OpError
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, "read", failure.Op)
		if want != nil {
			assert.ErrorIs(t, err, want)
		}
	}
	require.NoError(t, far.SetReadDeadline(time.Now().Add(time.Millisecond)))
	readFails(os.ErrDeadlineExceeded)

	require.NoError(t, far.SetReadDeadline(time.Time{}))
	require.NoError(t, near.Conn.(*net.TCPConn).SetLinger(0))
	require.NoError(t, near.Close())
	readFails(nil) // a reset, which each system names differently

	require.NoError(t, far.Close())
	readFails(net.ErrClosed)
	_, err := far.Write([]byte("late"))
	assert.ErrorIs(t, err, net.ErrClosed)
}
