package httpapi

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"zfeed/internal/auth"
	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/http1"
)

const subprotocol = "graphql-transport-ws"

// The protocol's close codes. Clients reconnect after closeForbidden, and give up after the others.
const (
	closeBadRequest     websocket.StatusCode = 4400
	closeUnauthorized   websocket.StatusCode = 4401
	closeForbidden      websocket.StatusCode = 4403
	closeBadSubprotocol websocket.StatusCode = 4406
	closeInitTimeout    websocket.StatusCode = 4408
	closeDuplicateID    websocket.StatusCode = 4409
	closeRepeatedInit   websocket.StatusCode = 4429
	closeInternal       websocket.StatusCode = 4500
)

const maxCloseReasonBytes = 123

// socket is one graphql-transport-ws connection. Its handler's goroutine reads, and each operation has a goroutine.
type socket struct {
	*Server
	conn    *websocket.Conn
	upgrade *http1.Exchange
	// ctx ends once the socket is closed.
	ctx context.Context

	initTimer *time.Timer
	// caller is nil until connection_init.
	caller *auth.Identity

	mu   sync.Mutex
	open map[string]*task
	// answering is shared by queries and mutations in flight, so that a drain can wait for them.
	answering sync.RWMutex
	workers   sync.WaitGroup
}

type message struct {
	Type    string         `json:"type"`
	ID      string         `json:"id"`
	Payload jsontext.Value `json:"payload"`
}

func (x *exchange) isWebSocket() bool { return strings.EqualFold(x.Header("Upgrade"), "websocket") }

func (x *exchange) serveSocket() *refusal {
	if refused := x.openStream(); refused != nil {
		return refused
	}
	defer x.closeStream()
	x.Stream(func(w http.ResponseWriter) {
		// checkOrigin has been asked, and after a failure Accept has replied.
		conn, err := websocket.Accept(w, x.Request(), &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: true})
		if err == nil {
			x.runSocket(conn, x.Exchange)
		}
	})
	return nil
}

func (s *Server) runSocket(conn *websocket.Conn, upgrade *http1.Exchange) {
	s.metrics.sockets.Inc()
	defer s.metrics.sockets.Dec()
	ctx, cancel := context.WithCancel(context.Background())
	k := &socket{Server: s, conn: conn, upgrade: upgrade, ctx: ctx, open: map[string]*task{}}
	defer k.workers.Wait()
	defer cancel()
	defer k.drop()
	k.serve()
}

func (k *socket) serve() {
	if k.conn.Subprotocol() != subprotocol {
		k.close(closeBadSubprotocol, "the subprotocol must be "+subprotocol)
		return
	}
	// receive applies max-body itself, in order to name it.
	k.conn.SetReadLimit(-1)
	k.initTimer = time.AfterFunc(k.limits.ClientTimeout, func() { k.close(closeInitTimeout, "connection_init did not come in time") })
	defer k.initTimer.Stop()
	defer context.AfterFunc(k.closing, k.drain)()
	k.pingLater()
	// A message is claimed until it has been handled.
	claim := k.memory.Claim(feed.Actor{})
	defer claim.Close()
	for {
		_ = claim.Hold(0)
		received, ok := k.receive(claim)
		if !ok {
			return
		}
		if violation := k.handle(received); violation != nil {
			k.close(violation.Code, violation.Reason)
			return
		}
	}
}

func (k *socket) receive(claim *budget.Claim) (received message, ok bool) {
	_, reader, err := k.conn.Reader(context.Background())
	if err != nil {
		return received, false
	}
	// Taken only now, so that an idle socket holds no buffer.
	text := scratch.get()
	defer text.free()
	err = text.receive(reader, k.limits.Body, claim)
	switch {
	case errors.Is(err, errTooLong):
		k.close(websocket.StatusMessageTooBig, fmt.Sprintf("a message must be at most %d bytes (max-body)", k.limits.Body))
	case errors.Is(err, budget.ErrFull):
		k.close(websocket.StatusTryAgainLater, err.Error())
	}
	if err != nil {
		return received, false
	}
	if refused := decode("a message", text.bytes, &received); refused != nil {
		k.close(closeBadRequest, refused.errors[0].Message)
		return received, false
	}
	return received, true
}

func closeWith(code websocket.StatusCode, format string, args ...any) *websocket.CloseError {
	return &websocket.CloseError{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// handle returns the reason to close the socket, if the message gives one.
func (k *socket) handle(received message) *websocket.CloseError {
	switch received.Type {
	case "connection_init":
		return k.initialise(received.Payload)
	case "subscribe":
		return k.start(received.ID, received.Payload)
	case "complete":
		k.stop(received.ID)
	case "ping":
		_ = k.write([]byte(`{"type":"pong"}`))
	case "pong":
	default:
		return closeWith(closeBadRequest, "unknown message type %.40q", received.Type)
	}
	return nil
}

func (k *socket) initialise(payload jsontext.Value) *websocket.CloseError {
	if k.caller != nil {
		return closeWith(closeRepeatedInit, "connection_init came twice")
	}
	k.initTimer.Stop()
	// Clients that are not browsers can put the token on the upgrade request instead.
	var credentials struct {
		Authorization string `json:"Authorization,case:ignore"`
	}
	credentials.Authorization = k.upgrade.Header("Authorization")
	if len(payload) > 0 && payload.Kind() != 'n' {
		if refused := decode("the payload", payload, &credentials); refused != nil {
			return closeWith(closeBadRequest, "%s", refused.errors[0].Message)
		}
	}
	caller, refused := k.identify(k.upgrade, credentials.Authorization)
	if refused == nil {
		ctx, cancel := context.WithTimeout(k.ctx, k.limits.Duration)
		defer cancel()
		refused = k.admit(ctx, caller.Actor)
	}
	if refused != nil {
		k.metrics.countErrors(refused.errors)
		code := closeForbidden
		if refused.status == http.StatusServiceUnavailable {
			code = websocket.StatusTryAgainLater
		}
		return closeWith(code, "%s", refused.errors[0].Message)
	}
	k.caller = &caller
	if caller.Actor.SignedIn() {
		expiry := time.AfterFunc(caller.Expires.Sub(k.options.Now()), k.expire)
		context.AfterFunc(k.ctx, func() { expiry.Stop() })
	}
	_ = k.write([]byte(`{"type":"connection_ack"}`))
	return nil
}
