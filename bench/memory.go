//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"zfeed/internal/feed"
)

// memoryCap is what a server with default settings must stay under.
const memoryCap = 1 << 30

// A flood is clients that each send one large request after another.
type flood struct {
	clients int
	name    string
	body    func(n int) object
}

// memory floods a server with large requests beside an ordinary client. Its counts shrink with the largest size.
func (b *bench) memory(z *site) {
	scaled := func(atAMillion int) int { return max(1, atAMillion*slices.Max(b.sizes)/1_000_000) }
	longPosts, content := scaled(2500), strings.Repeat("x", 100_000)
	z.importRows("posts", longPosts, func(n int) object {
		return object{"id": fmt.Sprint("long", n), "title": "t", "createdAt": 1_600_000_000, "content": content}
	})
	var aliases strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&aliases, "a%d: content ", n)
	}
	aliased := flood{scaled(32), "alias `content` 1,000 times on 100 posts", func(int) object {
		return object{"query": "{ posts(first: 100) { nodes {" + aliases.String() + "} } }"}
	}}
	byID := func(clients, posts int) flood {
		return flood{scaled(clients), fmt.Sprintf("ask for %d long posts", posts), func(n int) object {
			ids := make([]string, posts)
			for i := range ids {
				ids[i] = feed.KindPost.Ref(fmt.Sprint("long", (n*posts+i)%longPosts)).GlobalID()
			}
			return object{"query": "query($ids: [ID!]!) { nodes(ids: $ids) { ... on Post { content } } }", "variables": object{"ids": ids}}
		}}
	}

	b.printf("\n### Memory: %s\n\n", z.title())
	b.printf("| Load | Answered | Refused | Longest other write, ms | Longest read, ms | Peak resident memory, MiB | Under 1 GiB |\n|---|--:|--:|--:|--:|--:|---|\n")
	report := func(name string, sockets int, floods ...flood) {
		z.start()
		z.connect(z.scope, sockets, "", nil)
		ordinary := z.startProbe()
		answered, refused := z.flood(floods)
		check(ordinary.stop())
		peak := z.status().VmHWM
		b.printf("| %s | %d | %d | %.0f | %.0f | %d | %s |\n", name, answered, refused,
			milliseconds(ordinary.longestWrite), milliseconds(ordinary.longestRead), peak>>20, verdict(peak < memoryCap))
	}
	floods := []flood{aliased, byID(8, 600), byID(200, 600), byID(200, 50)}
	for _, f := range floods {
		report(fmt.Sprint(f.clients, " clients ", f.name), 0, f)
	}
	report(fmt.Sprintf("The first and the last two at once, with %s open WebSockets", grouped(b.subscribers)), b.subscribers, floods[0], floods[2], floods[3])
}

// flood runs floods together for ten times the length of a row, and counts the replies with and without errors.
func (z *site) flood(floods []flood) (answered, refused int64) {
	var group errgroup.Group
	var sent, failed atomic.Int64
	end := time.Now().Add(10 * z.duration)
	for _, f := range floods {
		for range f.clients {
			group.Go(func() error {
				var reply bytes.Buffer
				for isFirst := true; isFirst || time.Now().Before(end); isFirst = false {
					isRefused, err := z.askLarge(f.body(int(sent.Add(1))), &reply)
					if err != nil {
						return err
					}
					if isRefused {
						failed.Add(1)
						time.Sleep(probePause) // or the clients would take the cores
					}
				}
				return nil
			})
		}
	}
	check(group.Wait())
	return sent.Load() - failed.Load(), failed.Load()
}

func (s *server) askLarge(body object, reply *bytes.Buffer) (isRefused bool, err error) {
	response, err := http.Post("http://"+s.addr+"/graphql", "application/json", bytes.NewReader(encode(body)))
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	reply.Reset()
	if _, err := reply.ReadFrom(response.Body); err != nil {
		return false, err
	}
	_, failure, isRefused := bytes.Cut(reply.Bytes(), []byte(`"errors":`))
	if isRefused && !bytes.Contains(failure, []byte(feed.Unavailable)) && !bytes.Contains(failure, []byte(feed.TooComplex)) {
		return false, fmt.Errorf("expected an answer or a refusal, got %s: %.300s", response.Status, failure)
	}
	return isRefused, nil
}
