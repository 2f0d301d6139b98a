package httpapi

import (
	"context"
	"net"
	"strings"
	"time"

	"github.com/coder/websocket"
)

// pingLater finds a peer that has vanished or stopped reading. Between pings it holds no goroutine.
func (k *socket) pingLater() {
	var timer *time.Timer
	// The lock orders the assignment before the timer's own use of it.
	k.mu.Lock()
	defer k.mu.Unlock()
	timer = time.AfterFunc(k.limits.KeepAlive, func() {
		ctx, cancel := context.WithTimeout(k.ctx, k.limits.ClientTimeout)
		defer cancel()
		if k.conn.Ping(ctx) != nil {
			k.drop()
			return
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		timer.Reset(k.limits.KeepAlive)
	})
	context.AfterFunc(k.ctx, func() { timer.Stop() })
}

// write needs no context: the connection gives it a deadline, and the library then skips a timer per message.
func (k *socket) write(text []byte) error {
	err := k.conn.Write(context.Background(), websocket.MessageText, text)
	if err != nil {
		k.drop()
	}
	return err
}

// writePieces sends one message without copying it.
func (k *socket) writePieces(pieces ...[]byte) error {
	writer, err := k.conn.Writer(context.Background(), websocket.MessageText)
	if err == nil {
		_, err = new(net.Buffers(pieces)).WriteTo(writer)
	}
	if err == nil {
		err = writer.Close()
	}
	if err != nil {
		k.drop()
	}
	return err
}

func (k *socket) expire() { k.finishAndClose(closeForbidden, "the bearer token has expired") }
func (k *socket) drain()  { k.finishAndClose(websocket.StatusGoingAway, "the server is shutting down") }

// finishAndClose lets queries and mutations in flight reply first, since a client resends what went unanswered.
func (k *socket) finishAndClose(code websocket.StatusCode, reason string) {
	k.answering.Lock()
	defer k.answering.Unlock()
	k.close(code, reason)
}

func (k *socket) close(code websocket.StatusCode, reason string) {
	_ = k.conn.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReasonBytes)], ""))
}

// drop closes without the closing handshake.
func (k *socket) drop() { _ = k.conn.CloseNow() }
