//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	postInterval          = time.Second / 20
	maxSlowdown           = 1.5
	maxBytesPerSubscriber = 100_000
	// numbered comes before the number in the title of a new post.
	numbered = "Post number "
	// lateness is how long after the last post an event counts as missed.
	lateness = 30 * time.Second
	// lateResumers come back together after missedEvents, which are too many to replay.
	lateResumers, missedEvents = 2000, 1100

	subscription = `subscription($since: String!) { postsChanged(since: $since) {
		kind totalCount liveToken addedEdges { cursor node { ` + postFields + ` } } } }`
)

// live compares the delivery of new posts to subscribers with a bare broadcast of the same messages.
// Both are timed from the sending of the request that causes them, so zfeed's time includes the commit.
func (b *bench) live(z *site) {
	events := max(2, int(4*z.duration/postInterval))
	z.size(newPosts)
	since := values(z.ask(operation("", "{ posts(first: 1) { liveToken } }", nil, 0)), "liveToken")[0]
	subscribe := encode(object{"id": "1", "type": "subscribe", "payload": object{"query": subscription, "variables": object{"since": since}}})

	idle := z.status().VmRSS
	listeners := z.connect(z.scope, b.subscribers, "", subscribe)
	await("the subscriptions", func() bool { return int(z.metrics()("zfeed_subscribers")) == b.subscribers })
	served := z.deliver(listeners, events, z.createPost)
	perSubscriber := float64(z.status().VmHWM-idle) / float64(b.subscribers)
	resumers := min(b.subscribers, lateResumers)
	reset := z.resumeLate(resumers, subscribe)
	z.stop()

	addr := freeAddr(z.scope)
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), broadcastEnv+"="+addr)
	broadcaster := startServer(z.scope, cmd, addr)
	bare := broadcaster.deliver(broadcaster.connect(z.scope, b.subscribers, "", subscribe), events, func(n int) request {
		return post("/broadcast", "", served.messages[n])
	})

	slowdown := float64(served.p99) / float64(bare.p99)
	b.printf("\n### %s subscribers, %d posts at 20 a second: %s\n\n", grouped(b.subscribers), events, z.title())
	b.printf("| Figure | Measured | At most | Holds |\n|---|--:|--:|---|\n")
	b.printf("| Events missed | %d | 0 | %s |\n", served.missed, verdict(served.missed == 0))
	b.printf("| p99 from request to delivery | %.1f ms | | |\n", milliseconds(served.p99))
	b.printf("| p99 of a bare broadcast | %.1f ms | | |\n", milliseconds(bare.p99))
	b.printf("| Ratio | %.2f× | %g× | %s |\n", slowdown, maxSlowdown, verdict(slowdown <= maxSlowdown))
	b.printf("| Peak resident memory per subscriber | %.0f KB | %d KB | %s |\n",
		perSubscriber/1000, maxBytesPerSubscriber/1000, verdict(perSubscriber <= maxBytesPerSubscriber))
	b.printf("| Until %s that resume after over %s events have RESET | %.0f ms | %.0f ms | %s |\n",
		grouped(resumers), grouped(missedEvents), milliseconds(reset), milliseconds(maxWait), verdict(reset < maxWait))
	if missed := served.missed + bare.missed; missed > 0 {
		check(fmt.Errorf("zfeed's subscribers missed %d events, and the bare broadcast's %d", served.missed, bare.missed))
	}
}

// resumeLate times how long subscribers with open sockets wait for RESET, when they all resume from too far back.
func (z *site) resumeLate(count int, subscribe []byte) time.Duration {
	z.send(z.createPost, missedEvents)
	conns := z.connect(z.scope, count, "", nil)
	ctx, cancel := context.WithTimeout(context.Background(), lateness)
	defer cancel()
	began := time.Now()
	for _, conn := range conns {
		check(conn.Write(ctx, websocket.MessageText, subscribe))
	}
	for _, conn := range conns {
		_, message, err := conn.Read(ctx)
		check(err)
		if !bytes.Contains(message, []byte(`"RESET"`)) {
			check(fmt.Errorf("expected RESET, got %.200s", message))
		}
	}
	waited := time.Since(began)
	for _, conn := range conns {
		_ = conn.CloseNow()
	}
	return waited
}

// connect opens WebSockets, signed in if there is a token, and sends any subscribe on each.
func (s *server) connect(scope *scope, count int, token string, subscribe []byte) []*websocket.Conn {
	init := object{"type": "connection_init"}
	if token != "" {
		init["payload"] = object{"Authorization": "Bearer " + token}
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conns := make([]*websocket.Conn, count)
	for i := range conns {
		//nolint:bodyclose // Dial closes the body of its response.
		conn, _, err := websocket.Dial(ctx, "ws://"+s.addr+"/graphql", &websocket.DialOptions{Subprotocols: []string{subprotocol}})
		check(err)
		scope.Cleanup(func() { _ = conn.CloseNow() })
		check(conn.Write(ctx, websocket.MessageText, encode(init)))
		_, _, err = conn.Read(ctx)
		check(err)
		if subscribe != nil {
			check(conn.Write(ctx, websocket.MessageText, subscribe))
		}
		conns[i] = conn
	}
	return conns
}

type delivery struct {
	p99    time.Duration
	missed int
	// messages are the events as the first subscriber got them.
	messages [][]byte
}

// deliver causes events at a steady rate, and closes the connections once they have arrived or are late.
func (s *server) deliver(conns []*websocket.Conn, events int, cause source) delivery {
	d := delivery{messages: make([][]byte, events)}
	sent, arrived := make([]time.Time, events), make([][]time.Time, len(conns))
	var listening sync.WaitGroup
	for i, conn := range conns {
		arrived[i] = make([]time.Time, events)
		listening.Go(func() {
			listen(conn, events, func(n int, message []byte) {
				if arrived[i][n] = time.Now(); i == 0 {
					d.messages[n] = slices.Clone(message)
				}
			})
		})
	}
	s.begin(load{count: events, length: forever, interval: postInterval, next: func(n int) request {
		sent[n] = time.Now()
		return cause(n)
	}})()
	hangUp := func() {
		for _, conn := range conns {
			_ = conn.CloseNow()
		}
	}
	late := time.AfterFunc(lateness, hangUp)
	listening.Wait()
	late.Stop()
	hangUp()

	var latencies []time.Duration
	for _, times := range arrived {
		for n, at := range times {
			if at.IsZero() {
				d.missed++
				at = time.Now()
			}
			latencies = append(latencies, at.Sub(sent[n]))
		}
	}
	d.p99 = p99(latencies)
	return d
}

// listen reports events by their number, until it has had them all or the connection ends.
func listen(conn *websocket.Conn, events int, heard func(n int, message []byte)) {
	var message bytes.Buffer
	for count := 0; count < events; {
		_, reader, err := conn.Reader(context.Background())
		if message.Reset(); err == nil {
			_, err = message.ReadFrom(reader)
		}
		if err != nil {
			return
		}
		_, rest, _ := bytes.Cut(message.Bytes(), []byte(numbered))
		number, _, _ := bytes.Cut(rest, []byte(`"`))
		if n, err := strconv.Atoi(string(number)); err == nil {
			heard(n, message.Bytes())
			count++
		}
	}
}
