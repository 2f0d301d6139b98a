package cli

import (
	"errors"
	"time"
)

type serveCommand struct {
	Listen         string        `default:"127.0.0.1:8080" help:"Address to listen on."`
	MetricsListen  string        `placeholder:"ADDRESS" help:"A second address, which serves /metrics without a token."`
	Demo           bool          `help:"Serve sample content from a throwaway folder."`
	CORSOrigin     []string      `name:"cors-origin" placeholder:"ORIGIN" help:"Another origin whose pages may call the API."`
	TrustedProxy   []string      `placeholder:"CIDR" help:"A proxy whose X-Forwarded-For is believed."`
	GraphiQLAssets string        `name:"graphiql-assets" placeholder:"DIR" help:"Folder with GraphiQL's npm packages, for a closed network."`
	DrainDelay     time.Duration `default:"0s" help:"How long to go on serving after SIGTERM turns /readyz to 503."`

	MemoryCache int `group:"Storage" default:"160" help:"MiB of records and lists kept in process; 0 for none."`

	providerSettings `embed:""`
	webhookSettings  `embed:""`

	VoteWindow           time.Duration `group:"Rules" default:"7d" help:"How long a post takes votes; 0 for ever."`
	ViewCounts           string        `group:"Rules" default:"durable" enum:"durable,write-behind" help:"durable or write-behind."`
	PublicVoters         bool          `group:"Rules" help:"Show who voted on a post to everyone, and not only to its author and staff."`
	Review               string        `group:"Rules" default:"none" enum:"none,new-users,all" help:"Whose posts and comments are held for staff to approve: none, new-users or all."`
	WhoCanPost           string        `group:"Rules" default:"everyone" enum:"everyone,staff" help:"everyone or staff."`
	WhoCanCreateChannels string        `group:"Rules" default:"admins" enum:"admins,everyone" help:"admins or everyone."`

	MaxPage          int           `group:"Limits" default:"${page}" help:"Edges in a page."`
	MaxOffset        int           `group:"Limits" default:"${offset}" help:"Largest offset."`
	MaxEdges         int           `group:"Limits" default:"${edges}" help:"Edges in an operation, if every page were full."`
	MaxFields        int           `group:"Limits" default:"${fields}" help:"Fields in an operation, if every page were full."`
	MaxDepth         int           `group:"Limits" default:"${depth}" help:"Depth of an operation."`
	MaxRepeats       int           `group:"Limits" default:"${repeats}" help:"Repeats of one response key."`
	MaxTokens        int           `group:"Limits" default:"${tokens}" help:"Tokens in a document."`
	MaxBody          int           `group:"Limits" default:"${body}" help:"Bytes in a request."`
	MaxResponse      int           `group:"Limits" default:"${response}" help:"Bytes in a response."`
	MaxDuration      time.Duration `group:"Limits" default:"${duration}" help:"Time for an operation."`
	MaxWrites        int           `group:"Limits" default:"600" help:"Writes a minute per user; 0 for no limit."`
	MaxViews         int           `group:"Limits" default:"600" help:"Views a minute per user or address; 0 for no limit."`
	MaxRequests      int           `group:"Limits" default:"${requests}" help:"Operations in progress, past which the server answers 503."`
	RequestMemory    int           `group:"Limits" default:"${request_memory}" help:"MiB for all requests, connections and subscriptions together."`
	MaxStreams       int           `group:"Limits" default:"${streams}" help:"Open WebSockets and event streams."`
	MaxSubscriptions int           `group:"Limits" default:"${subscriptions}" help:"Subscriptions on one WebSocket."`
	KeepAlive        time.Duration `group:"Limits" default:"${keep_alive}" help:"Time between pings on a stream."`
	ClientTimeout    time.Duration `group:"Limits" default:"${client_timeout}" help:"Time for a client to send its headers, answer a ping or take a write."`
}

// Validate is called by kong once the flags are read.
func (c *serveCommand) Validate() error {
	return errors.Join(
		atLeast(0, map[string]int{
			"memory-cache": c.MemoryCache, "max-offset": c.MaxOffset,
			"max-writes": c.MaxWrites, "max-views": c.MaxViews,
		}),
		atLeast(16, map[string]int{"request-memory": c.RequestMemory}),
		atLeast(1, map[string]int{
			"max-page": c.MaxPage, "max-edges": c.MaxEdges, "max-fields": c.MaxFields, "max-depth": c.MaxDepth,
			"max-repeats": c.MaxRepeats, "max-tokens": c.MaxTokens, "max-body": c.MaxBody, "max-response": c.MaxResponse,
			"max-requests": c.MaxRequests, "max-streams": c.MaxStreams, "max-subscriptions": c.MaxSubscriptions,
		}),
		atLeast(0, map[string]time.Duration{"vote-window": c.VoteWindow, "drain-delay": c.DrainDelay}),
		atLeast(time.Millisecond, map[string]time.Duration{
			"max-duration": c.MaxDuration,
			"keep-alive":   c.KeepAlive, "client-timeout": c.ClientTimeout,
		}),
	)
}

func (c *serveCommand) Run(in *invocation) error {
	app, err := c.start(in)
	if err != nil {
		return err
	}
	go paceCollector(in.ctx, app.Mirror.MemoryBytes, (c.MemoryCache+c.RequestMemory)<<20)
	<-in.ctx.Done()
	in.log.Info("draining")
	return app.Close()
}
