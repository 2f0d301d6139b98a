//go:build linux

package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"os"
	"sync"

	"github.com/coder/websocket"
)

const (
	// broadcastEnv holds an address, and makes this program the bare broadcaster that listens there.
	broadcastEnv = "ZFEED_BENCH_BROADCAST"
	subprotocol  = "graphql-transport-ws"
)

// serveBroadcastIfAsked sends whatever is posted to /broadcast to every WebSocket,
// and does nothing else. It returns only if broadcastEnv is unset.
func serveBroadcastIfAsked() {
	addr := os.Getenv(broadcastEnv)
	if addr == "" {
		return
	}
	var mu sync.Mutex
	var outboxes []chan []byte
	http.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/broadcast", func(w http.ResponseWriter, r *http.Request) {
		message, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, outbox := range outboxes {
			outbox <- message
		}
	})
	http.HandleFunc("/graphql", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
		if err != nil {
			return
		}
		outbox := make(chan []byte, 64)
		outbox <- []byte(`{"type":"connection_ack"}`)
		mu.Lock()
		outboxes = append(outboxes, outbox)
		mu.Unlock()
		for message := range outbox {
			// The subscriber counts what does not arrive.
			_ = conn.Write(context.Background(), websocket.MessageText, message)
		}
	})
	log.Fatal(http.ListenAndServe(addr, nil))
}
