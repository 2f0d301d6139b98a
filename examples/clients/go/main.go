// This program lists a zfeed server's posts through a client that genqlient generates.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/Khan/genqlient/graphql"
)

//go:generate go tool genqlient

func main() {
	url := flag.String("url", "http://127.0.0.1:8080/graphql", "the server's GraphQL address")
	title := flag.String("post", "", "publish a post with this title first; needs a token in ZFEED_TOKEN")
	flag.Parse()

	ctx := context.Background()
	client := graphql.NewClient(*url, bearer(os.Getenv("ZFEED_TOKEN")))
	if *title != "" {
		if _, err := CreatePost(ctx, client, *title); err != nil {
			log.Fatal(err)
		}
	}
	if err := printFeed(ctx, client); err != nil {
		log.Fatal(err)
	}
}

func printFeed(ctx context.Context, client graphql.Client) error {
	var after *string
	for {
		reply, err := Feed(ctx, client, PostOrderNew, after)
		if err != nil {
			return err
		}
		for _, post := range reply.Posts.Nodes {
			fmt.Printf("%s\t%s\n", post.CreatedAt.Format(time.DateTime), post.Title)
		}
		if !reply.Posts.PageInfo.HasNextPage {
			return nil
		}
		after = reply.Posts.PageInfo.EndCursor
	}
}

// bearer sends requests with a token, or anonymously if it is empty.
type bearer string

func (token bearer) Do(request *http.Request) (*http.Response, error) {
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultClient.Do(request)
}
