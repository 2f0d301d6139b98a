import { createClient } from "graphql-ws";
import { Environment, Network, Observable } from "relay-runtime";
import type { FetchFunction, GraphQLResponse, SubscribeFunction } from "relay-runtime";

// The demo's token. A real app asks its own sign-in for one, since VITE_ variables are public.
function credentials(): Record<string, string> {
  const token = import.meta.env.VITE_ZFEED_TOKEN;
  return token ? { Authorization: `Bearer ${token}` } : {};
}

const request: FetchFunction = async (operation, variables) => {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...credentials() },
    body: JSON.stringify({ query: operation.text, variables }),
  });
  // zfeed's refusals are JSON; a proxy's are not.
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Error(`The server answered ${response.status}.`);
  }
  const reply = await response.json();
  if (reply.errors) throw new Error(reply.errors[0].message);
  return reply;
};

export const socket = createClient({
  url: `${location.origin.replace(/^http/, "ws")}/graphql`,
  connectionParams: credentials,
  lazyCloseTimeout: 5000,
  shouldRetry: () => true,
  retryAttempts: Infinity,
  retryWait: () => new Promise((resolve) => setTimeout(resolve, 500 + Math.random() * 2000)),
});

/** Resumes after a dropped socket, provided that the subscription selects `liveToken`. */
const subscribe: SubscribeFunction = (operation, variables) =>
  Observable.create((sink) => {
    let since: string = variables.since;
    return socket.subscribe<Record<string, { liveToken: string }>>(
      {
        query: operation.text!,
        // graphql-ws sends these again on reconnecting; the getter makes it send the latest token.
        variables: {
          ...variables,
          get since() {
            return since;
          },
        },
      },
      {
        next(reply) {
          since = Object.values(reply.data ?? {})[0]?.liveToken ?? since;
          sink.next(reply as GraphQLResponse);
        },
        error: (cause) => sink.error(new Error("Live updates stopped.", { cause })),
        complete: () => sink.complete(),
      },
    );
  });

export const environment = new Environment({ network: Network.create(request, subscribe) });
