import * as sse from "graphql-sse";
import * as ws from "graphql-ws";
import { setTimeout } from "node:timers/promises";
import { describe, expect, onTestFinished } from "vitest";
import WebSocket from "ws";
import { openLink } from "../support/link";
import { test } from "../support/test";

type Event = { postsChanged: { addedEdges: { node: { title: string } }[]; liveToken: string } };
type Client = {
  iterate<T>(request: {
    query: string;
    variables?: Record<string, unknown>;
  }): AsyncIterableIterator<{ data?: T | null }>;
  dispose(): void;
};

const query = `subscription ($since: String!) {
  postsChanged(since: $since) { addedEdges { node { title } } liveToken }
}`;

const clients: Record<string, (url: string, token: string) => Client> = {
  "graphql-ws": (url, token) =>
    ws.createClient({
      url: url.replace(/^http/, "ws"),
      webSocketImpl: WebSocket,
      connectionParams: () => ({ Authorization: `Bearer ${token}` }),
      shouldRetry: () => true,
      retryAttempts: Infinity,
      retryWait: () => setTimeout(50),
    }),
  "graphql-sse": (url, token) =>
    sse.createClient({
      url,
      headers: () => ({ Authorization: `Bearer ${token}` }),
      retryAttempts: Infinity,
      retry: () => setTimeout(50),
    }),
};

describe.each(Object.keys(clients))("%s", (name) => {
  function connect(url: string, token: string) {
    const client = clients[name](url, token);
    onTestFinished(() => client.dispose());
    return client;
  }

  test("resumes where it left off when since is a getter", async ({ zfeed, alice }) => {
    const link = await openLink(zfeed);
    let since = await alice.liveToken();
    const variables = {
      get since() {
        return since;
      },
    };
    await alice.post("before");

    const titles = [];
    for await (const { data } of connect(link.url, zfeed.token("demo")).iterate<Event>({
      query,
      variables,
    })) {
      since = data!.postsChanged.liveToken;
      const { title } = data!.postsChanged.addedEdges[0].node;
      titles.push(title);
      if (title === "before") await link.cutDuring(() => alice.post("during"));
      if (title === "during") await alice.post("after");
      if (title === "after" || titles.length > 3) break;
    }
    expect(titles).toEqual(["before", "during", "after"]);
  });

  test("replays from the start when since is a plain value", async ({ zfeed, alice }) => {
    const link = await openLink(zfeed);
    const variables = { since: await alice.liveToken() };
    await alice.post("before");

    const events = connect(link.url, zfeed.token("demo")).iterate<Event>({ query, variables });
    const first = await events.next();
    await link.cutDuring(() => alice.post("during"));
    expect(await events.next()).toEqual(first);
  });

  test("runs as the user whose token it carries", async ({ zfeed }) => {
    const replies = connect(zfeed.url, zfeed.token("demo")).iterate({ query: "{ viewer { user { key } } }" });
    expect((await replies.next()).value).toEqual({ data: { viewer: { user: { key: "demo" } } } });
  });
});
