import { useEffect, useMemo, useState } from "react";
import { graphql, useSubscription } from "react-relay";
import type { GraphQLSubscriptionConfig } from "relay-runtime";
import { socket } from "../environment";
import { useReload } from "../ui/Loadable";
import type { LivePostsSubscription } from "./__generated__/LivePostsSubscription.graphql";

const subscription = graphql`
  subscription LivePostsSubscription($since: String!, $addTo: [ID!]!, $removeFrom: [ID!]!) {
    postsChanged(since: $since) {
      kind
      addedEdges @prependEdge(connections: $addTo) {
        cursor
        node {
          ...PostCard_post
        }
      }
      updatedEdge {
        node {
          ...PostCard_post
        }
      }
      removedId @deleteEdge(connections: $removeFrom)
      totalCount
      liveToken
    }
  }
`;

type Props = {
  connectionId: string;
  liveToken: string;
  /** Whether new posts belong at the top. A ranked list keeps still while it is read. */
  prepend: boolean;
};

/** Keeps a connection of posts current, and says whether it is. */
export function LivePosts({ connectionId, liveToken, prepend }: Props) {
  // Each further page overwrites liveToken. Only the first covers every post on the screen.
  const [since] = useState(liveToken);
  const [hasFailed, setFailed] = useState(false);
  const isReconnecting = useReconnecting();
  const reload = useReload();

  const config = useMemo<GraphQLSubscriptionConfig<LivePostsSubscription>>(
    () => ({
      subscription,
      variables: { since, addTo: prepend ? [connectionId] : [], removeFrom: [connectionId] },
      // Relay's directives move edges but leave the connection's own fields alone.
      updater: (store, event) =>
        void store.get(connectionId)?.setValue(event?.postsChanged.totalCount, "totalCount"),
      onNext: (event) => event?.postsChanged.kind === "RESET" && reload(),
      onError: () => setFailed(true),
    }),
    [since, prepend, connectionId, reload],
  );
  useSubscription(config);

  if (hasFailed) return <button onClick={reload}>Live updates stopped. Reload</button>;
  return (
    <span className={isReconnecting ? "live off" : "live"} role="status">
      {isReconnecting ? "Reconnecting…" : "Live"}
    </span>
  );
}

function useReconnecting() {
  const [isReconnecting, setReconnecting] = useState(false);
  useEffect(() => socket.on("closed", () => setReconnecting(true)), []);
  useEffect(() => socket.on("connected", () => setReconnecting(false)), []);
  return isReconnecting;
}
