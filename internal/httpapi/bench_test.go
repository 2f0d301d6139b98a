package httpapi_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"zfeed/internal/httpapi"
)

// BenchmarkPost sets a round trip with a page-sized reply beside the same on bare net/http. Both include the client.
func BenchmarkPost(b *testing.B) {
	const replyBytes = 6000
	body := queryBody(fmt.Sprintf("%-300s", fmt.Sprintf("{\n fill(bytes: %d)\n}", replyBytes)))
	roundTrips := func(b *testing.B, base, headers string) {
		conn := dialTCP(b, base)
		replies := bufio.NewReaderSize(conn, 64<<10)
		request := fmt.Appendf(nil, "POST /graphql HTTP/1.1\r\nHost: zfeed\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
		b.ReportAllocs()
		for b.Loop() {
			_, err := conn.Write(request)
			require.NoError(b, err)
			response, err := http.ReadResponse(replies, nil)
			require.NoError(b, err)
			if size, _ := io.Copy(io.Discard, response.Body); size < replyBytes || response.Body.Close() != nil {
				b.Fatalf("got %s with %d bytes", response.Status, size)
			}
		}
	}
	b.Run("bare", func(b *testing.B) {
		reply := []byte(strings.Repeat("x", replyBytes))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
			_, _ = w.Write(reply)
		}))
		defer server.Close()
		roundTrips(b, server.URL, "")
	})
	b.Run("anonymous", func(b *testing.B) { roundTrips(b, start(b, httpapi.Options{}).base, "") })
	b.Run("signed-in", func(b *testing.B) {
		roundTrips(b, start(b, httpapi.Options{}).base, "Authorization: "+bearer(b, "alice", inAnHour())+"\r\n")
	})
}

// BenchmarkBroadcast delivers one event to every socket. Time and memory include the clients.
func BenchmarkBroadcast(b *testing.B) {
	const subscribers = 5000
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapInuse + stats.StackInuse)
	}
	f := start(b, httpapi.Options{})
	before := inUse()
	sockets := make([]socket, subscribers)
	for i := range sockets {
		sockets[i] = f.connect("")
		sockets[i].subscribe("1", news)
	}
	f.awaitSubscribers(subscribers)
	for b.Loop() {
		f.publish(strings.Repeat("x", 300))
		for _, s := range sockets {
			s.read()
		}
	}
	b.ReportMetric((inUse()-before)/subscribers/1024, "KB/subscriber")
}
