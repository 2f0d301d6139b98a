//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	clients = 32
	// forever is the bound of a load that its other bound ends.
	forever = 1 << 62
)

// A request is the bytes to send, and the number of edges that the reply must hold.
type request struct {
	wire  []byte
	edges int
}

// A source gives the nth request of a load. It is called concurrently.
type source func(n int) request

func cycle(requests []request) source {
	return func(n int) request { return requests[n%len(requests)] }
}

func post(path, token string, body []byte) request {
	if token != "" {
		token = "Authorization: Bearer " + token + "\r\n"
	}
	const layout = "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s"
	return request{wire: fmt.Appendf(nil, layout, path, token, len(body), body)}
}

func operation(token, query string, variables object, edges int) request {
	r := post("/graphql", token, encode(object{"query": query, "variables": variables}))
	r.edges = edges
	return r
}

func encode(value object) []byte { return must(json.Marshal(value)) }

// A client is one kept-alive connection. It does less than http.Client, to leave the cores to the server.
type client struct {
	net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

func (s *server) dial() *client {
	conn := must(net.Dial("tcp", s.addr))
	return &client{Conn: conn, reader: bufio.NewReaderSize(conn, 64<<10)}
}

// do sends a request and checks the reply, which it leaves in c.body.
func (c *client) do(r request) error {
	if err := c.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return err
	}
	if _, err := c.Write(r.wire); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(response.Body); err != nil {
		return err
	}
	// Quotes inside JSON strings are escaped, so these patterns match only keys.
	body := c.body.Bytes()
	edges := bytes.Count(body, []byte(`cursor":`))
	if response.StatusCode != http.StatusOK || bytes.Contains(body, []byte(`errors":`)) || edges != r.edges {
		return fmt.Errorf("expected %d edges and no errors, got %s with %d edges: %.300s", r.edges, response.Status, edges, body)
	}
	return nil
}

// ask sends one request and returns the reply.
func (s *server) ask(r request) []byte {
	c := s.dial()
	defer c.Close()
	check(c.do(r))
	return c.body.Bytes()
}

// A load is requests sent by all the clients until there have been count of them, or length has passed.
// At least one is sent.
type load struct {
	next   source
	count  int
	length time.Duration
	// interval, if set, is the time between requests. Otherwise each client sends as fast as it is answered.
	interval time.Duration
}

// begin starts a load, and returns a function that waits for its latencies.
func (s *server) begin(l load) (wait func() []time.Duration) {
	group, ctx := errgroup.WithContext(context.Background())
	latencies := make([][]time.Duration, clients)
	var sent atomic.Int64
	began := time.Now()
	for i := range clients {
		c := s.dial()
		group.Go(func() error {
			defer c.Close()
			for ctx.Err() == nil {
				n := int(sent.Add(1) - 1)
				if n >= l.count || n > 0 && time.Since(began) > l.length {
					break
				}
				time.Sleep(time.Until(began.Add(time.Duration(n) * l.interval)))
				r := l.next(n)
				asked := time.Now()
				if err := c.do(r); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(asked))
			}
			return nil
		})
	}
	return func() []time.Duration {
		check(group.Wait())
		return slices.Concat(latencies...)
	}
}

// send sends count requests, however long that takes.
func (s *server) send(next source, count int) {
	s.begin(load{next: next, count: count, length: forever})()
}

func p99(latencies []time.Duration) time.Duration {
	slices.Sort(latencies)
	return latencies[len(latencies)*99/100]
}
